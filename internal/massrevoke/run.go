// Package massrevoke revokes the sessions of a list of users through the API.
//
// Each user's idempotency key comes from the run's id. So resuming a run does
// nothing twice, even for a request whose answer was lost, and a new run is a new revocation.
package massrevoke

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/apiclient"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/usersfile"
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
	body, err := json.Marshal(map[string]string{"reason": r.Reason})
	if err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(r.Parallel)
	for _, entry := range users {
		if running.Err() != nil {
			break
		}
		group.Go(func() error {
			result, err := r.revokeOne(running, entry, body)
			if err != nil {
				return err
			}
			return record(result)
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (r Run) revokeOne(ctx context.Context, entry usersfile.Entry, body []byte) (Result, error) {
	answer, err := apiclient.Call[struct {
		Count int `json:"revokedSessionsCount"`
	}](ctx, r.Client, apiclient.Request{
		Method: http.MethodPost, Path: "/users/" + entry.User.String() + "/sessions/revoke",
		Body: body, Key: id.IdempotencyKey(uuid.NewSHA1(r.ID, entry.User[:])),
	})
	result := Result{Line: entry.Line, User: entry.User, Outcome: Revoked, Sessions: answer.Count}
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
