// Code generated from api/openapi.yaml by `go test ./api -update`. DO NOT EDIT.

package wire

import ()

// Send an SMS code
var RequestSignInRoute = Route{Method: "POST", Path: "/api/investors/auth/request-sign-in", Scope: ""}

// Sign in by SMS code, PIN or password
var ConfirmSignInRoute = Route{Method: "POST", Path: "/api/investors/auth/confirm-sign-in", Scope: ""}

// Sign in by password, or start the second factor
var VerifySignInPasswordRoute = Route{Method: "POST", Path: "/api/investors/auth/verify-sign-in-password", Scope: ""}

// Finish a strong sign-in
var ConfirmSecondFactorRoute = Route{Method: "POST", Path: "/api/investors/auth/confirm-second-factor", Scope: ""}

// Get a challenge for navigator.credentials.get
var GetPasskeyRequestOptionsRoute = Route{Method: "POST", Path: "/api/investors/auth/passkey/options", Scope: ""}

// Sign in by passkey
var SignInByPasskeyRoute = Route{Method: "POST", Path: "/api/investors/auth/passkey", Scope: ""}

// Prove who you are again, for a token with a new auth_time
var StepUpRoute = Route{Method: "POST", Path: "/api/v1/auth/step-up", Scope: ""}

// Rotate the session
var RefreshRoute = Route{Method: "POST", Path: "/api/v1/auth/refresh", Scope: ""}

// End this device's session, or every device's
var SignOutRoute = Route{Method: "POST", Path: "/api/v1/auth/sign-out", Scope: ""}

// Read one's own profile
var GetProfileRoute = Route{Method: "GET", Path: "/api/investors/me", Scope: ""}

// Change the name or the email
var UpdateProfileRoute = Route{Method: "PATCH", Path: "/api/investors/me", Scope: ""}

// Close one's own account
var CloseAccountRoute = Route{Method: "DELETE", Path: "/api/investors/me", Scope: ""}

// Send a code to a new number
var RequestPhoneChangeRoute = Route{Method: "POST", Path: "/api/investors/me/phone/request", Scope: ""}

// Move the account to that number
var ConfirmPhoneChangeRoute = Route{Method: "POST", Path: "/api/investors/me/phone/confirm", Scope: ""}

// Remove the email
var RemoveEmailRoute = Route{Method: "DELETE", Path: "/api/investors/me/email", Scope: ""}

// Mail a link that confirms the email
var AskToConfirmEmailRoute = Route{Method: "POST", Path: "/api/investors/me/email/confirmation", Scope: ""}

// Set the PIN
var SetPinCodeRoute = Route{Method: "PUT", Path: "/api/investors/me/pin-code", Scope: ""}

// Set the password
var SetPasswordRoute = Route{Method: "PUT", Path: "/api/investors/me/password", Scope: ""}

// Turn two-factor sign-in on or off
var SetTwoFactorRoute = Route{Method: "PUT", Path: "/api/investors/me/two-factor", Scope: ""}

// Get a secret for an authenticator app
var OfferTOTPRoute = Route{Method: "POST", Path: "/api/investors/me/totp", Scope: ""}

// Confirm the app by one of its codes, and turn strong sign-in on
var ConfirmTOTPRoute = Route{Method: "POST", Path: "/api/investors/me/totp/confirm", Scope: ""}

// Turn strong sign-in on or off
var SetStrongSignInRoute = Route{Method: "PUT", Path: "/api/investors/me/strong-sign-in", Scope: ""}

// Get the options for navigator.credentials.create
var GetPasskeyCreationOptionsRoute = Route{Method: "POST", Path: "/api/investors/me/passkeys/options", Scope: ""}

// Add a passkey
var AddPasskeyRoute = Route{Method: "POST", Path: "/api/investors/me/passkeys", Scope: ""}

// List one's passkeys
var ListPasskeysRoute = Route{Method: "GET", Path: "/api/investors/me/passkeys", Scope: ""}

// Rename a passkey
var RenamePasskeyRoute = Route{Method: "PATCH", Path: "/api/investors/me/passkeys/{passkeyId}", Scope: ""}

