package admin

import (
	"net/http"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
)

func (a *API) listRevocations(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	p := f.Parameters(r, "userId", "sessionId", "reason", "actorId", "from", "to", "order", "limit", "cursor", "wait")
	filter, wait := readFilter(f, p), f.Wait(p["wait"])
	if err := f.Err(); err != nil {
		return err
	}
	ctx, waiting, cancel := web.WaitUpTo(w, r, wait)
	defer cancel()
	if wait > 0 {
		a.ReadModels.AwaitRevocation(waiting, filter.After.Position)
	}

	access := accessOf(r, events.ReadRevocations, filter.User)
	access.SessionID = filter.Session
	return audited(ctx, a, w, by, access, func() (wire.Page[*wire.Revocation], error) {
		return a.ReadModels.Revocations(ctx, filter)
	})
}

func (a *API) countRevocations(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	p := f.Parameters(r, "userId", "sessionId", "reason", "actorId", "from", "to", "step")
	filter, step := readSteps(f, p)
	if err := f.Err(); err != nil {
		return err
	}
	access := accessOf(r, events.ReadRevocations, filter.User)
	access.SessionID = filter.Session
	return audited(r.Context(), a, w, by, access, func() (wire.Page[wire.RevocationCount], error) {
		counts, err := a.ReadModels.CountRevocations(r.Context(), filter, step)
		return wire.Page[wire.RevocationCount]{Items: counts}, err
	})
}

func (a *API) listAdminActions(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	filter := readFilter(f, f.Parameters(r, "userId", "actorId", "kind", "from", "to", "order", "limit", "cursor"))
	if err := f.Err(); err != nil {
		return err
	}
	access := accessOf(r, events.ReadAdminActions, filter.User)
	return audited(r.Context(), a, w, by, access, func() (wire.Page[*wire.AdminAction], error) {
		return a.ReadModels.AdminActions(r.Context(), filter)
	})
}
