// Code generated from api/openapi.yaml by `go test ./api -update`. DO NOT EDIT.

package machines

import (
	"encoding/json"
	"github.com/gorilla/mux"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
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

var spendApprovalRoute = web.Operation[spendApprovalInput]{Route: wire.SpendApprovalRoute, Read: func(c *web.Call) (in spendApprovalInput, err error) {
	var body struct {
		AuthorizationDetails json.RawMessage `json:"authorizationDetails"`
		UserID               *string         `json:"userId"`
	}
	err = web.DecodeStrictly(c.R, &body)
	in.ID = c.Invalid.ApprovalID(mux.Vars(c.R)["id"])
	c.Invalid.MaxLength("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), 255)
	in.IdempotencyKey = c.R.Header.Get("Idempotency-Key")
	in.AuthorizationDetails = body.AuthorizationDetails
	if body.UserID != nil {
		text := *body.UserID
		var value id.User
		c.Invalid.OptionalGUID("userId", text, &value)
		c.Invalid.Check(text != "", "userId", web.Empty)
		in.UserID = &value
	}
	return in, err
}}

type spendApprovalInput struct {
	ID                   id.Approval
	IdempotencyKey       string
	AuthorizationDetails json.RawMessage
	UserID               *id.User
}
