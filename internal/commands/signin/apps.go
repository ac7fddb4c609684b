package signin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

const codeLife = time.Minute

// ErrOtherApp means that an app has shown a token that is not its own.
var ErrOtherApp = fmt.Errorf("%w: the token is another app's", fault.RefreshInvalid)

// Authorization is what an app has asked for.
type Authorization struct {
	App                                  events.App
	Registration                         events.Registration `json:",omitzero"`
	RedirectURI, Scope, Nonce, Challenge string
	Resources                            []string `json:",omitempty"`
	// Key is the only one that may redeem the code, if the app has named one.
	Key events.Thumbprint `json:",omitzero"`
	// Pushed is nil for a request that came in the browser's query.
	Pushed *Pushed `json:",omitzero"`
}

// Authorize returns a code with which an app gets a session through a browser's.
func (s Sessions) Authorize(ctx context.Context, browser Grant, asked Authorization, from events.Device) (secret.Text, error) {
	now := s.Now().UTC()
	code, err := browser.Session.CodeFor(asked.App, asked.Registration, now)
	if err == nil && asked.Pushed != nil {
		err = s.spendPushed(ctx, *asked.Pushed, browser.Session.DeviceFamily())
	}
	if err != nil {
		return "", err
	}
	code.Scope, code.Resources = asked.Scope, asked.Resources
	code.Family, code.Ticket = id.NewFamily(), events.Ticket{ID: id.NewTicket(), ExpiresAt: now.Add(codeLife)}
	return s.issueCode(ctx, asked, authorized{
		AppCode: code, User: browser.User.Profile().ID, Nonce: asked.Nonce, From: from,
		OnlyFor: asked.Key, BelowFAPI: asked.Pushed == nil || asked.Challenge == "",
	})
}

// Exchange is what an app shows with a code.
type Exchange struct {
	Code, Verifier secret.Text
	App            clients.Client
	RedirectURI    string
	Resources      []string
	Key            events.Thumbprint
}

// Redeem starts an app's session. Any fault of the code is fault.RefreshInvalid.
func (s Sessions) Redeem(ctx context.Context, shown Exchange) (Grant, error) {
	code, err := s.openCode(ctx, shown)
	if err != nil {
		return Grant{}, err
	} else if !code.Approval.IsZero() {
		return s.redeemApproval(ctx, code, shown)
	}
	code.Key = shown.Key
	reach, tooWide := s.reachOf(shown.App, code.Scope, code.Resources, Narrowing{Resources: shown.Resources})
	if err := cmp.Or(s.Denied.Check(code.From, s.Now()), tooWide); err != nil {
		return Grant{}, err
	}
	outcome, err := s.Journal.Update(ctx, commands.Anonymously(code.User), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.SignInToApp(code.AppCode, code.From, s.policyFor(shown.App), now)
	})
	if err == nil {
		err = s.endIfRemoved(ctx, code)
	}
	if err != nil {
		return Grant{}, err
	}
	session, _ := outcome.User.ActiveSession(id.SessionOf(code.Family, 0), outcome.At)
	grant, err := s.grant(outcome, session, secret.ShortcutKey{}, reach)
	if err == nil && clients.HasScope(reach.Scope, oidc.ScopeOpenID) {
		grant.IDToken, err = s.Tokens.IssueID(ctx, shown.App, grant.User, session, grant.Access, code.Nonce)
	}
	return grant, err
}

// endIfRemoved looks for the app after its session is stored. So either this sees its removal, or the removal sees the session.
func (s Sessions) endIfRemoved(ctx context.Context, code authorized) error {
	app, err := s.Clients.Find(ctx, string(code.App))
	if app.ID != "" && code.Registration == app.Registration || err != nil && !errors.Is(err, fault.Unauthorized) {
		return err
	}
	_, err = s.Journal.Update(ctx, commands.Anonymously(code.User), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.EndApp(code.App, user.AdminRequest{Comment: commands.AppRemoved}, now), fault.RefreshInvalid
	})
	return err
}

// RevokeForApp ends the session of an app's own access or refresh token, as RFC 7009 says. One that is not valid needs no ending.
func (s Sessions) RevokeForApp(ctx context.Context, app events.App, text secret.Text) error {
	bearer, _, err := s.Tokens.VerifyUser(ctx, text)
	if errors.Is(err, fault.Unauthorized) {
		bearer = s.HolderOf(text)
	}
	if bearer.User.IsZero() {
		return nil
	}
	return s.signOut(ctx, bearer, false, func(u *user.User, now time.Time) ([]events.Event, error) {
		if session, active := u.ActiveSession(bearer.Session, now); active && session.App != app {
			return nil, ErrOtherApp
		}
		return u.SignOut([]id.Session{bearer.Session}, false, now), nil
	})
}
