package account

import (
	"time"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

func (a *API) listDevices(c *web.Call, _ web.NoInput) (list wire.List[wire.ActiveSession], _ error) {
	u, now, err := a.Owners.Account(c.Ctx, c.Bearer)
	if err == nil {
		list.Items = a.devicesOf(u, c.Bearer, now)
	}
	return list, err
}

func (a *API) devicesOf(u *user.User, bearer token.Bearer, now time.Time) []wire.ActiveSession {
	return web.MapAll(u.ActiveSessions(now), func(s user.Session) wire.ActiveSession {
		return wire.ActiveSession{
			ID: s.ID, FamilyID: id.FamilyOf(s.ID), SignedInAt: s.SignedInAt, CreatedAt: s.CreatedAt, ExpiresAt: s.ExpiresAt,
			Device:    a.Located(wire.DeviceOf(s)),
			Current:   id.FamilyOf(s.ID) == id.FamilyOf(bearer.Session),
			Probation: wire.ProbationOf(u.ProbationOf(s, now)),
		}
	})
}

func (a *API) newDeviceOf(d user.NewDevice) wire.NewDevice {
	return wire.NewDevice{
		ID: d.Session, FamilyID: id.FamilyOf(d.Session), SignedInAt: d.At, SignedIn: d.SignedIn, Filled: d.Filled,
		Device: a.Located(wire.Device{Platform: d.Platform, Bound: d.Bound, Device: d.From}), Probation: wire.ProbationOf(d.Probation),
	}
}

func (a *API) endDevice(c *web.Call, in deviceInput) (web.Done, error) {
	return web.Done{}, a.Devices.End(c.Ctx, c.Bearer, in.SessionID)
}

func (a *API) trustDevice(c *web.Call, in deviceInput) (web.Done, error) {
	return web.Done{}, a.Owners.Change(c.Ctx, c.Bearer, account.With((*user.User).Vouch, in.SessionID))
}

func (a *API) disownDevice(c *web.Call, in deviceInput) (wire.Disowned, error) {
	did, err := a.Devices.Disown(c.Ctx, c.Bearer, in.SessionID)
	return wire.Disowned{
		RevokedSessionIDs: web.NeverNull(did.Revoked), Forgotten: did.Forgotten,
		Withdrawn: web.NeverNull(did.Withdrawn), Exposed: web.NeverNull(did.Exposed), Added: web.NeverNull(did.Added),
	}, err
}
