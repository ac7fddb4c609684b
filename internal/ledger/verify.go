package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/projections"
)

// Verify checks the hash chains of one user, or of the whole log for the zero
// id, and that every read model agrees with the log.
func (l *Ledger) Verify(ctx context.Context, userID id.User, progress func(share float64) error) (Report, error) {
	v := verification{Ledger: l, progress: progress, onRecord: func(eventstore.Record) error { return nil }}
	return v.run(ctx, userID)
}

// verification walks the log once, and each stream when it meets its first event.
// So it holds one batch and one tip, however many streams there are.
type verification struct {
	*Ledger
	progress func(share float64) error
	onRecord func(eventstore.Record) error

	report Report
	// until is the head when the walk began. What comes later is left out.
	until      eventstore.Position
	readModels *projections.Comparison
}

func (v *verification) run(ctx context.Context, userID id.User) (_ Report, err error) {
	v.report = Report{Intact: true, Findings: []Finding{}}
	leave, err := v.verifications.Enter(ctx)
	if err != nil {
		return v.report, err
	}
	defer leave()
	// In this order, the read model can be ahead of the walk only if the log has lost its tail.
	if v.readModels, err = v.ReadModels.Compare(ctx, userID); err != nil {
		return v.report, err
	}
	defer v.readModels.Close()
	if v.until, err = v.Store.Head(ctx); err != nil {
		return v.report, err
	}
	if userID.IsZero() {
		err = v.wholeLog(ctx)
	} else {
		err = v.oneUser(ctx, userID)
	}
	if err != nil {
		return v.report, err
	}
	rows, err := v.readModels.Finish(ctx)
	v.report.addRows(rows)
	if err == nil && v.report.Intact && v.report.Events == 0 && !userID.IsZero() {
		err = fault.UserNotFound
	}
	return v.report, err
}

func (v *verification) oneUser(ctx context.Context, userID id.User) error {
	var page []eventstore.Record
	err := v.stream(ctx, events.UserStream(userID), func(record eventstore.Record) error {
		if page = append(page, record); len(page) < eventstore.PageSize {
			return nil
		}
		defer func() { page = page[:0] }()
		return v.readModels.Add(ctx, page)
	})
	if err != nil {
		return err
	}
	return v.readModels.Add(ctx, page)
}

func (v *verification) wholeLog(ctx context.Context) error {
	inLog := 0
	for batch, err := range eventstore.Between(ctx, v.Store, eventstore.Position{}, v.until) {
		if err != nil {
			return err
		}
		records := v.ours(batch)
		for _, record := range records {
			inLog++
			if record.Revision > 0 {
				continue
			}
			if err := v.stream(ctx, record.Stream, func(eventstore.Record) error { return nil }); err != nil {
				return err
			}
		}
		if err := v.readModels.Add(ctx, records); err != nil {
			return err
		}
		if err := v.progress(min(1, float64(batch.End.Commit)/float64(v.until.Commit))); err != nil {
			return err
		}
	}
	if inLog == v.report.Events {
		return nil
	}
	return v.findHeadless(ctx)
}

func (v *verification) ours(batch eventstore.Batch) []eventstore.Record {
	return slices.DeleteFunc(batch.Records, func(record eventstore.Record) bool {
		_, ours := events.StreamOwner(record.Stream)
		return !ours
	})
}

func (v *verification) stream(ctx context.Context, name string, visit func(eventstore.Record) error) error {
	var (
		tip      = events.Tip{Stream: name}
		previous eventstore.Position
		broken   error
	)
	v.report.Streams++
	for record, err := range v.Store.Read(ctx, name, 0) {
		if err != nil {
			return err
		}
		if broken == nil {
			tip, broken = v.Chain.Follow(tip, record)
			if broken == nil && !previous.Before(record.Position) {
				broken = fmt.Errorf("event %d of %s was moved before an earlier one", record.Revision, name)
			}
			if broken != nil {
				v.report.addEvent(record, broken.Error())
			}
			previous = record.Position
		}
		if v.until.Before(record.Position) {
			continue
		}
		v.report.Events++
		if err := errors.Join(visit(record), v.onRecord(record)); err != nil {
			return err
		}
	}
	return nil
}

// findHeadless names a stream that the walk never entered because its first event is gone.
func (v *verification) findHeadless(ctx context.Context) error {
	for batch, err := range eventstore.Between(ctx, v.Store, eventstore.Position{}, v.until) {
		if err != nil {
			return err
		}
		for _, record := range v.ours(batch) {
			if _, found, err := v.record(ctx, record.Stream, 0); err != nil {
				return err
			} else if !found {
				v.report.addEvent(record, fmt.Sprintf("%s: event 0 of %s is missing", events.ErrBrokenChain, record.Stream))
				return nil
			}
		}
	}
	v.report.add(Finding{Problem: "the log and its streams hold different numbers of events"})
	return nil
}
