package account

import (
	"net/http"
	"time"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

const historyTime = 30 * time.Second

type exportBody struct {
	ExportedAt   time.Time           `json:"exportedAt"`
	Profile      wire.Profile        `json:"profile"`
	RegisteredAt time.Time           `json:"registeredAt"`
	ReferrerURL  *string             `json:"referrerUrl"`
	Sessions     []activeSessionBody `json:"sessions"`
	Passkeys     []passkeyBody       `json:"passkeys"`
	History      []ledger.OwnEntry   `json:"history"`
}

// Export answers with all that is kept of the bearer, as a file.
func (a *API) Export(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	u, now, err := a.Owners.Account(r.Context(), bearer)
	if err == nil {
		err = u.AuthorizeSensitive(bearer.Caller(), now)
	}
	if err != nil {
		return err
	}
	return a.WriteExport(w, r, u, bearer)
}

// WriteExport is Export for a caller who has been authorised.
func (a *API) WriteExport(w http.ResponseWriter, r *http.Request, u *user.User, bearer token.Bearer) error {
	now := a.Now()
	_, wanted, cancel := web.WaitUpTo(w, r, historyTime)
	defer cancel()
	history, err := a.Ledger.OwnHistory(wanted, bearer.User)
	if err != nil {
		return err
	}
	p := u.Profile()
	if !bearer.Session.IsZero() { // what a device on probation has filled in is not hers
		p = u.ProfileFor(bearer.Session, now)
	}
	w.Header().Set("Content-Disposition", `attachment; filename="account.json"`)
	return web.OK(w, exportBody{
		now, wire.ProfileOf(p), p.RegisteredAt, wire.OrNull(p.Public.ReferrerURL),
		a.devicesOf(u, bearer, now), web.MapAll(u.Passkeys(), passkeyOf), history,
	})
}
