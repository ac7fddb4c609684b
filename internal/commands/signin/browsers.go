package signin

import (
	"cmp"
	"context"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// BearerAt returns a browser's session as an access token of it would name it, for a request from somewhere.
func (g Grant) BearerAt(from events.Device) token.Bearer {
	proof := g.Session.Latest().Assurance
	return token.Bearer{
		User: g.User.Profile().ID, Session: g.Session.ID, ProvedAt: proof.At, Strong: proof.Strong != "", Network: from.Network(),
		Shortcut: g.shortcut,
	}
}

// Resume returns the session that a browser's cookie holds. The grant has a refresh token only if that replaces the cookie.
func (s Sessions) Resume(ctx context.Context, cookie secret.Text, from events.Device) (Grant, error) {
	holder := s.HolderOf(cookie)
	if holder.User.IsZero() {
		return Grant{}, fault.RefreshInvalid
	}
	shown := cookieOf(holder, from)
	visit := func(u *user.User, now time.Time) ([]events.Event, error) {
		decided, refusal := u.Visit(shown, s.Tokens.AccessTTL, s.Policy, now)
		session, _ := u.ActiveSession(holder.Session, now)
		if err := s.Denied.CheckSession(from, session.Device, now); err != nil && refusal == nil {
			return nil, err
		}
		return decided, refusal
	}
	u, now, err := s.Journal.Read(ctx, commands.ByOwner(holder))
	if err != nil {
		return Grant{}, err
	}
	// Only a replaced cookie draws on the allowance, and it is served even without. So a copy holds up neither the owner nor its discovery.
	session, _ := u.ActiveSession(holder.Session, now)
	if decided, refusal := visit(u, now); decided == nil ||
		refusal == nil && session.Replaces(holder.Session) && s.PerFamily.Take(id.FamilyOf(holder.Session)) != nil {
		return s.grantToBrowser(journal.Outcome{User: u, At: now}, holder, from), refusal
	}
	outcome, err := s.rotate(ctx, holder, nil, visit)
	if err != nil {
		return Grant{}, err
	}
	return s.grantToBrowser(outcome, holder, from), nil
}

func cookieOf(holder token.Bearer, from events.Device) user.Presented {
	return user.Presented{Session: holder.Session, From: from, App: events.HostedPages}
}

func (s Sessions) grantToBrowser(outcome journal.Outcome, holder token.Bearer, from events.Device) Grant {
	session, _ := outcome.User.ActiveSession(holder.Session, outcome.At)
	grant := Grant{User: outcome.User, shortcut: holder.Shortcut}
	if len(outcome.Events) > 0 {
		grant, holder.Session = s.refreshable(outcome, session, holder.Shortcut), session.ID
	}
	grant.Session = session.AsHeldWith(holder.Session, from.Network())
	return grant
}

// BrowserStepUp is a proof that is given on the hosted pages.
type BrowserStepUp struct {
	Cookie secret.Text
	Proof  commands.Proof
	From   events.Device
	// For is what an app has asked for. Without that, the proof is for the pages themselves.
	For Authorization
	// Seed, if set, is a secret that this browser got with the page, and an earlier copy of the cookie lacks.
	Seed secret.Text
}

// StepUpInBrowser returns the cookie that alone has the step-up.
func (s Attempts) StepUpInBrowser(ctx context.Context, in BrowserStepUp) (Grant, error) {
	holder := s.Sessions.HolderOf(in.Cookie)
	shown, asked := cookieOf(holder, in.From), user.Attempt{Device: in.From, App: in.For.App, Registration: in.For.Registration}
	if worksAgain := in.Proof.Method.IsSecret(); !worksAgain && in.Seed != "" {
		asked.RetryKey = s.Sessions.retryKeys([]byte("step-up"), holder.User[:], []byte(in.Seed), []byte(in.Proof.Text))[0]
	}
	outcome, err := s.stepUp(ctx, holder, in.Proof, asked,
		func(u *user.User, claim user.Claim, attempt user.Attempt, now time.Time) ([]events.Event, error) {
			return u.StepUpInBrowser(shown, claim, attempt, s.Policy, now)
		})
	if err != nil {
		return Grant{}, err
	}
	return s.Sessions.grantToBrowser(outcome, holder, in.From), nil
}

// HolderOf returns whose a browser's cookie is, signed in or not.
func (s Sessions) HolderOf(cookie secret.Text) token.Bearer {
	return cmp.Or(s.genuineRefreshTokens([]secret.Text{cookie})...)
}

// SignOutOfBrowser ends a session's device, in every app.
func (s Sessions) SignOutOfBrowser(ctx context.Context, bearer token.Bearer) (endedAny bool, err error) {
	if bearer.User.IsZero() {
		return false, nil
	}
	err = s.signOut(ctx, bearer, false, func(u *user.User, now time.Time) ([]events.Event, error) {
		revoked := u.SignOutOfBrowser(bearer.Session, now)
		endedAny = len(revoked) > 0
		return revoked, nil
	})
	return endedAny, err
}
