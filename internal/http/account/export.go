package account

import (
	"net/http"
	"time"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

const historyTime = 30 * time.Second

func (a *API) export(c *web.Call, _ web.NoInput) (wire.Export, error) {
	u, now, err := a.Owners.Account(c.Ctx, c.Bearer)
	if err == nil {
		err = u.AuthorizeSensitive(c.Bearer.Caller(), now)
	}
	if err != nil {
		return wire.Export{}, err
	}
	return a.ExportOf(c, u)
}

// Export answers with all that is kept of the bearer, as a file.
func (a *API) Export(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	c := a.NewCall(w, r)
	defer c.End()
	c.Bearer = bearer
	export, err := a.export(c, web.NoInput{})
	if err != nil {
		return err
	}
	return web.OK(w, export)
}

// ExportOf returns that file for a caller who has been authorised.
func (a *API) ExportOf(c *web.Call, u *user.User) (wire.Export, error) {
	now, p := a.Now(), u.Profile()
	history, err := a.Ledger.OwnHistory(c.Allow(historyTime), p.ID)
	if err != nil {
		return wire.Export{}, err
	}
	if !c.Bearer.Session.IsZero() { // what a device on probation has filled in is not the owner's
		p = u.ProfileFor(c.Bearer.Session, now)
	}
	c.W.Header().Set("Content-Disposition", `attachment; filename="account.json"`)
	return wire.Export{
		ExportedAt: now, Profile: wire.ProfileOf(p), RegisteredAt: p.RegisteredAt, ReferrerURL: wire.OrNull(p.Public.ReferrerURL),
		Sessions: a.devicesOf(u, c.Bearer, now), Passkeys: web.MapAll(u.Passkeys(), passkeyOf), History: history,
	}, nil
}
