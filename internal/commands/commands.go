// Package commands holds what the use cases in its three subpackages share. A use case gathers what
// a rule needs, runs the rule through the journal, and reports.
package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

// WithOrigin says where a request came from. Each event that a command appends under ctx records it.
func WithOrigin(ctx context.Context, from events.Device) context.Context {
	return journal.WithOrigin(throttle.WithNetwork(ctx, defence.NetworkOf(from).Network), from)
}

// WithLanguage says which language a request has asked for. The owner's messages follow that of her trusted devices.
func WithLanguage(ctx context.Context, in words.Language) context.Context {
	return journal.WithLanguage(ctx, events.Language(in.Tag.String()))
}

// WithApp says which app a browser is signing in to, so that the owner's message can name it.
func WithApp(ctx context.Context, app events.App) context.Context { return journal.WithApp(ctx, app) }

// Anonymously is a request by whoever signs in or presents a refresh token.
func Anonymously(userID id.User) journal.Request {
	return journal.Request{User: userID, Actor: events.Actor{Kind: events.Anonymous}}
}

// ByOwner is a request with an access token.
func ByOwner(b token.Bearer) journal.Request {
	return journal.Request{User: b.User, Actor: events.Actor{Kind: events.Owner, ID: b.User}, Session: b.Session, Unproved: b.Unproved}
}

// ToEndSessions is a request by the owner that goes before their others.
func ToEndSessions(b token.Bearer) journal.Request {
	r := ByOwner(b)
	r.Priority = journal.EndsSessions
	return r
}

// ByAdmin is a request that goes before all others.
func ByAdmin(admin Admin, userID id.User) journal.Request {
	return journal.Request{User: userID, Actor: admin.Actor(), Priority: journal.ByAdmin}
}

// AppRemoved is the comment on the revocations that follow the removal of an app.
const AppRemoved = "The app was removed"

// RevokedBy returns the sessions that some events end.
func RevokedBy(decided []events.Event) (sessions []id.Session) {
	for _, event := range decided {
		if revoked, ok := event.(*events.SessionRevoked); ok {
			sessions = append(sessions, revoked.SessionID)
		}
	}
	return sessions
}

// Admin is a person in the console, or one whom a machine client names.
type Admin struct {
	events.Person
	ClientID   string
	ApprovedBy events.Person
	// Desk is their session in the console, if they have one. Staff are held to their roles, and must say why they change anything.
	Desk *staff.Session
}

// AtDesk returns the admin of a session in the console.
func AtDesk(s staff.Session) Admin { return Admin{Person: s.Person, ClientID: s.ClientID, Desk: &s} }

// May reports whether their roles allow something. A machine client is held to its scopes instead, at the route.
func (a Admin) May(power staff.Power) bool { return a.Desk == nil || a.Desk.Has(power) }

// Actor is how events name the admin.
func (a Admin) Actor() events.Actor {
	return events.Actor{Kind: events.Admin, ID: a.ID, ClientID: a.ClientID, Verified: a.Verified, Name: a.Name, ApprovedBy: a.ApprovedBy}
}

// ReadAs tells a revoked token so, even if the account is damaged.
func ReadAs(
	ctx context.Context, j *journal.Journal, bearer token.Bearer, request func(token.Bearer) journal.Request,
) (*user.User, time.Time, error) {
	u, now, err := j.Read(ctx, request(bearer))
	if u == nil {
		return nil, now, err
	}
	return u, now, cmp.Or(u.Authorize(bearer.Session, now), err)
}

// CodeOf returns what a caller is told of an error.
func CodeOf(err error) fault.Code {
	if code, refused := errors.AsType[fault.Code](err); refused {
		return code
	}
	if errors.Is(err, eventstore.ErrUnavailable) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) ||
		database.IsOutage(err) {
		return fault.Unavailable
	}
	return fault.Internal
}

// ErrNoPasskeys means that passkeys are off.
var ErrNoPasskeys = fmt.Errorf("%w: passkeys are off", fault.NotFound)

// LogPasskeyRefusal returns where the cause goes, which the caller is not told.
func LogPasskeyRefusal(ctx context.Context, log *slog.Logger) func(cause string) {
	return func(cause string) { log.WarnContext(ctx, "passkey-refused", "cause", cause) }
}

// CheckOwnership asks the read model only about devices that are no longer signed in.
func CheckOwnership(ctx context.Context, m *projections.ReadModels, u *user.User, session id.Session, now time.Time) error {
	if _, active := u.ActiveSession(session, now); active {
		return nil
	}
	belongs, err := m.SessionBelongsTo(ctx, session, u.Profile().ID)
	if err == nil && !belongs {
		return fault.SessionNotFound
	}
	return err
}
