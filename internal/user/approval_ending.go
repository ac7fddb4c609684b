package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// DeclineApproval also takes back one that is given and not spent. She can call one unasked for even after it is over.
func (u *User) DeclineApproval(by Caller, approval id.Approval, unasked bool, now time.Time) ([]events.Event, error) {
	switch a, err := u.ApprovalOn(by.Session, approval, now); {
	case err != nil:
		return nil, err
	case a.Status == Spent && unasked && !a.Reported:
		return []events.Event{&events.ApprovalDeclined{ID: a.ID, Client: a.Client, Unasked: true, TooLate: true}}, ApprovalClosed{Spent}
	case a.Status == Spent:
		return nil, ApprovalClosed{Spent}
	case a.IsOpen() || unasked && !a.Reported:
		return []events.Event{&events.ApprovalDeclined{ID: a.ID, Client: a.Client, Unasked: unasked}}, nil
	}
	return nil, nil
}

// SpendApproval uses up a given approval, if it is for exactly that act.
func (u *User) SpendApproval(approval id.Approval, act events.Act, key id.IdempotencyKey, now time.Time) ([]events.Event, error) {
	switch a, found := u.Approval(approval, now); {
	case !found:
		return nil, ErrNoApproval
	case a.Status != Given:
		return nil, ApprovalClosed{a.Status}
	case a.Act() != act:
		return nil, fault.ApprovalMismatch
	case slices.ContainsFunc(u.approvals.Recent, func(other Approval) bool { return other.Status == Spent && other.Key == key }):
		return nil, fault.IdempotencyKeyReused
	default:
		return []events.Event{&events.ApprovalSpent{ID: a.ID, Client: a.Client, Act: events.Private(act), Assent: a.Assent, Key: key}}, nil
	}
}

// cancelApprovals ends some of the open ones.
func (u *User) cancelApprovals(now time.Time, which func(Approval) bool) (cancelled []events.Event) {
	for _, a := range u.approvals.Recent {
		if a.IsOpen() && now.Before(a.ExpiresAt) && which(a) {
			cancelled = append(cancelled, &events.ApprovalCancelled{ID: a.ID})
		}
	}
	return cancelled
}

// isVoidedBy holds for any approval once there is a sign of an intruder. A device's own sign-out reaches only what it has had in hand.
func (a Approval) isVoidedBy(event events.Event) bool {
	switch e := event.(type) {
	case *events.SessionRevoked:
		family := id.FamilyOf(e.SessionID)
		isRoutine := e.Reason == events.SessionLimit || e.Reason == events.RulesTightened || e.Reason == events.UserLogout && !e.Forgets
		return !isRoutine || a.GivenIn == family || a.Brought.Browser == family || a.Client == e.App && e.Reason != events.SessionLimit
	case *events.AdminActed: // it may have found no session to end
		return e.Operation == events.RevokeSessions && e.SessionID.IsZero()
	case *events.UserStatusChanged:
		return e.Status == events.Blocked || e.Status == events.Closed
	case *events.SecurityReset, *events.DeviceDisowned:
		return true
	case *events.ApprovalDeclined:
		return e.Unasked && e.Client == a.Client
	default:
		return a.Status == Given && changeIn(event) != ""
	}
}
