// Package admin serves /api/admin/v1, where the admin system and staff change accounts and read the ledger.
package admin

import (
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/commands/requests"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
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
	// ExportOf answers as /me/export does.
	ExportOf func(*web.Call, *user.User) (wire.Export, error)
}

// Routes returns the admin routes. The contract says which scope a client needs for each, and this table which power staff need.
func (a *API) Routes() []web.Route {
	users := func(op web.Operation[userListInput]) web.Operation[projections.UserQuery] {
		return web.Refined(op, userQueryOf)
	}
	return append(a.actionRoutes(),
		serve(a, web.Refined(inviteUserRoute, checkChange), noStaff, a.inviteUser),
		serve(a, web.Refined(importUsersRoute, batchOf), noStaff, a.importUsers),
		read(a, users(listUsersRoute), staff.Search, events.ListUsers, a.listUsers),
		read(a, users(exportUsersRoute), noStaff, events.ExportUsers, a.exportUsers(false)),
		read(a, users(exportUsersWithSecretsRoute), noStaff, events.ExportUsers, a.exportUsers(true)),
		read(a, searchUsersRoute, staff.Look, events.SearchUsers, a.searchUsers),
		read(a, readUserRoute, staff.Look, events.ReadUser, a.readUser),
		read(a, web.Refined(listUserSessionsRoute, sessionQueryOf), staff.Look, events.ListSessions, a.listSessions),
		read(a, readCallerRoute, staff.Help, events.ReadCaller, a.readCaller),
		serve(a, download(exportAccountForOwnerRoute, events.ExportAccount), staff.Help, a.exportAccount),

		read(a, linkConsoleRoute, noStaff, events.LinkConsole, a.makeLink),
		serve(a, readOwnStaffSessionRoute, anyStaff, a.showOwnSession),
		read(a, searchStaffRoute, staff.Audit, events.FindStaff, a.searchStaff),
		read(a, listStaffSessionsRoute, staff.Supervise, events.ListStaff, a.listStaffSessions),
		serve(a, web.Refined(endStaffSessionRoute, checkEnding), anyStaff, a.endStaffSession),
		serve(a, web.Refined(previewRequestRoute, wishOf), anyStaff, a.previewRequest),
		serve(a, web.Refined(askForChangeRoute, askingOf), anyStaff, a.ask),
		read(a, listRequestsRoute, anyStaff, events.ReadRequests, a.listRequests),
		serve(a, readRequestRoute, anyStaff, a.readRequest),
		serve(a, approveRequestRoute, staff.Supervise, a.approve),
		serve(a, declineRequestRoute, anyStaff, a.decline),

		read(a, web.Refined(listDenialsRoute, denialQueryOf), staff.Search, events.ListDenials, a.listDenials),
		read(a, web.Refined(previewDenialRoute, denialOf), staff.Search, events.PreviewDenial, a.previewDenial),
		serve(a, web.Refined(addDenialRoute, denialOf), staff.Contain, a.addDenial),
		serve(a, web.Refined(removeDenialRoute, checkRemoval), staff.Contain, a.removeDenial),
		read(a, filtered(listFindingsRoute), anyStaff, events.ReadFindings, a.listFindings),
		read(a, readFindingRoute, anyStaff, events.ReadFindings, a.readFinding),
		read(a, web.Refined(listFindingAccountsRoute, findingAccountsOf), staff.Search, events.ReadFindings, a.listFindingAccounts),
		serve(a, closeFindingRoute, anyStaff, a.closeFinding),

		read(a, filtered(listRevocationsRoute), staff.Search, events.ReadRevocations, a.listRevocations),
		read(a, inSteps(countRevocationsRoute), staff.Search, events.ReadRevocations, a.countRevocations),
		read(a, filtered(listAdminActionsRoute), staff.Audit, events.ReadAdminActions, a.listAdminActions),
		read(a, web.Refined(searchLedgerRoute, searchOf), staff.Search, events.SearchLedger, a.searchLedger),
		read(a, filtered(listFailedSignInsRoute), staff.Search, events.ReadFailures, a.listFailures),
		read(a, inSteps(countFailedSignInsRoute), staff.Search, events.ReadFailures, a.countFailures),
		read(a, web.Refined(findIdsRoute, idPrefixOf), anyStaff, events.FindIDs, a.findIDs),
		read(a, filtered(listRankingsRoute), staff.Search, events.ReadRankings, a.listRankings),
		read(a, web.Refined(readTimelineRoute, timelineQueryOf), staff.Look, events.ReadTimeline, a.readTimeline),
		read(a, readStateRoute, staff.Look, events.ReadState, a.readState),
		read(a, filtered(readCaseRoute), staff.Look, events.ReadCase, a.readCase),
		serve(a, download(writeReportRoute, events.ExportReport), staff.Search, a.writeReport),
		serve(a, verifyLedgerRoute, staff.Search, a.verifyLedger),
		read(a, web.Refined(verifyTipsRoute, tipsOf), staff.Search, events.VerifyLedger, a.checkTips),
		serve(a, download(exportLedgerRoute, events.ExportLedger), staff.Search, a.exportLedger),
	)
}
