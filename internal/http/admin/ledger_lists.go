package admin

import (
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
)

func (a *API) listRevocations(c *web.Call, q filter) (wire.Page[*wire.Revocation], error) {
	if q.given.Wait > 0 {
		a.ReadModels.AwaitRevocation(c.Allow(q.given.Wait), q.After.Position)
	}
	return a.ReadModels.Revocations(c.Ctx, q.Filter)
}

func (a *API) countRevocations(c *web.Call, q filter) (wire.Page[wire.RevocationCount], error) {
	return onePage(a.ReadModels.CountRevocations(c.Ctx, q.Filter, q.given.Step))
}

func (a *API) listAdminActions(c *web.Call, q filter) (wire.Page[*wire.AdminAction], error) {
	return a.ReadModels.AdminActions(c.Ctx, q.Filter)
}
