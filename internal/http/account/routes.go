// Package account serves /api/investors/me, where a signed-in user manages their own account.
package account

import (
	"context"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/commands/approvals"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/user"
)

// API is what the account routes call.
type API struct {
	*web.Server
	Devices   account.Devices
	Factors   account.Factors
	Passkeys  account.Passkeys
	Moves     account.Moves
	Ledger    *ledger.Ledger
	Approvals approvals.Approvals
	Attempts  signin.Attempts
}

// Routes returns the account routes.
func (a *API) Routes() []web.Route {
	s := a.Server
	var (
		reading = a.guard(a.Owners.Authorize)
		// writing also counts against the user's write limit.
		writing = a.guard(a.AuthorizeWrite)
		// ending is for what throws a device out. It has no write limit, and goes before the user's other requests.
		ending = a.guard(a.Owners.AuthorizeEnding)
		// evenIfRevoked checks only the token's signature, and that it was given for the account.
		evenIfRevoked = a.guard(func(context.Context, token.Bearer) error { return nil })
	)
	return []web.Route{
		web.Handle(s, getProfileRoute, evenIfRevoked, a.getProfile), // its one read refuses a revoked token
		web.Handle(s, exportAccountRoute, writing, a.export),        // it is costly, so it counts as a write
		web.Handle(s, updateProfileRoute, writing, a.updateProfile),
		web.Handle(s, closeAccountRoute, writing, a.change((*user.User).Close)),
		web.Handle(s, requestPhoneChangeRoute, writing, a.requestMove),
		web.Handle(s, web.Refined(confirmPhoneChangeRoute, codeOf), writing, a.confirmMove),
		web.Handle(s, removeEmailRoute, writing, a.change((*user.User).RemoveEmail)),
		web.Handle(s, askToConfirmEmailRoute, writing, a.askToConfirmEmail),
		web.Handle(s, setPinCodeRoute, writing, a.setPinCode),
		web.Handle(s, setPasswordRoute, writing, a.setPassword),
		web.Handle(s, setTwoFactorRoute, writing, a.setTwoFactor),
		web.Handle(s, offerTotpRoute, writing, a.offerTOTP),
		web.Handle(s, confirmTotpRoute, writing, a.confirmTOTP),
		web.Handle(s, setStrongSignInRoute, writing, a.setStrongSignIn),
		web.Handle(s, getPasskeyCreationOptionsRoute, writing, a.passkeyOptions),
		web.Handle(s, addPasskeyRoute, writing, a.addPasskey),
		web.Handle(s, listPasskeysRoute, reading, a.listPasskeys),
		web.Handle(s, renamePasskeyRoute, writing, a.renamePasskey),
		web.Handle(s, removePasskeyRoute, writing, a.removePasskey),
		web.Handle(s, listDevicesRoute, reading, a.listDevices),
		web.Handle(s, endDeviceRoute, ending, a.endDevice),
		web.Handle(s, disownDeviceRoute, ending, a.disownDevice),
		web.Handle(s, trustDeviceRoute, writing, a.trustDevice),

		web.Handle(s, listApprovalsRoute, reading, a.listApprovals),
		web.Handle(s, web.Refined(giveApprovalRoute, answerOf), writing, a.giveApproval),
		web.Handle(s, declineApprovalRoute, reading, a.declineApproval), // she can say no, even when the write limit is used up
	}
}

// guard lets in a valid access token that also passes authorize.
func (a *API) guard(authorize func(context.Context, token.Bearer) error) web.Guard {
	return func(c *web.Call, serve func() error) (err error) {
		if c.Bearer, _, err = a.AuthorizeAccount(c.R); err != nil {
			return err
		}
		if err = authorize(c.Ctx, c.Bearer); err == nil {
			err = serve()
		}
		return a.Owners.NoteRefusal(c.R.Context(), c.Bearer, err)
	}
}

// change serves a rule that takes no input.
func (a *API) change(rule account.Rule) func(*web.Call, web.NoInput) (web.Done, error) {
	return func(c *web.Call, _ web.NoInput) (web.Done, error) {
		return web.Done{}, a.Owners.Change(c.Ctx, c.Bearer, rule)
	}
}
