package user

import (
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// An approval is asked for, then given, declined or left to expire, and then spent.
// This file holds its state, and the files named approval_… its rules.

const (
	// ApprovalLife is how long one waits unless its client says otherwise, and how long a given one can be spent.
	ApprovalLife = 5 * time.Minute
	// MaxApprovalLife is the longest that a client may have one wait.
	MaxApprovalLife = 10 * time.Minute
	// callerLife lets an agent finish a call before asking for a change.
	callerLife = 30 * time.Minute
	// A closed approval is remembered for a while after its time is up, if it is among the latest, to tell what became of it.
	approvalMemory, closedApprovalsKept = 10 * time.Minute, 4
)

// ApprovalStatus is how far an approval has come.
type ApprovalStatus string

// The statuses. Of an Unasked one the owner has said that she did not ask for it.
const (
	Waiting   ApprovalStatus = "Waiting"
	Given     ApprovalStatus = "Given"
	Spent     ApprovalStatus = "Spent"
	Declined  ApprovalStatus = "Declined"
	Unasked   ApprovalStatus = "Unasked"
	Cancelled ApprovalStatus = "Cancelled"
	Expired   ApprovalStatus = "Expired"
)

// Why an approval is not asked for, given or spent.
var (
	ErrNoApproval    = fmt.Errorf("%w: no such approval", fault.NotFound)
	ErrRequestUsed   = fmt.Errorf("%w: the pushed request may have had its approval", fault.ApprovalClosed)
	ErrOwnRequest    = fmt.Errorf("%w: an app cannot answer its own request", fault.Forbidden)
	ErrNobodyToAsk   = fmt.Errorf("%w: the account has no trusted device with a factor", fault.Validation)
	errNeverApproves = fmt.Errorf("%w: that proof approves nothing", fault.Validation)
)

// ApprovalClosed is the refusal of what an approval's status does not allow.
type ApprovalClosed struct{ Status ApprovalStatus }

func (c ApprovalClosed) Error() string { return c.Unwrap().Error() }

func (c ApprovalClosed) Unwrap() error {
	if c.Status == Spent {
		return fault.ApprovalSpent
	}
	return fault.ApprovalClosed
}

// Approval is one that is open, or was lately. The fields that it shares with events.ApprovalAsked mean the same.
type Approval struct {
	events.Statement
	Status       ApprovalStatus
	ExpiresAt    time.Time
	Registration events.Registration
	Audiences    []string `json:",omitempty"`
	Strong       bool
	Brought      events.Brought
	Agent        id.User
	// Assent and GivenIn are set once it is given, and Key once it is spent.
	Assent  events.Assent
	GivenIn id.Family
	Key     id.IdempotencyKey
	// Reported says that she did not ask for it, even if it was spent by then.
	Reported bool
}

// IsOpen reports whether it can still be given or spent.
func (a Approval) IsOpen() bool { return a.Status == Waiting || a.Status == Given }

// IsBrought reports whether only one browser may answer it.
func (a Approval) IsBrought() bool { return !a.Brought.Browser.IsZero() }

// approvals is all that the state holds of them. Its lists are replaced, never changed, so Clone need not copy them.
type approvals struct {
	Recent     []Approval  `json:",omitempty"`
	Requesters []requester `json:",omitempty"`
	// ForgottenTo is when the latest request was pushed whose approval has left Recent. No such request may ask again.
	ForgottenTo time.Time
	ByApps      appChanges
}

// Approvals returns the recent ones as they stand at a time, the oldest first. Expiry has no event.
func (u *User) Approvals(now time.Time) (all []Approval) {
	for _, a := range u.approvals.Recent {
		if _, signedIn := u.ActiveSession(id.SessionOf(a.GivenIn, 0), now); a.IsOpen() && !now.Before(a.ExpiresAt) {
			a.Status = Expired
		} else if a.Status == Given && !signedIn {
			a.Status = Cancelled
		}
		if now.Sub(a.ExpiresAt) < approvalMemory {
			all = append(all, a)
		}
	}
	return all
}

func (u *User) lastApproval(now time.Time, is func(Approval) bool) (_ Approval, found bool) {
	for _, a := range slices.Backward(u.Approvals(now)) {
		if is(a) {
			return a, true
		}
	}
	return Approval{}, false
}

// Approval returns a recent one.
func (u *User) Approval(approval id.Approval, now time.Time) (_ Approval, found bool) {
	return u.lastApproval(now, func(a Approval) bool { return a.ID == approval })
}

// ApprovalOfRequest returns the one that a pushed request has begun.
func (u *User) ApprovalOfRequest(pushed id.Ticket, now time.Time) (_ Approval, found bool) {
	return u.lastApproval(now, func(a Approval) bool { return a.IsBrought() && a.Brought.Request == pushed })
}

// CallerOf returns the latest with which an agent has tried to verify a caller. Another agent may have another caller.
func (u *User) CallerOf(agent id.User, now time.Time) (_ Approval, found bool) {
	return u.lastApproval(now, func(a Approval) bool { return !agent.IsZero() && a.Agent == agent })
}

func (u *User) applyAsking(e *events.ApprovalAsked, at time.Time) {
	asked := Approval{
		Statement: e.Statement.Value, Status: Waiting, ExpiresAt: e.ExpiresAt,
		Registration: e.Registration, Audiences: e.Audiences, Strong: e.Strong, Brought: e.Brought, Agent: e.Agent,
	}
	asked.ID, asked.Client = e.ID, e.Client // the statement is blank without her key
	u.approvals.Recent = append(slices.Clip(u.approvals.Recent), asked)
	u.changeRequester(e.Client, at, func(a *requester) { a.SpentUntil = later(a.SpentUntil, at).Add(askingPace) })
}

func (u *User) applyGiving(e *events.ApprovalGiven, at time.Time) {
	u.acceptProof(e.SessionID, e.Proof, at)
	u.changeApproval(e.ID, func(a *Approval) {
		a.Status, a.ExpiresAt, a.Assent, a.GivenIn = Given, e.ExpiresAt, e.Assent, id.FamilyOf(e.SessionID)
		u.changeRequester(a.Client, at, func(a *requester) { a.SpentUntil = time.Time{} })
	})
}

func (u *User) applyDeclining(e *events.ApprovalDeclined, at time.Time) {
	u.changeApproval(e.ID, func(a *Approval) {
		if a.Reported = e.Unasked; !e.TooLate {
			a.Status = map[bool]ApprovalStatus{false: Declined, true: Unasked}[e.Unasked]
		}
	})
	if e.Unasked {
		u.changeRequester(e.Client, at, func(a *requester) { a.ReportedAt = at })
	}
}

func (u *User) changeApproval(approval id.Approval, change func(*Approval)) {
	u.approvals.Recent = slices.Clone(u.approvals.Recent)
	if i := slices.IndexFunc(u.approvals.Recent, func(a Approval) bool { return a.ID == approval }); i >= 0 {
		change(&u.approvals.Recent[i])
	}
}

// forgetApprovals keeps the open ones, and a few of the latest others.
func (u *User) forgetApprovals(now time.Time) {
	kept, room := []Approval(nil), closedApprovalsKept
	for _, a := range slices.Backward(u.approvals.Recent) {
		if !a.IsOpen() || !now.Before(a.ExpiresAt) {
			if room--; room < 0 || now.Sub(a.ExpiresAt) >= approvalMemory {
				u.approvals.ForgottenTo = later(u.approvals.ForgottenTo, a.Brought.PushedAt)
				continue
			}
		}
		kept = append(kept, a)
	}
	slices.Reverse(kept)
	u.approvals.Recent = kept
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
