package bulk

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/transfer/usersfile"
	"pin.internal/identity/internal/wire"
)

// Run is one action on one list.
type Run struct {
	ID       uuid.UUID
	Action   Action
	Client   *apiclient.Client
	Reason   string
	Parallel int
}

// Do calls record, from several goroutines, with each entry's result. It
// stops early if ctx ends or the service as a whole refuses or is away.
func (r Run) Do(ctx context.Context, entries []usersfile.Entry, record func(Result) error) error {
	return r.each(ctx, len(entries), func(ctx context.Context, i int) error {
		result, err := r.doOne(ctx, entries[i])
		if err != nil {
			return err
		}
		return record(result)
	})
}

func (r Run) each(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(r.Parallel)
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error { return do(running, i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (r Run) doOne(ctx context.Context, entry usersfile.Entry) (Result, error) {
	subject := entry.User[:]
	if !entry.Session.IsZero() {
		subject = slices.Concat(subject, entry.Session[:])
	}
	request := r.Action.requestFor(entry.User, id.IdempotencyKey(uuid.NewSHA1(r.ID, subject)))
	entry.UndoSince = cmp.Or(entry.UndoSince, r.Action.UndoSince)
	got, err := apiclient.Send[wire.Changed](ctx, r.Client, request, wire.Change{
		Reason: r.Reason, SessionID: wire.OrNull(entry.Session), FollowRotation: !entry.Session.IsZero(),
		UndoSince: wire.OrNull(entry.UndoSince),
	})
	result := Result{Line: entry.Line, User: entry.User, Outcome: r.Action.Done, Sessions: got.RevokedSessionsCount}
	switch {
	case err == nil:
		result.Detail = detail(got, r.Action, entry)
	case errors.Is(err, fault.IdempotencyKeyReused):
		result.Detail = "done earlier in this run, under another reason or time"
	default:
		return resultOf(entry, err)
	}
	return result, nil
}

// resultOf returns an error that concerns more than this entry.
func resultOf(entry usersfile.Entry, err error) (Result, error) {
	result := Result{Line: entry.Line, User: entry.User, Outcome: Failed}
	switch {
	case errors.Is(err, fault.UserNotFound) && entry.User.IsZero():
		result.Outcome, result.Detail = UnknownUser, "no user has the number "+entry.Who()
	case errors.Is(err, fault.UserNotFound):
		result.Outcome, result.Detail = UnknownUser, "no such user"
	case errors.Is(err, fault.Validation) && entry.User.IsZero():
		result.Outcome, result.Detail = BadRow, entry.Who()+" is not a valid phone number"
	case errors.Is(err, fault.SessionNotFound):
		result.Detail = "the user has no session " + entry.Session.String()
	case errors.Is(err, fault.LegalHold):
		result.Detail = "under a legal hold"
	case errors.Is(err, fault.Internal), errors.Is(err, fault.ConcurrencyConflict), errors.Is(err, fault.UndoIncomplete),
		errors.Is(err, errChangedHands), errors.Is(err, errTwoReadings):
		result.Detail = err.Error()
	default:
		return result, err
	}
	return result, nil
}
