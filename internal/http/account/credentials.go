package account

import (
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/user"
)

func (a *API) setPinCode(c *web.Call, in setPinCodeInput) (web.Done, error) {
	_, err := a.Factors.SetCredential(c.Ctx, c.Bearer, events.PinCode, in.PinCode, account.Form{})
	return web.Done{}, err
}

func (a *API) setPassword(c *web.Call, in setPasswordInput) (web.Done, error) {
	_, err := a.Factors.SetCredential(c.Ctx, c.Bearer, events.Password, in.Password, account.Form{})
	return web.Done{}, err
}

func (a *API) setTwoFactor(c *web.Call, in setTwoFactorInput) (web.Done, error) {
	return web.Done{}, a.Owners.Change(c.Ctx, c.Bearer, account.With((*user.User).SetTwoFactor, in.Enabled))
}
