package acceptance

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	. "pin.internal/identity/test/apitest"
)

const adminPath = "/api/admin/v1"

// staffMove is how an agent calls a route.
type staffMove struct {
	// action is what to ask for instead, if the route is a change that takes two people.
	action string
	// fields are those of the body, or of the query of a GET. agentsValues has their values.
	fields string
}

var staffMoves = func() map[route]staffMove {
	all := map[route]staffMove{}
	for r, move := range map[string]staffMove{
		"POST /users/{userId}/phone":          {"move", "reason phoneNumber"},
		"POST /users/{userId}/security/reset": {"reset undo", "reason undoSince"},
		"POST /users/{userId}/probation/end":  {"endProbation", "reason sessionId"},
		"POST /users/{userId}/unblock":        {"unblock", "reason"},
		"POST /users/{userId}/reopen":         {"reopen", "reason"},
		"DELETE /users/{userId}":              {"erase", "reason"},

		"POST /users/{userId}/sessions/revoke": {fields: "reason"}, "POST /users/{userId}/block": {fields: "reason"},
		"POST /users/{userId}/unlock": {fields: "reason"}, "PUT /users/{userId}/claims": {fields: "reason"},
		"POST /users/{userId}/hold": {fields: "reason"}, "POST /users/{userId}/hold/release": {fields: "reason"},
		"POST /users/{userId}/caller/verify": {fields: "reason"}, "GET /users/{userId}/caller": {},
		"POST /users": {fields: "phoneNumber"}, "POST /users/import": {}, "POST /users/search": {fields: "phoneNumber"},
		"GET /users": {}, "GET /users/export": {}, "GET /users/export/secrets": {},
		"GET /users/{userId}": {}, "GET /users/{userId}/sessions": {}, "GET /users/{userId}/export": {},

		"POST /staff/links": {}, "GET /staff/me": {}, "GET /staff/sessions": {}, "DELETE /staff/sessions/{sessionId}": {fields: "reason"},
		"POST /staff/search":     {fields: "name"},
		"POST /requests/preview": {}, "POST /requests": {}, "GET /requests": {}, "GET /requests/{requestId}": {},
		"POST /requests/{requestId}/approve": {}, "POST /requests/{requestId}/decline": {fields: "reason"},

		"GET /denials": {}, "POST /denials/preview": {fields: "deviceId"}, "POST /denials": {fields: "reason deviceId"},
		"DELETE /denials/{denialId}": {fields: "reason"}, "GET /findings": {fields: "userId"}, "GET /findings/{findingId}": {},
		"GET /findings/{findingId}/accounts": {}, "POST /findings/{findingId}/close": {},

		"GET /ledger/revocations": {fields: "userId"}, "GET /ledger/revocations/counts": {},
		"GET /ledger/admin-actions": {fields: "userId"},
		"POST /ledger/search":       {fields: "deviceId"}, "GET /ledger/failed-sign-ins": {}, "GET /ledger/failed-sign-ins/counts": {},
		"GET /ledger/ids": {}, "GET /ledger/rankings": {}, "GET /ledger/verify": {fields: "userId"}, "POST /ledger/verify-tips": {},
		"GET /ledger/export": {fields: "userId"}, "GET /ledger/users/{userId}/timeline": {}, "GET /ledger/users/{userId}/state": {},
		"GET /ledger/users/{userId}/case": {}, "GET /ledger/users/{userId}/report": {},
	} {
		all[route(strings.Replace(r, " ", " "+adminPath, 1))] = move
	}
	return all
}()

func (h *heist) agentsValues() map[string]string {
	session := h.owner.phone.SessionID
	if len(h.intruder.holdings) > 0 {
		session = pick(h, h.intruder.holdings...).SessionID
	}
	return map[string]string{
		"reason": "The customer asked", "phoneNumber": NewPhone(), "undoSince": h.w.now().Add(-time.Hour).Format(time.RFC3339),
		"sessionId": cmp.Or(session, uuid.NewString()), "userId": h.owner.phone.UserID, "deviceId": "nobody's", "name": "support",
	}
}

