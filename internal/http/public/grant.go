package public

import (
	"pin.internal/identity/internal/auth/dpop"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
)

func tokensOf(g signin.Grant) wire.Tokens {
	access := wire.AccessToken{
		Token: g.Access.Token.Reveal(), Type: "JwtToken", NotBefore: g.Access.NotBefore, ExpirationDate: g.Access.ExpiresAt,
	}
	if g.Access.Bound {
		access.Type = dpop.Scheme
	}
	return wire.Tokens{AccessToken: access}
}

// handOver shows the lasting tokens of a sign-in to native apps only, keeping them from a page's scripts.
func (a *API) handOver(c *web.Call, grant signin.Grant, err error) (wire.Tokens, error) {
	if err != nil {
		return wire.Tokens{}, err
	}
	if !declinesCookie(c.R) {
		a.setRefreshCookie(c.W, grant.Refresh, grant.RefreshLife)
	}
	body := tokensOf(grant)
	body.NextAction = grant.NextAction
	if p := web.Platform(c.R); p == events.IOS || p == events.Android || declinesCookie(c.R) {
		body.RefreshToken, body.DeviceToken = grant.Refresh.Reveal(), grant.DeviceToken.Reveal()
	} else {
		a.writeDeviceCookie(c.W, web.DeviceTokensIn(c.R, deviceCookie).With(grant.DeviceToken))
	}
	return body, nil
}
