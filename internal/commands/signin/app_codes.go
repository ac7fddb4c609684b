package signin

import (
	"context"
	"fmt"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/keys/shortlived"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// authorized is what an authorization code stands for. That has no bound, so it waits in Postgres, and the code is short.
type authorized struct {
	user.AppCode
	User  id.User
	Nonce string
	From  events.Device
	// Approval is set if the code gives that, and no session.
	Approval id.Approval `json:",omitzero"`
	// OnlyFor is the key that must redeem the code, if the app has named one.
	OnlyFor events.Thumbprint `json:",omitzero"`
	// BelowFAPI matters if the app is held to that profile before it redeems the code.
	BelowFAPI bool `json:",omitzero"`
}

// shortCode is what the app gets, sealed.
type shortCode struct {
	User   id.User
	Family id.Family
	Key    shortlived.Key
}

// purpose makes a code open only for the same app, redirect URI and challenge.
func (a Authorization) purpose() string {
	return fmt.Sprintf("app-code %q", []string{string(a.App), string(a.Registration), clients.Canonical(a.RedirectURI), a.Challenge})
}

func (s Sessions) issueCode(ctx context.Context, asked Authorization, given authorized) (secret.Text, error) {
	key, err := shortlived.Put(ctx, s.ShortLived, given, given.Ticket.ExpiresAt)
	if err != nil {
		return "", err
	}
	text, err := seal.WrapText(s.Keys.Tickets(), asked.purpose(), shortCode{given.User, given.Family, key})
	return secret.Text(text), err
}

// openCode returns only the user and the family of a code whose row is gone. That gives no session, but still ends the one that it gave.
func (s Sessions) openCode(ctx context.Context, shown Exchange) (authorized, error) {
	asked := Authorization{App: events.App(shown.App.ID), Registration: shown.App.Registration, RedirectURI: shown.RedirectURI}
	if shown.Verifier != "" { // with a code that has no challenge, this means that someone has taken the challenge out of the request
		asked.Challenge = oidc.NewSHACodeChallenge(shown.Verifier.Reveal())
	}
	code, genuine := seal.UnwrapText[shortCode](s.Keys.Tickets(), asked.purpose(), shown.Code.Reveal())
	if !genuine {
		return authorized{}, fault.RefreshInvalid
	}
	given, _, err := shortlived.Get[authorized](ctx, s.ShortLived, code.Key)
	if given.BelowFAPI && shown.App.FAPI {
		return authorized{}, fault.RefreshInvalid
	} else if given.OnlyFor != "" && given.OnlyFor != shown.Key {
		return authorized{}, user.ErrWithoutKey
	}
	given.User, given.Family = code.User, code.Family
	return given, err
}
