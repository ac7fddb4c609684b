package admin

import (
	"time"

	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

func sessionQueryOf(c *web.Call, in listUserSessionsInput) projections.SessionQuery {
	q := projections.SessionQuery{User: in.UserID, Status: in.Status, Limit: in.Limit + 1}
	c.Invalid.OptionalGUID("cursor", in.Cursor, &q.After)
	return q
}

func (a *API) listSessions(c *web.Call, q projections.SessionQuery) (page wire.Page[wire.ListedSession], _ error) {
	u, err := a.Directory.User(c.Ctx, c.Admin, q.User)
	if err != nil {
		return page, err
	}
	sessions, err := a.ReadModels.Sessions(c.Ctx, q)
	bodies := web.MapAll(sessions, func(s projections.Session) wire.ListedSession { return a.sessionOf(s, u, a.Now()) })
	return web.PageOf(bodies, q.Limit-1, func(s wire.ListedSession) string { return s.ID.String() }), err
}

func (a *API) sessionOf(s projections.Session, u *user.User, now time.Time) wire.ListedSession {
	body := wire.ListedSession{
		ID: s.ID, FamilyID: id.FamilyOf(s.ID), ParentSessionID: wire.OrNull(id.Parent(s.ID)), Status: s.Status,
		CreatedAt: s.CreatedAt, ExpiresAt: s.ExpiresAt,
		RevokedAt: s.RevokedAt, RevokedReason: s.RevokedReason, RevokedByUserID: wire.OrNull(s.RevokedBy),
		Device: a.Located(wire.Device{Platform: s.Platform, ClientID: s.App, Bound: s.Bound, Device: s.Device}),
	}
	if active, ok := u.ActiveSession(s.ID, now); ok && s.Status == wire.Active {
		body.Probation = wire.ProbationOf(u.ProbationOf(active, now))
	}
	return body
}
