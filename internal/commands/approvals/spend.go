package approvals

import (
	"cmp"
	"context"
	"crypto/rand"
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
	key := id.IdempotencyKey(id.Digest(fmt.Appendf(nil, "%s %q %q %q", in.Owner, in.By.ID, in.By.Registration,
		cmp.Or(in.Key, rand.Text()))))
	if receipt, err := s.replay(ctx, in, key); receipt.Replayed || err != nil {
		return receipt, err
	}
	receipt, refusal := s.spend(ctx, in, key)
	if refusal == nil {
		return receipt, nil
	}
	if receipt, err := s.replay(ctx, in, key); receipt.Replayed || err != nil { // its first try may have got in meanwhile
		return receipt, err
	}
	return Receipt{}, refusal
}

func (s Approvals) spend(ctx context.Context, in Spending, key id.IdempotencyKey) (Receipt, error) {
	by := byClient(in.By, in.Owner)
	u, now, err := s.Journal.Read(ctx, by)
	if err != nil {
		return Receipt{}, err
	}
	a, found := u.Approval(in.Approval, now)
	if !found { // the state keeps only a few
		spent, how, err := s.Journal.FindSpending(ctx, in.Owner, in.Approval.String())
		if err != nil || spent != nil && (string(spent.Client) == in.By.ID || how.Actor.ClientID == in.By.ID) {
			return Receipt{}, cmp.Or[error](err, user.ApprovalClosed{Status: user.Spent})
		}
	}
	switch a, err = s.Standing(ctx, a); {
	case err != nil:
		return Receipt{}, err
	case !s.maySpend(in.By, a):
		return Receipt{}, user.ErrNoApproval
	case a.Status != user.Given:
		return Receipt{}, user.ApprovalClosed{Status: a.Status}
	}
	outcome, err := s.Journal.Update(ctx, by, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.SpendApproval(in.Approval, in.Act, key, now)
	})
	if err != nil {
		return Receipt{}, err
	}
	return Receipt{ApprovalSpent: *outcome.Events[0].(*events.ApprovalSpent), At: outcome.At}, nil
}

// maySpend lets in the client that asked, and the services that it asked for. The gateways' audience is any service's.
func (s Approvals) maySpend(spender clients.Client, a user.Approval) bool {
	serves := func(audience string) bool {
		return audience == s.Tokens.Audience || slices.Contains(spender.Audiences, audience)
	}
	return string(a.Client) == spender.ID && a.Registration == spender.Registration || slices.ContainsFunc(a.Audiences, serves)
}

// replay returns the answer that a key has had, if any. So one order cannot spend two approvals.
func (s Approvals) replay(ctx context.Context, in Spending, key id.IdempotencyKey) (Receipt, error) {
	switch spent, how, err := s.Journal.FindSpending(ctx, in.Owner, key.String()); {
	case err != nil || spent == nil:
		return Receipt{}, err
	case spent.ID != in.Approval || spent.Act.Value != in.Act:
		return Receipt{}, fault.IdempotencyKeyReused
	default:
		return Receipt{*spent, how.At, true}, nil
	}
}