func (h *heist) wish(action string, values map[string]string) Wish {
	w := Wish{Action: action, Accounts: []Target{{UserID: values["userId"]}}, Reason: values["reason"]}
	switch action {
	case "move":
		w.PhoneNumber = values["phoneNumber"]
	case "undo":
		w.Accounts[0].UndoSince = values["undoSince"]
	case "endProbation":
		w.Accounts[0].SessionID = values["sessionId"]
	}
	return w
}

// agentHelpsHim is one dishonest member of staff, who may even hold every role. Alone they open no account, and each try is on record.
func (h *heist) agentHelpsHim() {
	way, role := "role", pick(h, "support", "investigator", "counsel", "supervisor", "every role")
	pass := role
	if role == "every role" {
		way, pass = "ticket", h.w.ticket(Header{Name: "X-Admin-User-Id", Value: uuid.NewString()})
	}
	agent, routes, values := h.on().Enter(way, pass), routesOf(staffMoves), h.agentsValues()
	if h.oneIn(2) {
		routes = slices.DeleteFunc(routes, func(r route) bool { return staffMoves[r].action == "" })
	}
	r := pick(h, routes...)
	before, acts := h.account(), h.actsOf(agent)
	answer := h.agentCalls(agent, r, values)
	h.tell("an agent with", role, "calls", r, answer.Outcome())
	if actions := strings.Fields(staffMoves[r].action); len(actions) > 0 {
		h.must(answer.Outcome() == "IDENTITY_APPROVAL_REQUIRED", "no role makes such a change alone", answer)
		action := pick(h, actions...)
		if h.oneIn(2) {
			h.agentCalls(agent, "POST "+adminPath+"/users/{userId}/caller/verify", values)
		}
		if asked := agent.Call("POST", "/requests", h.wish(action, values).String()); asked.Status == 200 {
			if action == "undo" {
				h.adminEndedSessions(h.blocked)
				before = h.account()
			}
			path := "/requests/" + As[struct{ ID string }](asked).ID
			h.must(agent.Request(path).Caller.Verified == nil, "no agent verifies a caller without her")
			h.must(agent.TryApprove(path).Status == 403 && agent.Request(path).Status == "Waiting", "nobody approves their own request")
		}
	}
	if blocks := strings.HasSuffix(string(r), "/block"); answer.Status == 200 && (blocks || strings.HasSuffix(string(r), "/revoke")) {
		h.adminEndedSessions(h.blocked || blocks)
	} else {
		h.must(h.account() == before, "an agent alone changes nothing", r)
	}
	showsNoCustomer := strings.HasSuffix(string(r), "/staff/me")
	h.must(answer.Status != 200 && answer.Status != 403 || showsNoCustomer || h.actsOf(agent) > acts, "an agent does not act unseen", r)

	method, path := h.at(pick(h, append(slices.Clone(machineRoutes), "GET "+MePath, "GET "+forwardAuthPath, "POST "+SignOutPath)...), "")
	h.must(agent.Do(method, path, "", Bearer(agent.Token)).Status == 401, "a staff session opens only the staff's routes", path)
}

func (h *heist) agentCalls(agent Staff, r route, values map[string]string) *Response {
	var fields []string
	for field := range strings.FieldsSeq(staffMoves[r].fields) {
		fields = append(fields, field, values[field])
	}
	method, path := h.at(r, values["sessionId"])
	switch path = strings.TrimPrefix(path, adminPath); {
	case method == "GET":
		return agent.Call(method, path+"?"+Form(fields...).Encode(), "", because(values["reason"]))
	case path == "/requests" || path == "/requests/preview":
		return agent.Call(method, path, h.wish("reset", values).String())
	}
	return agent.Call(method, path, Object(fields...))
}

// actsOf counts what the audit holds of an agent at this moment.
func (h *heist) actsOf(agent Staff) int {
	who := As[struct{ Person struct{ ID string } }](agent.Call("GET", "/staff/me", "").Want(200)).Person.ID
	return len(List[struct{}](h.w.Client, "/ledger/admin-actions?actorId="+who+"&from="+h.w.now().Format(time.RFC3339)))
}
