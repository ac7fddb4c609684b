// Package admin serves /api/admin/v1, where the admin system and staff change accounts and read the ledger.
package admin

import (
	"net/http"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/commands/requests"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

// API is what the admin routes call.
type API struct {
	*web.Server
	Changes    *admin.Changes
	Imports    admin.Imports
	Directory  admin.Directory
	Defences   admin.Defences
	Audit      admin.Audit
	ReadModels *projections.ReadModels
	Ledger     *ledger.Ledger
	Staff      staff.Sessions
	Requests   requests.Requests
	// HasProvider says that staff sign in with the company's, so that no link lets anyone in.
	HasProvider bool
	// WriteExport answers as /me/export does.
	WriteExport func(http.ResponseWriter, *http.Request, *user.User, token.Bearer) error
}

type handler func(http.ResponseWriter, *http.Request, commands.Admin) error

// access says who may call a route: clients with a scope, and staff with a power. Either may be empty.
type access struct {
	scope clients.Scope
	power staff.Power
}

// signedIn is a power that every member of staff has, so the handler decides. twoPeople is one that none has: they ask instead.
const signedIn, twoPeople staff.Power = "signed-in", "two-people"

// Routes returns the admin routes.
func (a *API) Routes() []web.Route {
	var (
		system    = access{scope: clients.Admin}
		approved  = access{clients.Admin, twoPeople}
		helping   = access{clients.Admin, staff.Help}
		contain   = access{clients.Admin, staff.Contain}
		holding   = access{clients.LedgerHold, staff.Hold}
		looking   = access{clients.LedgerRead, staff.Look}
		searching = access{clients.LedgerRead, staff.Search}
		anyStaff  = access{power: signedIn}
	)
	return []web.Route{
		a.route(helping, http.MethodPost, "/users/{userId}/sessions/revoke", a.revokeSessions),
		a.route(access{clients.Admin, staff.Look}, http.MethodGet, "/users/{userId}/sessions", a.listSessions),
		a.route(system, http.MethodPost, "/users", a.inviteUser),
		a.route(searching, http.MethodGet, "/users", a.listUsers),
		a.route(system, http.MethodPost, "/users/import", a.importUsers),
		a.route(access{scope: clients.UsersExport}, http.MethodGet, "/users/export", a.exportUsers(false)),
		a.route(access{scope: clients.UserSecrets}, http.MethodGet, "/users/export/secrets", a.exportUsers(true)),
		a.route(looking, http.MethodPost, "/users/search", a.searchUsers),
		a.route(looking, http.MethodGet, "/users/{userId}", a.readUser),
		a.route(helping, http.MethodGet, "/users/{userId}/export", a.exportAccount),
		a.route(approved, http.MethodDelete, "/users/{userId}", a.deleteUser),
		a.route(helping, http.MethodPost, "/users/{userId}/block", changeAccount(a.Changes.Block)),
		a.route(approved, http.MethodPost, "/users/{userId}/unblock", changeAccount(a.Changes.Unblock)),
		a.route(approved, http.MethodPost, "/users/{userId}/reopen", changeAccount(a.Changes.Reopen)),
		a.route(approved, http.MethodPost, "/users/{userId}/probation/end", a.endProbation),
		a.route(approved, http.MethodPost, "/users/{userId}/security/reset", a.resetSecurity),
		a.route(helping, http.MethodPost, "/users/{userId}/unlock", changeAccount(a.Changes.Unlock)),
		a.route(approved, http.MethodPost, "/users/{userId}/phone", a.movePhone),
		a.route(system, http.MethodPut, "/users/{userId}/claims", a.setClaims),
		a.route(holding, http.MethodPost, "/users/{userId}/hold", changeAccount(a.hold)),
		a.route(holding, http.MethodPost, "/users/{userId}/hold/release", changeAccount(a.Changes.ReleaseHold)),

		a.route(access{scope: clients.LedgerRead}, http.MethodPost, "/staff/links", a.makeLink),
		a.route(anyStaff, http.MethodGet, "/staff/me", a.showOwnSession),
		a.route(access{clients.LedgerRead, staff.Audit}, http.MethodPost, "/staff/search", a.searchStaff),
		a.route(access{clients.Admin, staff.Supervise}, http.MethodGet, "/staff/sessions", a.listStaffSessions),
		a.route(access{clients.Admin, signedIn}, http.MethodDelete, "/staff/sessions/{sessionId}", a.endStaffSession),
		a.route(anyStaff, http.MethodPost, "/requests/preview", a.previewRequest),
		a.route(anyStaff, http.MethodPost, "/requests", a.ask),
		a.route(anyStaff, http.MethodGet, "/requests", a.listRequests),
		a.route(anyStaff, http.MethodGet, "/requests/{requestId}", a.readRequest),
		a.route(access{power: staff.Supervise}, http.MethodPost, "/requests/{requestId}/approve", a.approve),
		a.route(anyStaff, http.MethodPost, "/requests/{requestId}/decline", a.decline),

		a.route(searching, http.MethodGet, "/denials", a.listDenials),
		a.route(searching, http.MethodPost, "/denials/preview", a.previewDenial),
		a.route(contain, http.MethodPost, "/denials", a.addDenial),
		a.route(contain, http.MethodDelete, "/denials/{denialId}", a.removeDenial),
		a.route(access{clients.LedgerRead, signedIn}, http.MethodGet, "/findings", a.listFindings),
		a.route(access{clients.LedgerRead, signedIn}, http.MethodGet, "/findings/{findingId}", a.readFinding),
		a.route(searching, http.MethodGet, "/findings/{findingId}/accounts", a.listFindingAccounts),
		a.route(access{clients.Admin, signedIn}, http.MethodPost, "/findings/{findingId}/close", a.closeFinding),

		a.route(searching, http.MethodGet, "/ledger/revocations", a.listRevocations),
		a.route(searching, http.MethodGet, "/ledger/revocations/counts", a.countRevocations),
		a.route(access{clients.LedgerRead, staff.Audit}, http.MethodGet, "/ledger/admin-actions", a.listAdminActions),
		a.route(searching, http.MethodPost, "/ledger/search", a.searchLedger),
		a.route(searching, http.MethodGet, "/ledger/failed-sign-ins", a.listFailures),
		a.route(searching, http.MethodGet, "/ledger/failed-sign-ins/counts", a.countFailures),
		a.route(access{clients.LedgerRead, signedIn}, http.MethodGet, "/ledger/ids", a.findIDs),
		a.route(searching, http.MethodGet, "/ledger/rankings", a.listRankings),
		a.route(looking, http.MethodGet, "/ledger/users/{userId}/timeline", a.readTimeline),
		a.route(looking, http.MethodGet, "/ledger/users/{userId}/state", a.readState),
		a.route(looking, http.MethodGet, "/ledger/users/{userId}/case", a.readCase),
		a.route(searching, http.MethodGet, "/ledger/users/{userId}/report", a.writeReport),
		a.route(searching, http.MethodGet, "/ledger/verify", a.verifyLedger),
		a.route(searching, http.MethodPost, "/ledger/verify-tips", a.checkTips),
		a.route(searching, http.MethodGet, "/ledger/export", a.exportLedger),
	}
}

func (a *API) route(who access, method, path string, h handler) web.Route {
	return web.Route{Method: method, Path: "/api/admin/v1" + path, Urgent: true,
		Handler: func(w http.ResponseWriter, r *http.Request) error {
			var (
				by  commands.Admin
				err error
			)
			if staff.IsToken(web.BearerToken(r)) {
				by, err = a.admitStaff(r, who.power, method+" "+path)
			} else {
				by, err = a.admitClient(r, who.scope)
			}
			if err != nil {
				return err
			}
			return h(w, r, by)
		}}
}

// admitClient takes the client's word for who acts.
func (a *API) admitClient(r *http.Request, scope clients.Scope) (by commands.Admin, err error) {
	client, err := a.AuthorizeMachine(r, scope)
	if err != nil {
		return by, err
	}
	by.ClientID = client.ID
	f := web.FieldErrors{}
	f.RequiredGUID("X-Admin-User-Id", r.Header.Get("X-Admin-User-Id"), &by.ID)
	return by, f.Err()
}

// admitStaff puts on record what someone tried beyond their roles.
func (a *API) admitStaff(r *http.Request, power staff.Power, route string) (commands.Admin, error) {
	session, err := a.Staff.Find(r.Context(), web.BearerToken(r))
	by := commands.AtDesk(session)
	if err != nil || power == signedIn || session.Has(power) {
		return by, err
	}
	refusal, tried := fault.Forbidden, events.AdminAccessed{Operation: events.CallRoute, Parameters: events.Parameters{"route": route}}
	if tried.UserID = pathUser(web.FieldErrors{}, r); power == twoPeople {
		refusal = fault.ApprovalRequired
	}
	return by, a.Audit.Refuse(r.Context(), by, tried, refusal)
}