// Remove a passkey, and sign out the other devices
var RemovePasskeyRoute = Route{Method: "DELETE", Path: "/api/investors/me/passkeys/{passkeyId}", Scope: ""}

// List one's signed-in devices
var ListDevicesRoute = Route{Method: "GET", Path: "/api/investors/me/sessions", Scope: ""}

// Download one's own data
var ExportAccountRoute = Route{Method: "GET", Path: "/api/investors/me/export", Scope: ""}

// Sign out one of one's devices
var EndDeviceRoute = Route{Method: "DELETE", Path: "/api/investors/me/sessions/{sessionId}", Scope: ""}

// End another device's probation
var TrustDeviceRoute = Route{Method: "POST", Path: "/api/investors/me/sessions/{sessionId}/trust", Scope: ""}

// Say that a device is not one's own
var DisownDeviceRoute = Route{Method: "POST", Path: "/api/investors/me/sessions/{sessionId}/disown", Scope: ""}

// List the approvals that wait for one's answer
var ListApprovalsRoute = Route{Method: "GET", Path: "/api/investors/me/approvals", Scope: ""}

// Give an approval
var GiveApprovalRoute = Route{Method: "POST", Path: "/api/investors/me/approvals/{id}", Scope: ""}

// Decline an approval
var DeclineApprovalRoute = Route{Method: "DELETE", Path: "/api/investors/me/approvals/{id}", Scope: ""}

// Revoke one of a user's sessions, or all of them
var RevokeSessionsRoute = Route{Method: "POST", Path: "/api/admin/v1/users/{userId}/sessions/revoke", Scope: "admin"}

// List a user's sessions, the newest sign-in first
var ListUserSessionsRoute = Route{Method: "GET", Path: "/api/admin/v1/users/{userId}/sessions", Scope: "admin"}

// Register a number as Invited
var InviteUserRoute = Route{Method: "POST", Path: "/api/admin/v1/users", Scope: "admin"}

// List users, the oldest first
var ListUsersRoute = Route{Method: "GET", Path: "/api/admin/v1/users", Scope: "ledger:read"}

// Open accounts that come from elsewhere
var ImportUsersRoute = Route{Method: "POST", Path: "/api/admin/v1/users/import", Scope: "admin"}

// Export users, without their hashes and secrets
var ExportUsersRoute = Route{Method: "GET", Path: "/api/admin/v1/users/export", Scope: "users:export"}

// Export users with all that signs them in
var ExportUsersWithSecretsRoute = Route{Method: "GET", Path: "/api/admin/v1/users/export/secrets", Scope: "users:secrets"}

// Find users by a present or former number
var SearchUsersRoute = Route{Method: "POST", Path: "/api/admin/v1/users/search", Scope: "ledger:read"}

// Read a user
var ReadUserRoute = Route{Method: "GET", Path: "/api/admin/v1/users/{userId}", Scope: "ledger:read"}

// Close an account, or erase the person and free the number
var DeleteUserRoute = Route{Method: "DELETE", Path: "/api/admin/v1/users/{userId}", Scope: "admin"}

// Block a user and revoke every session
var BlockUserRoute = Route{Method: "POST", Path: "/api/admin/v1/users/{userId}/block", Scope: "admin"}

// Restore the status from before a block
var UnblockUserRoute = Route{Method: "POST", Path: "/api/admin/v1/users/{userId}/unblock", Scope: "admin"}

// Open a closed account again
var ReopenUserRoute = Route{Method: "POST", Path: "/api/admin/v1/users/{userId}/reopen", Scope: "admin"}

// Trust a device that is on probation
var EndProbationRoute = Route{Method: "POST", Path: "/api/admin/v1/users/{userId}/probation/end", Scope: "admin"}

// Ask the owner's trusted devices whether she is the caller
var VerifyCallerRoute = Route{Method: "POST", Path: "/api/admin/v1/users/{userId}/caller/verify", Scope: "admin"}

// See how one's latest try to verify a caller stands
var ReadCallerRoute = Route{Method: "GET", Path: "/api/admin/v1/users/{userId}/caller", Scope: "admin"}

