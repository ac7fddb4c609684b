package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/archive/files"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
)

// Verify checks one user, or the whole log for the zero id: the archive's files, the hash chains, that the tree holds
// the same events, and that every read model agrees with them.
func (l *Ledger) Verify(ctx context.Context, userID id.User, progress func(share float64) error) (casefile.Report, error) {
	v, end, err := l.beginVerification(ctx, userID)
	if err != nil {
		return casefile.Report{}, err
	}
	defer end()
	var lost []error
	if userID.IsZero() {
		lost, err = l.Archive.Check(ctx, casefile.MaxFlaws, func() error { return progress(0) })
	} else {
		progress = func(float64) error { return nil }
	}
	if err == nil && len(lost) == 0 {
		_, err = v.run(ctx, func(_ []eventstore.Record, share float64) error { return progress(share) })
	}
	if errors.Is(err, files.ErrDamaged) {
		lost, err = append(lost, err), nil
	}
	for _, problem := range lost { // without a file, the rest of the check would name each event that it held
		v.report.Add(casefile.Flaw{Problem: problem.Error()})
	}
	return v.report, err
}

// verification walks the log once, a batch at a time, so its memory does not grow with the log.
type verification struct {
	*Ledger
	userID id.User
	began  time.Time
	report casefile.Report
	// until is the head when the walk began. What comes later is left out.
	until      eventstore.Position
	firstAt    time.Time
	chains     *damage.Checker
	keys       keyCheck
	leaves     *treeCheck
	readModels *projections.Comparison
}

func (l *Ledger) beginVerification(ctx context.Context, userID id.User) (_ *verification, end func(), err error) {
	leave, err := l.verifications.Enter(ctx)
	if err != nil {
		return nil, nil, err
	}
	v := &verification{Ledger: l, userID: userID, began: l.Now(), report: casefile.Report{Intact: true, Flaws: []casefile.Flaw{}}}
	v.chains = damage.NewChecker(l.Store, l.Chain, l.Damage)
	v.keys = keyCheck{Ledger: l, keyless: map[id.User]bool{}}
	// In this order, the tree or a read model can be ahead of the walk only if the log has lost its tail.
	if v.leaves, err = l.beginTreeCheck(ctx); err == nil {
		v.readModels, err = l.ReadModels.Compare(ctx, userID)
	}
	if err != nil {
		leave()
		return nil, nil, err
	}
	end = func() {
		v.leaves.close()
		v.readModels.Close()
		leave()
	}
	if v.until, err = l.Store.Head(ctx); err != nil {
		end()
		return nil, nil, err
	}
	return v, end, nil
}

// run shows visit each batch, with the share of the log that is done.
func (v *verification) run(ctx context.Context, visit func([]eventstore.Record, float64) error) (casefile.Report, error) {
	// The read models' copies fill while the next batch is checked.
	authentic := make(chan []events.Stored, 1)
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return v.readModels.Add(running, authentic) })
	group.Go(func() error {
		defer close(authentic)
		return v.walk(running, func(records []eventstore.Record, share float64) error {
			v.report.Events += len(records)
			good, err := v.checkChains(running, records)
			if err := cmp.Or(err, v.leaves.check(ctx, records, v.userID.IsZero()), v.keys.check(running, good)); err != nil {
				return err
			}
			if v.firstAt.IsZero() && len(good) > 0 {
				v.firstAt = good[0].At
			}
			select {
			case authentic <- good:
			case <-running.Done():
			}
			return visit(records, share)
		})
	})
	if err := group.Wait(); err != nil {
		return v.report, err
	}
	if err := cmp.Or(v.leaves.finish(ctx, &v.report, v.userID.IsZero()), v.keys.finish(ctx, &v.report)); err != nil {
		return v.report, err
	}
	checkpoint, _ := checkpoint.Parse(v.leaves.coverage.Note) // blank if there is none
	v.report.NoteReach(checkpoint, v.firstAt, v.began, !v.userID.IsZero())
	for _, name := range v.readModels.Behind {
		v.report.LeaveOpen("the read model " + name + ", which is behind the log")
	}
	rows, err := v.readModels.Finish(ctx)
	addRows(&v.report, rows)
	if err == nil && v.report.Intact && v.report.Events == 0 && !v.userID.IsZero() {
		err = fault.UserNotFound
	}
	return v.report, err
}

// checkChains returns the authentic events.
func (v *verification) checkChains(ctx context.Context, records []eventstore.Record) ([]events.Stored, error) {
	links, err := v.chains.Check(ctx, records)
	if err != nil {
		return nil, err
	}
	for i, record := range records {
		if record.Revision == 0 {
			v.report.Streams++
		}
		if links[i].Damage != nil {
			v.report.AddFirst(record, links[i].Damage.Problem)
		} else if !links[i].Previous.Position.Before(record.Position) {
			v.report.AddFirst(record, fmt.Sprintf("event %d of %s was moved before an earlier one", record.Revision, record.Stream))
		}
	}
	return damage.Authentic(records, links)
}

func (v *verification) walk(ctx context.Context, visit func([]eventstore.Record, float64) error) error {
	if !v.userID.IsZero() {
		return v.walkStream(ctx, visit)
	}
	for batch, err := range eventstore.Between(ctx, v.Store, eventstore.Position{}, v.until) {
		if err != nil {
			return err
		}
		ours := slices.DeleteFunc(batch.Records, func(record eventstore.Record) bool {
			_, ours := events.StreamOwner(record.Stream)
			return !ours
		})
		if err := visit(ours, min(1, float64(batch.End.Commit)/float64(v.until.Commit))); err != nil {
			return err
		}
	}
	return nil
}

func (v *verification) walkStream(ctx context.Context, visit func([]eventstore.Record, float64) error) error {
	for page, err := range eventstore.Pages(v.Store.Read(ctx, events.UserStream(v.userID), 0)) {
		if err == nil {
			err = visit(eventstore.Batch{Records: page}.Through(v.until).Records, 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addRows comes last, because a broken chain explains the rows that differ.
func addRows(r *casefile.Report, rows []projections.Disagreement) {
	for _, row := range rows {
		flaw := casefile.Flaw{EventID: row.EventID, Problem: row.Problem}
		if !row.User.IsZero() {
			flaw.Stream = events.UserStream(row.User)
		}
		r.AddLast(flaw)
	}
}
