package approvals

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// Standing adds to an approval what her stream cannot know: what has become of its mark, and of the client that asked.
func (s Approvals) Standing(ctx context.Context, a user.Approval) (user.Approval, error) {
	if !a.IsOpen() || !a.Agent.IsZero() {
		return a, nil
	}
	isMarked, err := s.ShortLived.IsMarked(ctx, openMark(a.ID))
	asker, unfound := s.Clients.Find(ctx, string(a.Client))
	if err != nil || unfound != nil && !errors.Is(unfound, fault.Unauthorized) {
		return a, cmp.Or(err, unfound)
	}
	a.Strong = a.Strong || asker.NeedsStrong()
	a.Audiences = asker.Limit(clients.Reach{Audiences: a.Audiences}).Audiences
	isWeak := a.Assent.Method.IsSecret()
	if !isMarked || asker.Registration != a.Registration || !asker.MayAskApproval() || a.Strong && isWeak {
		a.Status = user.Cancelled
	}
	return a, nil
}

// On returns one as it stands, for a device that may answer it.
func (s Approvals) On(ctx context.Context, u *user.User, current id.Session, approval id.Approval, now time.Time) (user.Approval, error) {
	a, err := u.ApprovalOn(current, approval, now)
	if err != nil {
		return a, err
	}
	return s.Standing(ctx, a)
}

// Waiting returns what a device may answer.
func (s Approvals) Waiting(ctx context.Context, u *user.User, current id.Session, now time.Time) ([]user.Approval, error) {
	all, err := u.WaitingApprovals(current, now)
	for i := 0; i < len(all) && err == nil; i++ {
		all[i], err = s.Standing(ctx, all[i])
	}
	return slices.DeleteFunc(all, func(a user.Approval) bool { return a.Status != user.Waiting }), err
}
