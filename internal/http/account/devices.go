package account

import (
	"net/http"
	"time"

	"github.com/gorilla/mux"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

type activeSessionBody struct {
	ID         id.Session      `json:"id"`
	FamilyID   id.Family       `json:"familyId"`
	SignedInAt time.Time       `json:"signedInAt"`
	CreatedAt  time.Time       `json:"createdAt"`
	ExpiresAt  time.Time       `json:"expiresAt"`
	Device     wire.Device     `json:"device"`
	Current    bool            `json:"current"`
	Probation  *wire.Probation `json:"probation,omitempty"`
}

func (a *API) listDevices(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	u, now, err := a.Owners.Account(r.Context(), bearer)
	if err != nil {
		return err
	}
	return web.OK(w, struct {
		Items []activeSessionBody `json:"items"`
	}{a.devicesOf(u, bearer, now)})
}

func (a *API) devicesOf(u *user.User, bearer token.Bearer, now time.Time) []activeSessionBody {
	return web.MapAll(u.ActiveSessions(now), func(s user.Session) activeSessionBody {
		return activeSessionBody{
			ID: s.ID, FamilyID: id.FamilyOf(s.ID), SignedInAt: s.SignedInAt, CreatedAt: s.CreatedAt, ExpiresAt: s.ExpiresAt,
			Device:    a.Located(wire.Device{Platform: s.Platform, App: s.App, Device: s.Device}),
			Current:   id.FamilyOf(s.ID) == id.FamilyOf(bearer.Session),
			Probation: wire.ProbationOf(u.ProbationOf(s, now)),
		}
	})
}

type newDeviceBody struct {
	ID         id.Session       `json:"id"`
	FamilyID   id.Family        `json:"familyId"`
	SignedInAt time.Time        `json:"signedInAt"`
	SignedIn   bool             `json:"signedIn"`
	Device     wire.Device      `json:"device"`
	Probation  *wire.Probation  `json:"probation"`
	Filled     []events.Setting `json:"filled,omitempty"`
}

func (a *API) newDeviceOf(d user.NewDevice) newDeviceBody {
	return newDeviceBody{
		d.Session, id.FamilyOf(d.Session), d.At, d.SignedIn, a.Located(wire.Device{Platform: d.Platform, Device: d.From}),
		wire.ProbationOf(d.Probation), d.Filled,
	}
}

func sessionIn(r *http.Request) (target id.Session, _ error) {
	f := web.FieldErrors{}
	f.GUID("sessionId", mux.Vars(r)["sessionId"], &target)
	return target, f.Err()
}

func (a *API) endDevice(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	target, err := sessionIn(r)
	if err != nil {
		return err
	}
	return web.NoContent(w, a.Devices.End(r.Context(), bearer, target))
}

func (a *API) trustDevice(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	target, err := sessionIn(r)
	if err != nil {
		return err
	}
	return web.NoContent(w, a.Owners.Change(r.Context(), bearer, account.With((*user.User).Vouch, target)))
}

func (a *API) disownDevice(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	target, err := sessionIn(r)
	if err != nil {
		return err
	}
	did, err := a.Devices.Disown(r.Context(), bearer, target)
	if err != nil {
		return err
	}
	listed := func(settings []events.Setting) []events.Setting { return append([]events.Setting{}, settings...) }
	return web.OK(w, struct {
		RevokedSessionIDs []id.Session     `json:"revokedSessionIds"`
		Forgotten         bool             `json:"forgotten"`
		Withdrawn         []events.Setting `json:"withdrawn"`
		Exposed           []events.Setting `json:"exposed"`
		Added             []events.Setting `json:"added"`
	}{append([]id.Session{}, did.Revoked...), did.Forgotten, listed(did.Withdrawn), listed(did.Exposed), listed(did.Added)})
}
