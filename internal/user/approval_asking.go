package user

import (
	"cmp"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// Ask is a request for an approval. Its fields mean what those of events.Statement and events.ApprovalAsked do.
type Ask struct {
	ID                               id.Approval
	Client                           events.App
	Registration                     events.Registration
	Act                              events.Act
	ClientName, BindingMessage, Salt string
	Audiences                        []string
	Strong                           bool
	Brought                          events.Brought
	Agent                            id.User
	Life                             time.Duration
}

// AskApproval is a client's request, which waits for any trusted device.
func (u *User) AskApproval(ask Ask, now time.Time) ([]events.Event, error) {
	if !u.Exists() || u.profile.Erased || u.IsUnused() {
		return nil, fault.UserNotFound
	}
	if err := cmp.Or(u.Bar(), u.mayBeAsked(ask, now)); err != nil {
		return nil, err
	}
	statement := events.Statement{
		Format: events.StatementFormat, ID: ask.ID, User: u.profile.ID, Client: ask.Client, ClientName: ask.ClientName,
		Details: [1]events.Act{ask.Act}, BindingMessage: ask.BindingMessage, AskedAt: now, Salt: ask.Salt,
	}
	return []events.Event{&events.ApprovalAsked{
		ID: ask.ID, Client: ask.Client, Registration: ask.Registration, Statement: events.Private(statement), Digest: statement.Digest(),
		ExpiresAt: now.Add(cmp.Or(ask.Life, ApprovalLife)), Audiences: ask.Audiences, Strong: ask.Strong, Brought: ask.Brought,
		Agent: ask.Agent,
	}}, nil
}

// askInPlaceOf makes room by cancelling the oldest of some that wait, since whoever asks has given up on it.
func (u *User) askInPlaceOf(ask Ask, room int, isEarlier func(Approval) bool, now time.Time) ([]events.Event, error) {
	var cancelled []events.Event
	earlier := slices.DeleteFunc(u.Approvals(now), func(a Approval) bool { return a.Status != Waiting || !isEarlier(a) })
	if len(earlier) >= room {
		cancelled = []events.Event{&events.ApprovalCancelled{ID: earlier[0].ID}}
	}
	asked, err := u.After(cancelled, now).AskApproval(ask, now)
	if err != nil {
		return nil, err
	}
	return append(cancelled, asked...), nil
}

// BringApproval is a request that a trusted browser has brought from a client. One pushed request makes one approval.
func (u *User) BringApproval(by Caller, ask Ask, now time.Time) ([]events.Event, error) {
	session, err := u.trustedSession(by.Session, now)
	if _, begun := u.ApprovalOfRequest(ask.Brought.Request, now); err != nil || begun {
		return nil, err
	}
	if !ask.Brought.PushedAt.After(u.approvals.ForgottenTo) ||
		slices.ContainsFunc(u.approvals.Recent, func(a Approval) bool { return a.Brought.Request == ask.Brought.Request }) {
		return nil, ErrRequestUsed
	}
	ask.Brought.Browser = session.DeviceFamily()
	return u.askInPlaceOf(ask, waitingPerClient-1, func(a Approval) bool { return a.Client == ask.Client && a.IsBrought() }, now)
}

// VerifyCaller is an agent's request. It replaces the agent's last, so that only one number is in play.
func (u *User) VerifyCaller(ask Ask, now time.Time) ([]events.Event, error) {
	decided, err := u.askInPlaceOf(ask, 1, func(a Approval) bool { return a.Agent == ask.Agent }, now)
	hasDevice := slices.ContainsFunc(u.sessions, func(s Session) bool {
		return u.isTrusted(s.KnownDevice, now) && s.activeAt(now)
	}) || slices.ContainsFunc(u.trusted, func(d id.KnownDevice) bool { return u.isKnown(d, now) })
	if err == nil && (!hasDevice || len(u.ApprovalMethods(Approval{}, now)) == 0) {
		return nil, ErrNobodyToAsk
	}
	return decided, err
}