// Clear the lockouts, the counts of failures and the allowances of codes
var UnlockUserRoute = Route{Method: "POST", Path: "/api/admin/v1/users/{userId}/unlock", Scope: "admin"}

// Move a user to another number, and revoke every session
var ChangePhoneRoute = Route{Method: "POST", Path: "/api/admin/v1/users/{userId}/phone", Scope: "admin"}

// Replace the operator's own claims, which tokens carry as ext
var SetClaimsRoute = Route{Method: "PUT", Path: "/api/admin/v1/users/{userId}/claims", Scope: "admin"}

// Clear every factor, known device, lockout and pending code, and revoke every session
var ResetSecurityRoute = Route{Method: "POST", Path: "/api/admin/v1/users/{userId}/security/reset", Scope: "admin"}

// Place a legal hold, under which the user cannot be erased
var HoldUserRoute = Route{Method: "POST", Path: "/api/admin/v1/users/{userId}/hold", Scope: "ledger:hold"}

// Release the legal hold
var ReleaseHoldRoute = Route{Method: "POST", Path: "/api/admin/v1/users/{userId}/hold/release", Scope: "ledger:hold"}

// List revocations
var ListRevocationsRoute = Route{Method: "GET", Path: "/api/admin/v1/ledger/revocations", Scope: "ledger:read"}

// Count revocations by time and reason
var CountRevocationsRoute = Route{Method: "GET", Path: "/api/admin/v1/ledger/revocations/counts", Scope: "ledger:read"}

// List every admin change and access
var ListAdminActionsRoute = Route{Method: "GET", Path: "/api/admin/v1/ledger/admin-actions", Scope: "ledger:read"}

// List the accounts that an address, a device or an email has touched
var SearchLedgerRoute = Route{Method: "POST", Path: "/api/admin/v1/ledger/search", Scope: "ledger:read"}

// List the deny list's entries that are in force
var ListDenialsRoute = Route{Method: "GET", Path: "/api/admin/v1/denials", Scope: "ledger:read"}

// Stop a source from signing in, asking for a code, stepping up and refreshing
var AddDenialRoute = Route{Method: "POST", Path: "/api/admin/v1/denials", Scope: "admin"}

// Count whom a denial would touch
var PreviewDenialRoute = Route{Method: "POST", Path: "/api/admin/v1/denials/preview", Scope: "ledger:read"}

// Remove an entry
var RemoveDenialRoute = Route{Method: "DELETE", Path: "/api/admin/v1/denials/{denialId}", Scope: "admin"}

// List findings, by the time at which they were raised
var ListFindingsRoute = Route{Method: "GET", Path: "/api/admin/v1/findings", Scope: "ledger:read"}

// One finding
var ReadFindingRoute = Route{Method: "GET", Path: "/api/admin/v1/findings/{findingId}", Scope: "ledger:read"}

// List a finding's accounts, with all that its source has done to each
var ListFindingAccountsRoute = Route{Method: "GET", Path: "/api/admin/v1/findings/{findingId}/accounts", Scope: "ledger:read"}

// Close a finding with a note
var CloseFindingRoute = Route{Method: "POST", Path: "/api/admin/v1/findings/{findingId}/close", Scope: "admin"}

// Say which users, sessions or admins an id, or its beginning, belongs to
var FindIDsRoute = Route{Method: "GET", Path: "/api/admin/v1/ledger/ids", Scope: "ledger:read"}

// Rank addresses, networks or devices by how many accounts they touched
var ListRankingsRoute = Route{Method: "GET", Path: "/api/admin/v1/ledger/rankings", Scope: "ledger:read"}

// List failed sign-ins
var ListFailedSignInsRoute = Route{Method: "GET", Path: "/api/admin/v1/ledger/failed-sign-ins", Scope: "ledger:read"}

// Count failed sign-ins by time and refusal
var CountFailedSignInsRoute = Route{Method: "GET", Path: "/api/admin/v1/ledger/failed-sign-ins/counts", Scope: "ledger:read"}

// Read a user's history, oldest first
var ReadTimelineRoute = Route{Method: "GET", Path: "/api/admin/v1/ledger/users/{userId}/timeline", Scope: "ledger:read"}

