package user

import (
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// AdminRequest says which admin wants a change, and why.
type AdminRequest struct {
	Admin   id.User
	Comment string
}

// RevokeAll ends every session, whatever the account's status, which it leaves alone.
func (u *User) RevokeAll(request AdminRequest, now time.Time) []events.Event {
	return u.endAllAfter(nil, request.cause(events.AdminBlock), now)
}

// RevokeOne ends a session if it is active. For a rotated one it ends the
// device's active session under followRotation, and otherwise only names it.
func (u *User) RevokeOne(
	target id.Session, followRotation bool, request AdminRequest, now time.Time,
) (revoked []events.Event, successor id.Session) {
	session, active := u.ActiveSession(target, now)
	if active && id.Generation(target) < id.Generation(session.ID) && !followRotation {
		return nil, session.ID
	}
	return u.throwOut(target, request.cause(events.AdminBlock), now), id.Session{}
}

// RevokeDeviceOf ends all that is signed in on the device of an app's session, even if that session has ended.
func (u *User) RevokeDeviceOf(app Session, request AdminRequest, now time.Time) []events.Event {
	target := id.SessionOf(app.Via, 0)
	if left := u.sessionsOn(app, now); len(left) > 0 {
		target = left[0].ID
	}
	return u.throwOut(target, request.cause(events.AdminBlock), now)
}

// Erase ends every session and orders the person to be forgotten, unless they are under a legal hold.
func (u *User) Erase(request AdminRequest, now time.Time) ([]events.Event, error) {
	switch {
	case u.profile.Erased:
		return nil, nil
	case u.profile.Held:
		return nil, fault.LegalHold
	}
	return append(u.revokeAll(request.cause(events.UserDeleted), now), &events.UserErased{}), nil
}

// SetHold places or releases a legal hold. It is too late to hold someone who is erased.
func (u *User) SetHold(held bool) ([]events.Event, error) {
	switch {
	case held && u.profile.Erased:
		return nil, fault.UserNotFound
	case held == u.profile.Held:
		return nil, nil
	}
	return []events.Event{&events.LegalHoldSet{Held: held}}, nil
}

// SetClaims replaces the operator's own claims.
func (u *User) SetClaims(claims events.Claims) ([]events.Event, error) {
	switch {
	case u.profile.Erased:
		return nil, fault.UserNotFound
	case claims == u.profile.Claims:
		return nil, nil
	}
	return []events.Event{&events.ClaimsSet{Claims: events.Private(claims)}}, nil
}

// Invite registers a number that has no account yet.
func (u *User) Invite(number phone.Number, now time.Time) ([]events.Event, error) {
	if u.HasLetGo(number, now) {
		return nil, ErrNumberFree
	}
	if u.Exists() {
		return nil, fault.PhoneTaken
	}
	return u.register(number), nil
}

func (r AdminRequest) cause(reason events.Reason) cause {
	return cause{reason: reason, by: r.Admin, comment: r.Comment}
}

// Standing is a digest that changes with the account's status, profile and ways in, but not with its use.
type Standing [16]byte

// Standing returns the account's.
func (u *User) Standing() Standing {
	p, passkeys := u.profile, []id.Passkey{}
	for _, passkey := range u.passkeys {
		passkeys = append(passkeys, passkey.ID)
	}
	hashes := []secret.Hash{u.pinHash, u.passwordHash} // in one order, whether or not they are still fills
	for _, f := range u.fills {
		hashes = append(hashes, f.Hash)
	}
	slices.Sort(hashes)
	return id.Digest(fmt.Appendf(nil, "%q %v", []string{
		string(p.Status), p.Phone.E164(), p.Public.FirstName, p.Email, joined(hashes), u.second.Authenticator.Secret,
	}, []any{[]bool{p.Erased, p.Damaged, p.Held, p.TwoFactor, p.Strong, u.blocked}, passkeys, u.undoLeft}))
}

func joined(hashes []secret.Hash) (all string) {
	for _, hash := range hashes {
		all += string(hash)
	}
	return all
}
