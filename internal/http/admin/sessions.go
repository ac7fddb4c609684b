package admin

import (
	"net/http"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

func (a *API) revokeSessions(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form struct {
		SessionID      *string          `json:"sessionId"`
		Reason         string           `json:"reason"`
		FollowRotation web.OptionalBool `json:"followRotation"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.NoParameters(r)
	change := readChange(f, r, by, form.Reason)
	change.User = pathUser(f, r)
	var session *id.Session
	if form.SessionID != nil {
		session = new(id.Session)
		f.GUID("sessionId", *form.SessionID, session)
	}
	if err := f.Err(); err != nil {
		return err
	}
	changed, err := a.Changes.RevokeSessions(r.Context(), change, session, bool(form.FollowRotation))
	return writeChanged(w, changed, err)
}

func (a *API) endProbation(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form struct {
		SessionID string `json:"sessionId"`
		Reason    string `json:"reason"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.NoParameters(r)
	change := readChange(f, r, by, form.Reason)
	change.User = pathUser(f, r)
	var session id.Session
	f.RequiredGUID("sessionId", form.SessionID, &session)
	if err := f.Err(); err != nil {
		return err
	}
	changed, err := a.Changes.EndProbation(r.Context(), change, session)
	return writeChanged(w, changed, err)
}

type sessionBody struct {
	ID              id.Session         `json:"id"`
	FamilyID        id.Family          `json:"familyId"`
	ParentSessionID *id.Session        `json:"parentSessionId"`
	Status          wire.SessionStatus `json:"status"`
	CreatedAt       time.Time          `json:"createdAt"`
	ExpiresAt       time.Time          `json:"expiresAt"`
	RevokedAt       *time.Time         `json:"revokedAt"`
	RevokedReason   *events.Reason     `json:"revokedReason"`
	RevokedByUserID *id.User           `json:"revokedByUserId"`
	Device          wire.Device        `json:"device"`
	Probation       *wire.Probation    `json:"probation,omitempty"`
}

func (a *API) sessionOf(s projections.Session, u *user.User, now time.Time) sessionBody {
	body := sessionBody{
		ID: s.ID, FamilyID: id.FamilyOf(s.ID), ParentSessionID: wire.OrNull(id.Parent(s.ID)), Status: s.Status,
		CreatedAt: s.CreatedAt, ExpiresAt: s.ExpiresAt,
		RevokedAt: s.RevokedAt, RevokedReason: s.RevokedReason, RevokedByUserID: wire.OrNull(s.RevokedBy),
		Device: a.Located(wire.Device{Platform: s.Platform, App: s.App, Device: s.Device}),
	}
	if active, ok := u.ActiveSession(s.ID, now); ok && s.Status == wire.Active {
		body.Probation = wire.ProbationOf(u.ProbationOf(active, now))
	}
	return body
}

func (a *API) listSessions(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	parameters := f.Parameters(r, "status", "limit", "cursor")
	q := projections.SessionQuery{
		User:   pathUser(f, r),
		Status: web.OneOf(f, "status", parameters["status"], wire.SessionStatuses),
		Limit:  f.Limit(parameters["limit"]) + 1,
	}
	f.OptionalGUID("cursor", parameters["cursor"], &q.After)
	if err := f.Err(); err != nil {
		return err
	}

	access := accessOf(r, events.ListSessions, q.User)
	return audited(r.Context(), a, w, by, access, func() (wire.Page[sessionBody], error) {
		u, err := a.Directory.User(r.Context(), by, q.User)
		if err != nil {
			return wire.Page[sessionBody]{}, err
		}
		sessions, err := a.ReadModels.Sessions(r.Context(), q)
		bodies := web.MapAll(sessions, func(s projections.Session) sessionBody { return a.sessionOf(s, u, a.Now()) })
		return web.PageOf(bodies, q.Limit-1, func(s sessionBody) string { return s.ID.String() }), err
	})
}
