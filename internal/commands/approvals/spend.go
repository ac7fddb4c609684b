package approvals

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// Spending is a service's wish to use an approval up.
type Spending struct {
	By       clients.Client
	Approval id.Approval
	Act      events.Act
	// Owner is whose approval it must be.
	Owner id.User
	// Key is the Idempotency-Key. Without one, no retry is known as that.
	Key string
}

// Receipt is the answer to a Spending, and to each of its retries.
type Receipt struct {
	events.ApprovalSpent
	At       time.Time
	Replayed bool
}

// Spend works once, on whichever replica, since it is one append to her stream.
func (s Approvals) Spend(ctx context.Context, in Spending) (Receipt, error) {
	if in.Owner != in.Approval.User() {
		return Receipt{}, fault.ApprovalMismatch
	}
	by := byClient(in.By, in.Approval.User())
	named := fmt.Appendf(nil, "%s %q %q %q", in.Approval, in.By.ID, in.By.Registration, cmp.Or(in.Key, rand.Text()))
	key := id.IdempotencyKey(id.Digest(named))
	u, now, err := s.Journal.Read(ctx, by)
	if err != nil {
		return Receipt{}, err
	}
	a, found := u.Approval(in.Approval, now)
	if !found || a.Key == key {
		return s.replay(ctx, in, key)
	} else if err := s.checkSpender(ctx, a, in.By); err != nil {
		return Receipt{}, err
	}
	outcome, err := s.Journal.Update(ctx, by, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.SpendApproval(in.Approval, in.Act, key, now)
	})
	if errors.Is(err, fault.ApprovalSpent) || errors.Is(err, user.ErrNoApproval) {
		return s.replay(ctx, in, key)
	} else if err != nil {
		return Receipt{}, err
	}
	return Receipt{ApprovalSpent: *outcome.Events[0].(*events.ApprovalSpent), At: outcome.At}, nil
}

// checkSpender lets in the client that asked, and the services that it asked for. The gateways' audience is any service's.
func (s Approvals) checkSpender(ctx context.Context, a user.Approval, spender clients.Client) error {
	asker, err := s.askerOf(ctx, a)
	serves := func(audience string) bool {
		return slices.Contains(asker.Audiences, audience) && (audience == s.Tokens.Audience || slices.Contains(spender.Audiences, audience))
	}
	if err == nil && asker.ID != spender.ID && !slices.ContainsFunc(a.Audiences, serves) {
		return user.ErrNoApproval
	}
	return err
}

// replay looks in the stream, since the state keeps only a few approvals.
func (s Approvals) replay(ctx context.Context, in Spending, key id.IdempotencyKey) (Receipt, error) {
	spent, at, err := s.Journal.FindSpending(ctx, in.Approval)
	switch {
	case err != nil || spent == nil:
		return Receipt{}, cmp.Or(err, user.ErrNoApproval)
	case spent.Key != key:
		return Receipt{}, user.ApprovalClosed{Status: user.Spent}
	case spent.Act.Value != in.Act:
		return Receipt{}, fault.IdempotencyKeyReused
	}
	return Receipt{*spent, at, true}, nil
}