// Replay an account to an instant
var ReadStateRoute = Route{Method: "GET", Path: "/api/admin/v1/ledger/users/{userId}/state", Scope: "ledger:read"}

// Check the hash chains and the revocation read model, of one user or of all
var VerifyLedgerRoute = Route{Method: "GET", Path: "/api/admin/v1/ledger/verify", Scope: "ledger:read"}

// Write a signed case file, of one user or of all
var ExportLedgerRoute = Route{Method: "GET", Path: "/api/admin/v1/ledger/export", Scope: "ledger:read"}

// Check that the log still passes through the tips of an earlier export
var VerifyTipsRoute = Route{Method: "POST", Path: "/api/admin/v1/ledger/verify-tips", Scope: "ledger:read"}

// Download what the person's own export gives
var ExportAccountForOwnerRoute = Route{Method: "GET", Path: "/api/admin/v1/users/{userId}/export", Scope: "admin"}

// An account's whole story, laid out for the console
var ReadCaseRoute = Route{Method: "GET", Path: "/api/admin/v1/ledger/users/{userId}/case", Scope: "ledger:read"}

// The case as one page that loads nothing
var WriteReportRoute = Route{Method: "GET", Path: "/api/admin/v1/ledger/users/{userId}/report", Scope: "ledger:read"}

// A link to the console, with the client's powers
var LinkConsoleRoute = Route{Method: "POST", Path: "/api/admin/v1/staff/links", Scope: "ledger:read"}

// The caller's session
var ReadOwnStaffSessionRoute = Route{Method: "GET", Path: "/api/admin/v1/staff/me", Scope: ""}

// Find those who have entered the console, by a part of their name
var SearchStaffRoute = Route{Method: "POST", Path: "/api/admin/v1/staff/search", Scope: "ledger:read"}

// Who is signed in to the console
var ListStaffSessionsRoute = Route{Method: "GET", Path: "/api/admin/v1/staff/sessions", Scope: "admin"}

// End one's own session, or as a supervisor anyone's
var EndStaffSessionRoute = Route{Method: "DELETE", Path: "/api/admin/v1/staff/sessions/{sessionId}", Scope: "admin"}

// What a request would do to each account
var PreviewRequestRoute = Route{Method: "POST", Path: "/api/admin/v1/requests/preview", Scope: ""}

// Ask for a change
var AskForChangeRoute = Route{Method: "POST", Path: "/api/admin/v1/requests", Scope: ""}

// One's own requests, or as a supervisor everyone's
var ListRequestsRoute = Route{Method: "GET", Path: "/api/admin/v1/requests", Scope: ""}

// A request, with its effects while it waits and its results afterwards
var ReadRequestRoute = Route{Method: "GET", Path: "/api/admin/v1/requests/{requestId}", Scope: ""}

// Approve someone else's request
var ApproveRequestRoute = Route{Method: "POST", Path: "/api/admin/v1/requests/{requestId}/approve", Scope: ""}

// Decline a request, take back one's own, or withdraw an approved download
var DeclineRequestRoute = Route{Method: "POST", Path: "/api/admin/v1/requests/{requestId}/decline", Scope: ""}

// Follow the sids whose tokens must be refused
var FollowRevokedSessionsRoute = Route{Method: "GET", Path: "/api/internal/v1/sessions/revoked", Scope: "sessions:read"}

// Follow sessions as they start, rotate and are revoked
var FollowSessionEventsRoute = Route{Method: "GET", Path: "/api/internal/v1/sessions/events", Scope: "sessions:follow"}

// Follow every security event as OCSF, in log order
var FollowAuditEventsRoute = Route{Method: "GET", Path: "/api/internal/v1/audit/events", Scope: "ledger:read"}

// Check a user's token for a reverse proxy
var ForwardAuthRoute = Route{Method: "GET", Path: "/api/internal/v1/forward-auth", Scope: ""}

// Use an approval up, before doing what it is for
var SpendApprovalRoute = Route{Method: "POST", Path: "/api/internal/v1/approvals/{id}/spend", Scope: "approvals"}
