package requests

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

const (
	// lookEvery is how soon a replica takes over what another has left.
	lookEvery = 5 * time.Second
	saveEvery = 500 * time.Millisecond
	// accountsAtOnce keeps a slow account from holding up the others.
	accountsAtOnce = 8
	// taken keeps other replicas off a request.
	taken = `taken_until = now() + interval '10s'`
)

// CarryOut works on approved requests until ctx ends, and none waits for another.
func (s Requests) CarryOut(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for {
		select {
		case <-s.Approved:
		case <-time.After(lookEvery):
		case <-ctx.Done():
			return
		}
		approved, err := s.query(ctx, `update staff_requests set `+taken+`
			where status = $1 and taken_until < now() and asked_at > $2 returning id, sealed, results`, wire.Running, s.Now().Add(-keptFor))
		s.report(ctx, err)
		for _, r := range approved {
			if r.Status == wire.Running {
				running.Go(func() { s.finish(ctx, r) })
			}
		}
	}
}

func (s Requests) wake() {
	select {
	case s.Approved <- struct{}{}:
	default:
	}
}

func (s Requests) report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.Changes.Log.ErrorContext(ctx, "an approved request is not finished, and will be tried again", "error", err)
	}
}

// finish leaves r as far as it has come. Each step's idempotency key comes from the request, so nothing is done twice.
func (s Requests) finish(ctx context.Context, r *record) {
	var (
		mu    sync.Mutex
		known = maps.Clone(r.results)
		ended = make(chan error, 1)
	)
	go func() {
		ended <- Wish{Accounts: r.targets()}.forEach(func(i int, t wire.Target) (err error) {
			result := known[t.UserID]
			if result == nil {
				result, err = s.doSteps(ctx, r, i, t)
			}
			if mu.Lock(); err == nil {
				r.results[t.UserID] = result
			}
			mu.Unlock()
			return err
		})
	}()
	save := func() error {
		mu.Lock()
		results := maps.Clone(r.results)
		mu.Unlock()
		_, err := s.DB.Exec(ctx, `update staff_requests set results = $2::jsonb || results, `+taken+` where id = $1`, r.ID, results)
		return err
	}
	for saving := time.Tick(saveEvery); ; {
		select {
		case <-saving:
			_ = save() // the last one decides
		case err := <-ended:
			if err = errors.Join(err, save()); err == nil {
				err = s.close(ctx, r)
			}
			s.report(ctx, err)
			return
		}
	}
}

func (s Requests) close(ctx context.Context, r *record) error {
	closed := *r
	closed.Status = wire.Done
	for _, result := range r.results {
		if result.Refusal != "" {
			closed.Status = wire.Incomplete
		}
	}
	if err := s.replace(ctx, &closed); err != nil && !errors.Is(err, fault.RequestClosed) { // or another replica has finished it too
		return err
	}
	r.Status = closed.Status
	return nil
}

func (s Requests) doSteps(ctx context.Context, r *record, i int, t wire.Target) (_ *wire.Result, err error) {
	if s.Now().Sub(r.DecidedAt) >= Life { // the idempotency key may be forgotten by now
		return &wire.Result{Refusal: fault.RequestClosed, NotDone: r.steps()}, nil
	}
	ctx, cancel := context.WithTimeout(commands.WithOrigin(ctx, r.From), admin.UndoTime+10*time.Second)
	defer cancel()
	result := &wire.Result{}
	result.Refusal, result.NotDone, err = r.walk(func(step wire.Action) error {
		c := r.change(step, t)
		if step == r.steps()[0] && r.needsStanding() {
			c.OnlyAt = &r.Standings[i]
		}
		if opens(step) {
			c.UnlessBarredAfter = new(r.adminChangesAt(i))
		}
		changed, err := s.do(ctx, step, c, r.Wish)
		result.RevokedSessionsCount += len(changed.RevokedSessionIDs)
		result.Status = cmp.Or(changed.Status, result.Status)
		result.Undone, result.Remaining = slices.Concat(result.Undone, changed.Undone), slices.Concat(result.Remaining, changed.Remaining)
		if step == wire.Erase && errors.Is(err, fault.IdempotencyKeyReused) { // it was done, and has taken its own reason with it
			return nil
		}
		return err
	})
	return result, err
}

func (r *record) change(step wire.Action, t wire.Target) admin.Change {
	c := admin.Change{Change: r.inputFor(t), Admin: commands.Admin{Person: r.Asker, ClientID: r.ClientID, ApprovedBy: r.Decider}}
	c.IdempotencyKey = id.IdempotencyKey(uuid.NewSHA1(uuid.UUID(r.ID), append(t.UserID[:], step...)))
	return c
}
