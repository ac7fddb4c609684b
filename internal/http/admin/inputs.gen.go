// Code generated from api/openapi.yaml by `go test ./api -update`. DO NOT EDIT.

package admin

import (
	"encoding/json"
	"github.com/gorilla/mux"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
	"time"
)

var revokeSessionsRoute = web.Operation[wire.Change]{Route: wire.RevokeSessionsRoute, Read: func(c *web.Call) (in wire.Change, err error) {
	var body struct {
		SessionID      *string          `json:"sessionId"`
		Reason         string           `json:"reason"`
		FollowRotation web.OptionalBool `json:"followRotation"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	if body.SessionID != nil {
		text := *body.SessionID
		var value id.Session
		c.Invalid.GUID("sessionId", text, &value)
		c.Invalid.Check(text != "", "sessionId", web.Empty)
		in.SessionID = &value
	}
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	in.FollowRotation = bool(body.FollowRotation)
	return in, err
}}

var routesOfChange = map[wire.Route]web.Operation[wire.Change]{
	wire.RevokeSessionsRoute: revokeSessionsRoute,
	wire.InviteUserRoute:     inviteUserRoute,
	wire.DeleteUserRoute:     deleteUserRoute,
	wire.BlockUserRoute:      blockUserRoute,
	wire.UnblockUserRoute:    unblockUserRoute,
	wire.ReopenUserRoute:     reopenUserRoute,
	wire.EndProbationRoute:   endProbationRoute,
	wire.VerifyCallerRoute:   verifyCallerRoute,
	wire.UnlockUserRoute:     unlockUserRoute,
	wire.ChangePhoneRoute:    changePhoneRoute,
	wire.SetClaimsRoute:      setClaimsRoute,
	wire.ResetSecurityRoute:  resetSecurityRoute,
	wire.HoldUserRoute:       holdUserRoute,
	wire.ReleaseHoldRoute:    releaseHoldRoute,
}

var listUserSessionsRoute = web.Operation[listUserSessionsInput]{Route: wire.ListUserSessionsRoute, Read: func(c *web.Call) (in listUserSessionsInput, err error) {
	c.ReadQueryStrictly("status", "limit", "cursor")
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	in.Status = web.OneOf(c.Invalid, "status", c.Query["status"], []wire.SessionStatus{"Active", "Rotated", "Revoked", "Expired"})
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 100)
	in.Cursor = c.Query["cursor"]
	return in, err
}}

type listUserSessionsInput struct {
	UserID id.User
	Status wire.SessionStatus
	Limit  int
	Cursor string
}

var inviteUserRoute = web.Operation[wire.Change]{Route: wire.InviteUserRoute, Read: func(c *web.Call) (in wire.Change, err error) {
	var body struct {
		PhoneNumber string `json:"phoneNumber"`
		Reason      string `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	in.PhoneNumber = c.Invalid.Phone(body.PhoneNumber, c.Country)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

var listUsersRoute = web.Operation[userListInput]{Route: wire.ListUsersRoute, Read: func(c *web.Call) (in userListInput, err error) {
	c.ReadQueryStrictly("status", "from", "to", "limit", "cursor")
	in.Status = web.OneOf(c.Invalid, "status", c.Query["status"], []events.Status{"Invited", "Active", "Blocked", "Archived"})
	in.From = c.Invalid.Time("from", c.Query["from"])
	in.To = c.Invalid.Time("to", c.Query["to"])
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 100)
	in.Cursor = c.Query["cursor"]
	return in, err
}}

type userListInput struct {
	Status events.Status
	From   time.Time
	To     time.Time
	Limit  int
	Cursor string
}

var importUsersRoute = web.Operation[importUsersInput]{Route: wire.ImportUsersRoute, Read: func(c *web.Call) (in importUsersInput, err error) {
	var body struct {
		Source  string            `json:"source"`
		Publish bool              `json:"publish"`
		DryRun  bool              `json:"dryRun"`
		Users   []json.RawMessage `json:"users"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.Require("source", body.Source)
	in.Source = web.OneOf(c.Invalid, "source", body.Source, []events.Source{"keycloak", "supabase", "jsonl"})
	in.Publish = body.Publish
	in.DryRun = body.DryRun
	in.Users = body.Users
	return in, err
}}

type importUsersInput struct {
	Source  events.Source
	Publish bool
	DryRun  bool
	Users   []json.RawMessage
}

var exportUsersRoute = web.Operation[userListInput]{Route: wire.ExportUsersRoute, Read: func(c *web.Call) (in userListInput, err error) {
	c.ReadQueryStrictly("status", "from", "to", "limit", "cursor")
	in.Status = web.OneOf(c.Invalid, "status", c.Query["status"], []events.Status{"Invited", "Active", "Blocked", "Archived"})
	in.From = c.Invalid.Time("from", c.Query["from"])
	in.To = c.Invalid.Time("to", c.Query["to"])
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 100)
	in.Cursor = c.Query["cursor"]
	return in, err
}}

var exportUsersWithSecretsRoute = web.Operation[userListInput]{Route: wire.ExportUsersWithSecretsRoute, Read: func(c *web.Call) (in userListInput, err error) {
	c.ReadQueryStrictly("status", "from", "to", "limit", "cursor")
	in.Status = web.OneOf(c.Invalid, "status", c.Query["status"], []events.Status{"Invited", "Active", "Blocked", "Archived"})
	in.From = c.Invalid.Time("from", c.Query["from"])
	in.To = c.Invalid.Time("to", c.Query["to"])
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 100)
	in.Cursor = c.Query["cursor"]
	return in, err
}}

var searchUsersRoute = web.Operation[searchUsersInput]{Route: wire.SearchUsersRoute, Read: func(c *web.Call) (in searchUsersInput, err error) {
	var body struct {
		PhoneNumber string `json:"phoneNumber"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	in.PhoneNumber = c.Invalid.Phone(body.PhoneNumber, c.Country)
	return in, err
}}

type searchUsersInput struct {
	PhoneNumber phone.Number
}

var readUserRoute = web.Operation[readUserInput]{Route: wire.ReadUserRoute, Read: func(c *web.Call) (in readUserInput, err error) {
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	return in, err
}}

type readUserInput struct {
	UserID id.User
}

var deleteUserRoute = web.Operation[wire.Change]{Route: wire.DeleteUserRoute, Read: func(c *web.Call) (in wire.Change, err error) {
	var body struct {
		Reason string `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly("mode")
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	if text, given := c.Query["mode"]; given {
		var value string
		value = web.OneOf(c.Invalid, "mode", text, []string{"archive", "erase"})
		c.Invalid.Check(text != "", "mode", web.Empty)
		in.Mode = &value
	}
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

var blockUserRoute = web.Operation[wire.Change]{Route: wire.BlockUserRoute, Read: func(c *web.Call) (in wire.Change, err error) {
	var body struct {
		Reason string `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

var unblockUserRoute = web.Operation[wire.Change]{Route: wire.UnblockUserRoute, Read: func(c *web.Call) (in wire.Change, err error) {
	var body struct {
		Reason string `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

var reopenUserRoute = web.Operation[wire.Change]{Route: wire.ReopenUserRoute, Read: func(c *web.Call) (in wire.Change, err error) {
	var body struct {
		Reason string `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

var endProbationRoute = web.Operation[wire.Change]{Route: wire.EndProbationRoute, Read: func(c *web.Call) (in wire.Change, err error) {
	var body struct {
		SessionID *string `json:"sessionId"`
		Reason    string  `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	c.Invalid.Check(body.SessionID != nil, "sessionId", web.Required)
	if body.SessionID != nil {
		text := *body.SessionID
		var value id.Session
		c.Invalid.RequiredGUID("sessionId", text, &value)
		c.Invalid.Check(text != "", "sessionId", web.Empty)
		in.SessionID = &value
	}
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

var verifyCallerRoute = web.Operation[wire.Change]{Route: wire.VerifyCallerRoute, Read: func(c *web.Call) (in wire.Change, err error) {
	var body struct {
		Reason string `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

var readCallerRoute = web.Operation[readCallerInput]{Route: wire.ReadCallerRoute, Read: func(c *web.Call) (in readCallerInput, err error) {
	c.ReadQueryStrictly("while", "wait")
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	in.While = web.OneOf(c.Invalid, "while", c.Query["while"], []wire.CallerStatus{"Waiting", "Verified"})
	in.Wait = time.Second * time.Duration(c.Invalid.Number("wait", c.Query["wait"], 0, 60, 0))
	return in, err
}}

type readCallerInput struct {
	UserID id.User
	While  wire.CallerStatus
	Wait   time.Duration
}

var unlockUserRoute = web.Operation[wire.Change]{Route: wire.UnlockUserRoute, Read: func(c *web.Call) (in wire.Change, err error) {
	var body struct {
		Reason string `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

var changePhoneRoute = web.Operation[wire.Change]{Route: wire.ChangePhoneRoute, Read: func(c *web.Call) (in wire.Change, err error) {
	var body struct {
		PhoneNumber string `json:"phoneNumber"`
		Reason      string `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	in.PhoneNumber = c.Invalid.Phone(body.PhoneNumber, c.Country)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

var setClaimsRoute = web.Operation[wire.Change]{Route: wire.SetClaimsRoute, Read: func(c *web.Call) (in wire.Change, err error) {
	var body struct {
		Claims json.RawMessage `json:"claims"`
		Reason string          `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	in.Claims = c.Invalid.Claims(body.Claims)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

var resetSecurityRoute = web.Operation[wire.Change]{Route: wire.ResetSecurityRoute, Read: func(c *web.Call) (in wire.Change, err error) {
	var body struct {
		Reason    string  `json:"reason"`
		UndoSince *string `json:"undoSince"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	if body.UndoSince != nil {
		text := *body.UndoSince
		var value time.Time
		value = c.Invalid.Time("undoSince", text)
		c.Invalid.Check(text != "", "undoSince", web.Empty)
		in.UndoSince = &value
	}
	return in, err
}}

var holdUserRoute = web.Operation[wire.Change]{Route: wire.HoldUserRoute, Read: func(c *web.Call) (in wire.Change, err error) {
	var body struct {
		Reason string `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

var releaseHoldRoute = web.Operation[wire.Change]{Route: wire.ReleaseHoldRoute, Read: func(c *web.Call) (in wire.Change, err error) {
	var body struct {
		Reason string `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

var listRevocationsRoute = web.Operation[filterInput]{Route: wire.ListRevocationsRoute, Read: func(c *web.Call) (in filterInput, err error) {
	c.ReadQueryStrictly("userId", "sessionId", "reason", "actorId", "from", "to", "order", "limit", "cursor", "wait")
	c.Invalid.OptionalGUID("userId", c.Query["userId"], &in.UserID)
	c.Invalid.OptionalGUID("sessionId", c.Query["sessionId"], &in.SessionID)
	in.Reason = web.OneOf(c.Invalid, "reason", c.Query["reason"], []events.Reason{"UserLogout", "UserRevokedAll", "AdminBlock", "TokenReuse", "CredentialsChanged", "SecurityReset", "UserDeleted", "SessionLimit", "Disowned", "RulesTightened"})
	c.Invalid.OptionalGUID("actorId", c.Query["actorId"], &in.ActorID)
	in.From = c.Invalid.Time("from", c.Query["from"])
	in.To = c.Invalid.Time("to", c.Query["to"])
	in.Order = web.OneOf(c.Invalid, "order", c.Query["order"], []wire.Order{"oldest", "newest", "log"})
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 100)
	in.Cursor = c.Query["cursor"]
	in.Wait = time.Second * time.Duration(c.Invalid.Number("wait", c.Query["wait"], 0, 60, 0))
	return in, err
}}

type filterInput struct {
	UserID    id.User
	SessionID id.Session
	Reason    events.Reason
	ActorID   id.User
	From      time.Time
	To        time.Time
	Order     wire.Order
	Limit     int
	Cursor    string
	Wait      time.Duration
	Step      time.Duration
	Kind      projections.ActionKind
	Status    wire.FindingStatus
	Rule      events.Rule
	By        string
}

var countRevocationsRoute = web.Operation[filterInput]{Route: wire.CountRevocationsRoute, Read: func(c *web.Call) (in filterInput, err error) {
	c.ReadQueryStrictly("userId", "sessionId", "reason", "actorId", "from", "to", "step")
	c.Invalid.OptionalGUID("userId", c.Query["userId"], &in.UserID)
	c.Invalid.OptionalGUID("sessionId", c.Query["sessionId"], &in.SessionID)
	in.Reason = web.OneOf(c.Invalid, "reason", c.Query["reason"], []events.Reason{"UserLogout", "UserRevokedAll", "AdminBlock", "TokenReuse", "CredentialsChanged", "SecurityReset", "UserDeleted", "SessionLimit", "Disowned", "RulesTightened"})
	c.Invalid.OptionalGUID("actorId", c.Query["actorId"], &in.ActorID)
	c.Invalid.Require("from", c.Query["from"])
	in.From = c.Invalid.Time("from", c.Query["from"])
	c.Invalid.Require("to", c.Query["to"])
	in.To = c.Invalid.Time("to", c.Query["to"])
	in.Step = time.Second * time.Duration(c.Invalid.Number("step", c.Query["step"], 1, 31622400, 3600))
	return in, err
}}

var listAdminActionsRoute = web.Operation[filterInput]{Route: wire.ListAdminActionsRoute, Read: func(c *web.Call) (in filterInput, err error) {
	c.ReadQueryStrictly("userId", "actorId", "kind", "from", "to", "order", "limit", "cursor")
	c.Invalid.OptionalGUID("userId", c.Query["userId"], &in.UserID)
	c.Invalid.OptionalGUID("actorId", c.Query["actorId"], &in.ActorID)
	in.Kind = web.OneOf(c.Invalid, "kind", c.Query["kind"], []projections.ActionKind{"change", "read", "refusal"})
	in.From = c.Invalid.Time("from", c.Query["from"])
	in.To = c.Invalid.Time("to", c.Query["to"])
	in.Order = web.OneOf(c.Invalid, "order", c.Query["order"], []wire.Order{"oldest", "newest", "log"})
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 100)
	in.Cursor = c.Query["cursor"]
	return in, err
}}

var searchLedgerRoute = web.Operation[wire.Search]{Route: wire.SearchLedgerRoute, Read: func(c *web.Call) (in wire.Search, err error) {
	var body struct {
		IPAddress string `json:"ipAddress"`
		DeviceID  string `json:"deviceId"`
		Email     string `json:"email"`
		From      string `json:"from"`
		To        string `json:"to"`
		Limit     *int   `json:"limit"`
		Cursor    string `json:"cursor"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	in.IPAddress = body.IPAddress
	c.Invalid.MaxLength("deviceId", body.DeviceID, 128)
	in.DeviceID = body.DeviceID
	in.Email = c.Invalid.Line("email", body.Email, 254)
	in.From = c.Invalid.Time("from", body.From)
	in.To = c.Invalid.Time("to", body.To)
	in.Limit = c.Invalid.Number("limit", web.Digits(body.Limit), 1, 1000, 100)
	in.Cursor = body.Cursor
	return in, err
}}

var listDenialsRoute = web.Operation[denialInput]{Route: wire.ListDenialsRoute, Read: func(c *web.Call) (in denialInput, err error) {
	c.ReadQueryStrictly("ipAddress", "deviceId", "limit", "cursor")
	in.IPAddress = c.Query["ipAddress"]
	in.DeviceID = c.Query["deviceId"]
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 1000)
	in.Cursor = c.Query["cursor"]
	return in, err
}}

type denialInput struct {
	IPAddress      string
	DeviceID       string
	Limit          int
	Cursor         string
	IdempotencyKey id.IdempotencyKey
	Seconds        time.Duration
	Reason         string
	DenialID       id.Denial
}

var addDenialRoute = web.Operation[denialInput]{Route: wire.AddDenialRoute, Read: func(c *web.Call) (in denialInput, err error) {
	var body struct {
		IPAddress string `json:"ipAddress"`
		DeviceID  string `json:"deviceId"`
		Seconds   *int   `json:"seconds"`
		Reason    string `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	in.IPAddress = body.IPAddress
	in.DeviceID = body.DeviceID
	c.Invalid.Require("seconds", web.Digits(body.Seconds))
	in.Seconds = time.Second * time.Duration(c.Invalid.Number("seconds", web.Digits(body.Seconds), 60, 31622400, 0))
	c.Invalid.Require("reason", body.Reason)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

var previewDenialRoute = web.Operation[denialInput]{Route: wire.PreviewDenialRoute, Read: func(c *web.Call) (in denialInput, err error) {
	var body struct {
		IPAddress string `json:"ipAddress"`
		DeviceID  string `json:"deviceId"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	in.IPAddress = body.IPAddress
	in.DeviceID = body.DeviceID
	return in, err
}}

var removeDenialRoute = web.Operation[denialInput]{Route: wire.RemoveDenialRoute, Read: func(c *web.Call) (in denialInput, err error) {
	var body struct {
		Reason string `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("denialId", mux.Vars(c.R)["denialId"], &in.DenialID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

var listFindingsRoute = web.Operation[filterInput]{Route: wire.ListFindingsRoute, Read: func(c *web.Call) (in filterInput, err error) {
	c.ReadQueryStrictly("status", "rule", "userId", "from", "to", "order", "limit", "cursor")
	in.Status = web.OneOf(c.Invalid, "status", c.Query["status"], []wire.FindingStatus{"Open", "Closed"})
	in.Rule = web.OneOf(c.Invalid, "rule", c.Query["rule"], []events.Rule{"Guessing", "NewDevices", "ChangeOnProbation", "ReusedTokens", "CopiedTokens", "DisownedDevice", "CodeRequests", "UnaskedApproval", "StaffReading", "StaffBlocking"})
	c.Invalid.OptionalGUID("userId", c.Query["userId"], &in.UserID)
	in.From = c.Invalid.Time("from", c.Query["from"])
	in.To = c.Invalid.Time("to", c.Query["to"])
	in.Order = web.OneOf(c.Invalid, "order", c.Query["order"], []wire.Order{"oldest", "newest", "log"})
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 100)
	in.Cursor = c.Query["cursor"]
	return in, err
}}

var readFindingRoute = web.Operation[readFindingInput]{Route: wire.ReadFindingRoute, Read: func(c *web.Call) (in readFindingInput, err error) {
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("findingId", mux.Vars(c.R)["findingId"], &in.FindingID)
	return in, err
}}

type readFindingInput struct {
	FindingID id.Finding
}

var listFindingAccountsRoute = web.Operation[listFindingAccountsInput]{Route: wire.ListFindingAccountsRoute, Read: func(c *web.Call) (in listFindingAccountsInput, err error) {
	c.ReadQueryStrictly("limit", "cursor")
	c.Invalid.RequiredGUID("findingId", mux.Vars(c.R)["findingId"], &in.FindingID)
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 100)
	in.Cursor = c.Query["cursor"]
	return in, err
}}

type listFindingAccountsInput struct {
	FindingID id.Finding
	Limit     int
	Cursor    string
}

var closeFindingRoute = web.Operation[closeFindingInput]{Route: wire.CloseFindingRoute, Read: func(c *web.Call) (in closeFindingInput, err error) {
	var body struct {
		Note string `json:"note"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("findingId", mux.Vars(c.R)["findingId"], &in.FindingID)
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	c.Invalid.Require("note", body.Note)
	c.Invalid.MaxLength("note", body.Note, 512)
	in.Note = body.Note
	return in, err
}}

type closeFindingInput struct {
	FindingID      id.Finding
	IdempotencyKey id.IdempotencyKey
	Note           string
}

var findIdsRoute = web.Operation[findIdsInput]{Route: wire.FindIDsRoute, Read: func(c *web.Call) (in findIdsInput, err error) {
	c.ReadQueryStrictly("prefix")
	c.Invalid.Require("prefix", c.Query["prefix"])
	in.Prefix = c.Query["prefix"]
	return in, err
}}

type findIdsInput struct {
	Prefix string
}

var listRankingsRoute = web.Operation[filterInput]{Route: wire.ListRankingsRoute, Read: func(c *web.Call) (in filterInput, err error) {
	c.ReadQueryStrictly("by", "from", "to", "limit")
	in.By = web.OneOf(c.Invalid, "by", c.Query["by"], []string{"ipAddress", "network", "deviceId"})
	in.From = c.Invalid.Time("from", c.Query["from"])
	in.To = c.Invalid.Time("to", c.Query["to"])
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 100)
	return in, err
}}

var listFailedSignInsRoute = web.Operation[filterInput]{Route: wire.ListFailedSignInsRoute, Read: func(c *web.Call) (in filterInput, err error) {
	c.ReadQueryStrictly("userId", "from", "to", "order", "limit", "cursor")
	c.Invalid.OptionalGUID("userId", c.Query["userId"], &in.UserID)
	in.From = c.Invalid.Time("from", c.Query["from"])
	in.To = c.Invalid.Time("to", c.Query["to"])
	in.Order = web.OneOf(c.Invalid, "order", c.Query["order"], []wire.Order{"oldest", "newest", "log"})
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 100)
	in.Cursor = c.Query["cursor"]
	return in, err
}}

var countFailedSignInsRoute = web.Operation[filterInput]{Route: wire.CountFailedSignInsRoute, Read: func(c *web.Call) (in filterInput, err error) {
	c.ReadQueryStrictly("userId", "from", "to", "step")
	c.Invalid.OptionalGUID("userId", c.Query["userId"], &in.UserID)
	c.Invalid.Require("from", c.Query["from"])
	in.From = c.Invalid.Time("from", c.Query["from"])
	c.Invalid.Require("to", c.Query["to"])
	in.To = c.Invalid.Time("to", c.Query["to"])
	in.Step = time.Second * time.Duration(c.Invalid.Number("step", c.Query["step"], 1, 31622400, 3600))
	return in, err
}}

var readTimelineRoute = web.Operation[readTimelineInput]{Route: wire.ReadTimelineRoute, Read: func(c *web.Call) (in readTimelineInput, err error) {
	c.ReadQueryStrictly("from", "to", "limit", "cursor")
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	in.From = c.Invalid.Time("from", c.Query["from"])
	in.To = c.Invalid.Time("to", c.Query["to"])
	in.Limit = c.Invalid.Number("limit", c.Query["limit"], 1, 1000, 100)
	in.Cursor = c.Query["cursor"]
	return in, err
}}

type readTimelineInput struct {
	UserID id.User
	From   time.Time
	To     time.Time
	Limit  int
	Cursor string
}

var readStateRoute = web.Operation[readStateInput]{Route: wire.ReadStateRoute, Read: func(c *web.Call) (in readStateInput, err error) {
	c.ReadQueryStrictly("at")
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	in.At = c.Invalid.Time("at", c.Query["at"])
	return in, err
}}

type readStateInput struct {
	UserID id.User
	At     time.Time
}

var verifyLedgerRoute = web.Operation[fileInput]{Route: wire.VerifyLedgerRoute, Read: func(c *web.Call) (in fileInput, err error) {
	c.ReadQueryStrictly("userId")
	c.Invalid.OptionalGUID("userId", c.Query["userId"], &in.UserID)
	return in, err
}}

type fileInput struct {
	UserID       id.User
	XAdminReason string
}

var exportLedgerRoute = web.Operation[fileInput]{Route: wire.ExportLedgerRoute, Read: func(c *web.Call) (in fileInput, err error) {
	c.ReadQueryStrictly("userId")
	c.Invalid.OptionalGUID("userId", c.Query["userId"], &in.UserID)
	in.XAdminReason = c.R.Header.Get("X-Admin-Reason")
	return in, err
}}

var verifyTipsRoute = web.Operation[verifyTipsInput]{Route: wire.VerifyTipsRoute, Read: func(c *web.Call) (in verifyTipsInput, err error) {
	var body struct {
		Tips []events.Tip `json:"tips"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	in.Tips = body.Tips
	return in, err
}}

type verifyTipsInput struct {
	Tips []events.Tip
}

var exportAccountForOwnerRoute = web.Operation[fileInput]{Route: wire.ExportAccountForOwnerRoute, Read: func(c *web.Call) (in fileInput, err error) {
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	in.XAdminReason = c.R.Header.Get("X-Admin-Reason")
	return in, err
}}

var readCaseRoute = web.Operation[filterInput]{Route: wire.ReadCaseRoute, Read: func(c *web.Call) (in filterInput, err error) {
	c.ReadQueryStrictly("from", "to")
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	in.From = c.Invalid.Time("from", c.Query["from"])
	in.To = c.Invalid.Time("to", c.Query["to"])
	return in, err
}}

var writeReportRoute = web.Operation[fileInput]{Route: wire.WriteReportRoute, Read: func(c *web.Call) (in fileInput, err error) {
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("userId", mux.Vars(c.R)["userId"], &in.UserID)
	in.XAdminReason = c.R.Header.Get("X-Admin-Reason")
	return in, err
}}

var linkConsoleRoute = web.Operation[web.NoInput]{Route: wire.LinkConsoleRoute, Read: func(c *web.Call) (in web.NoInput, err error) {
	return in, err
}}

var readOwnStaffSessionRoute = web.Operation[web.NoInput]{Route: wire.ReadOwnStaffSessionRoute, Read: func(c *web.Call) (in web.NoInput, err error) {
	return in, err
}}

var searchStaffRoute = web.Operation[searchStaffInput]{Route: wire.SearchStaffRoute, Read: func(c *web.Call) (in searchStaffInput, err error) {
	var body struct {
		Name string `json:"name"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	in.Name = c.Invalid.Line("name", body.Name, 128)
	c.Invalid.Require("name", in.Name)
	return in, err
}}

type searchStaffInput struct {
	Name string
}

var listStaffSessionsRoute = web.Operation[web.NoInput]{Route: wire.ListStaffSessionsRoute, Read: func(c *web.Call) (in web.NoInput, err error) {
	return in, err
}}

var endStaffSessionRoute = web.Operation[endStaffSessionInput]{Route: wire.EndStaffSessionRoute, Read: func(c *web.Call) (in endStaffSessionInput, err error) {
	var body struct {
		Reason string `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.Invalid.RequiredGUID("sessionId", mux.Vars(c.R)["sessionId"], &in.SessionID)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}

type endStaffSessionInput struct {
	SessionID id.StaffSession
	Reason    string
}

var previewRequestRoute = web.Operation[wishInput]{Route: wire.PreviewRequestRoute, Read: func(c *web.Call) (in wishInput, err error) {
	var body struct {
		Action      string        `json:"action"`
		Also        []string      `json:"also"`
		Denial      *wire.Ban     `json:"denial"`
		PhoneNumber string        `json:"phoneNumber"`
		Reason      string        `json:"reason"`
		Accounts    []wire.Target `json:"accounts"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.Require("action", body.Action)
	in.Action = web.OneOf(c.Invalid, "action", body.Action, []wire.Action{"revoke", "block", "unblock", "unlock", "move", "reset", "undo", "reopen", "endProbation", "erase", "download", "deny"})
	in.Also = body.Also
	in.Denial = body.Denial
	in.PhoneNumber = body.PhoneNumber
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	in.Accounts = body.Accounts
	return in, err
}}

type wishInput struct {
	Action         wire.Action
	Also           []string
	Denial         *wire.Ban
	PhoneNumber    string
	Reason         string
	Accounts       []wire.Target
	IdempotencyKey id.IdempotencyKey
}

var askForChangeRoute = web.Operation[wishInput]{Route: wire.AskForChangeRoute, Read: func(c *web.Call) (in wishInput, err error) {
	var body struct {
		Action      string        `json:"action"`
		Also        []string      `json:"also"`
		Denial      *wire.Ban     `json:"denial"`
		PhoneNumber string        `json:"phoneNumber"`
		Reason      string        `json:"reason"`
		Accounts    []wire.Target `json:"accounts"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.ReadQueryStrictly()
	c.Invalid.RequiredGUID("Idempotency-Key", c.R.Header.Get("Idempotency-Key"), &in.IdempotencyKey)
	c.Invalid.Require("action", body.Action)
	in.Action = web.OneOf(c.Invalid, "action", body.Action, []wire.Action{"revoke", "block", "unblock", "unlock", "move", "reset", "undo", "reopen", "endProbation", "erase", "download", "deny"})
	in.Also = body.Also
	in.Denial = body.Denial
	in.PhoneNumber = body.PhoneNumber
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	in.Accounts = body.Accounts
	return in, err
}}

var listRequestsRoute = web.Operation[listRequestsInput]{Route: wire.ListRequestsRoute, Read: func(c *web.Call) (in listRequestsInput, err error) {
	c.ReadQueryStrictly("userId")
	c.Invalid.OptionalGUID("userId", c.Query["userId"], &in.UserID)
	return in, err
}}

type listRequestsInput struct {
	UserID id.User
}

var readRequestRoute = web.Operation[decisionInput]{Route: wire.ReadRequestRoute, Read: func(c *web.Call) (in decisionInput, err error) {
	c.Invalid.RequiredGUID("requestId", mux.Vars(c.R)["requestId"], &in.RequestID)
	return in, err
}}

type decisionInput struct {
	RequestID id.Request
	Seen      string
	Reason    string
}

var approveRequestRoute = web.Operation[decisionInput]{Route: wire.ApproveRequestRoute, Read: func(c *web.Call) (in decisionInput, err error) {
	var body struct {
		Seen string `json:"seen"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.Invalid.RequiredGUID("requestId", mux.Vars(c.R)["requestId"], &in.RequestID)
	c.Invalid.Require("seen", body.Seen)
	in.Seen = body.Seen
	return in, err
}}

var declineRequestRoute = web.Operation[decisionInput]{Route: wire.DeclineRequestRoute, Read: func(c *web.Call) (in decisionInput, err error) {
	var body struct {
		Reason string `json:"reason"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.Invalid.RequiredGUID("requestId", mux.Vars(c.R)["requestId"], &in.RequestID)
	c.Invalid.Require("reason", body.Reason)
	c.Invalid.MaxLength("reason", body.Reason, 512)
	in.Reason = body.Reason
	return in, err
}}
