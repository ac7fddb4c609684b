// Code generated from api/openapi.yaml by `go test ./api -update`. DO NOT EDIT.

package machines

import (
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
	"time"
)

var followRevokedSessionsRoute = web.Operation[feedInput]{Route: wire.FollowRevokedSessionsRoute, Read: func(c *web.Call) (in feedInput, err error) {
	c.ReadQuery("cursor", "wait", "limit")
	in.Cursor = c.Query["cursor"]
	in.Wait = time.Second * time.Duration(c.Invalid.Number("wait", c.Query["wait"], 0, 60, 0))
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 1000)
	return in, err
}}

type feedInput struct {
	Cursor string
	Wait   time.Duration
	Limit  int
}

var followSessionEventsRoute = web.Operation[feedInput]{Route: wire.FollowSessionEventsRoute, Read: func(c *web.Call) (in feedInput, err error) {
	c.ReadQuery("cursor", "wait", "limit")
	in.Cursor = c.Query["cursor"]
	in.Wait = time.Second * time.Duration(c.Invalid.Number("wait", c.Query["wait"], 0, 60, 0))
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 1000)
	return in, err
}}

var followAuditEventsRoute = web.Operation[feedInput]{Route: wire.FollowAuditEventsRoute, Read: func(c *web.Call) (in feedInput, err error) {
	c.ReadQuery("cursor", "wait", "limit")
	in.Cursor = c.Query["cursor"]
	in.Wait = time.Second * time.Duration(c.Invalid.Number("wait", c.Query["wait"], 0, 60, 0))
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 1000)
	return in, err
}}
