// Package massrevoke revokes the sessions of a list of users through the API.
//
// Each user's idempotency key comes from the run's id. So resuming a run does
// nothing twice, even for a request whose answer was lost, and a new run is a new revocation.
package massrevoke

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/cli/apiclient"
	"pin.internal/identity/internal/cli/usersfile"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

// Run is one revocation of a list.
type Run struct {
	ID       uuid.UUID
	Client   *apiclient.Client
	Reason   string
	Parallel int
}

// Revoke calls record, from several goroutines, with each user's result. It
// stops early if ctx ends or the service as a whole refuses or is away.
func (r Run) Revoke(ctx context.Context, users []usersfile.Entry, record func(Result) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(r.Parallel)
	for _, entry := range users {
		if running.Err() != nil {
			break
		}
		group.Go(func() error {
			result, err := r.revokeOne(running, entry)
			if err != nil {
				return err
			}
			return record(result)
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (r Run) revokeOne(ctx context.Context, entry usersfile.Entry) (Result, error) {
	sessions, err := r.Client.RevokeSessions(ctx, entry.User, r.Reason, id.IdempotencyKey(uuid.NewSHA1(r.ID, entry.User[:])))
	result := Result{Line: entry.Line, User: entry.User, Outcome: Revoked, Sessions: sessions}
	switch {
	case errors.Is(err, fault.UserNotFound):
		result.Outcome, result.Detail = UnknownUser, "no such user"
	case errors.Is(err, fault.IdempotencyKeyReused):
		result.Detail = "done earlier in this run, under another reason"
	case errors.Is(err, fault.Internal), errors.Is(err, fault.ConcurrencyConflict):
		result.Outcome, result.Detail = Failed, err.Error()
	case err != nil:
		return result, err
	}
	return result, nil
}
