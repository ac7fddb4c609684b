package account

import (
	"pin.internal/identity/internal/auth/onetime"
	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

func (a *API) offerTOTP(c *web.Call, _ web.NoInput) (wire.TOTPOffer, error) {
	key, uri, err := a.Factors.OfferTOTP(c.Ctx, c.Bearer)
	return wire.TOTPOffer{Secret: key.Reveal(), URI: uri.Reveal()}, err
}

// The contract has confirmTOTP and setStrongSignIn refuse unknown fields, since a misspelt one would cost a factor.
func (a *API) confirmTOTP(c *web.Call, in confirmTotpInput) (wire.RecoveryCodes, error) {
	app, keep := user.NewApp{Code: onetime.Guess(web.NormaliseDigits(in.Code))}, web.MapAll(in.KeepPasskeys, passkey.IDOf)
	on, err := a.Factors.ConfirmTOTP(c.Ctx, c.Bearer, app, user.Factors{Passkeys: keep}, account.Form{})
	return recoveryCodesOf(on), err
}

func (a *API) setStrongSignIn(c *web.Call, in setStrongSignInInput) (web.Written, error) {
	keep := user.Factors{Passkeys: web.MapAll(in.KeepPasskeys, passkey.IDOf), TOTP: in.KeepTOTP}
	on, err := a.Factors.SetStrongSignIn(c.Ctx, c.Bearer, in.Enabled, keep, account.Form{})
	if err != nil || !in.Enabled {
		return web.Written{}, web.NoContent(c.W, err)
	}
	return web.Written{}, web.OK(c.W, recoveryCodesOf(on))
}

func recoveryCodesOf(on account.StrongSignIn) wire.RecoveryCodes {
	return wire.RecoveryCodes{
		RecoveryCodes: web.MapAll(on.RecoveryCodes, secret.Text.Reveal), RemovedPasskeys: web.MapAll(on.RemovedPasskeys, passkeyOf),
		RemovedTOTP: on.RemovedTOTP,
	}
}
