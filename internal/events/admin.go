package events

import (
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// Operation names what an admin asked for, in the audit and in metrics.
type Operation string

// The admin operations. Each is a change, unless it is declared as a read or a download.
var (
	RevokeSessions = Operation("revoke-sessions")
	ListSessions   = read("list-sessions")
	InviteUser     = Operation("invite-user")
	ReadUser       = read("read-user")
	SearchUsers    = read("search-users")
	BlockUser      = Operation("block-user")
	UnblockUser    = Operation("unblock-user")
	ResetSecurity  = Operation("reset-security")
	CloseUser      = Operation("archive-user")
	EraseUser      = Operation("erase-user")
	UnlockUser     = Operation("unlock-user")
	ChangePhone    = Operation("change-phone")
	ImportUsers    = Operation("import-users")
	ListUsers      = read("list-users")
	ExportUsers    = read("export-users")
	HoldUser       = Operation("hold-user")
	ReleaseHold    = Operation("release-hold")
	ReopenUser     = Operation("reopen-user")
	EndProbation   = Operation("end-probation")
	VerifyCaller   = Operation("verify-caller")
	ReadCaller     = read("read-caller")
	SetClaims      = Operation("set-claims")
	AddDenial      = Operation("add-denial")
	RemoveDenial   = Operation("remove-denial")
	CloseFinding   = Operation("close-finding")

	LinkConsole     = Operation("link-console")
	EnterConsole    = Operation("enter-console")
	EndStaffSession = Operation("end-staff-session")
	AskForChange    = Operation("ask-for-change")
	ApproveRequest  = Operation("approve-request")
	DeclineRequest  = Operation("decline-request")
	// CallRoute is only ever refused: it is a call that someone's roles do not allow.
	CallRoute = Operation("call-route")

	ListDenials      = read("list-denials")
	PreviewDenial    = read("preview-denial")
	ReadFindings     = read("read-findings")
	ReadRevocations  = read("read-revocations")
	ReadAdminActions = read("read-admin-actions")
	ReadTimeline     = read("read-timeline")
	ReadState        = read("read-state")
	VerifyLedger     = read("verify-ledger")
	ExportLedger     = download("export-ledger")
	SearchLedger     = read("search-ledger")
	FindIDs          = read("find-ids")
	ReadFailures     = read("read-failed-sign-ins")
	ReadRankings     = read("read-rankings")
	ReadSessionFeed  = read("read-session-feed")
	ReadAuditFeed    = read("read-audit-feed")
	ReadCase         = read("read-case")
	ExportAccount    = download("export-account")
	ExportReport     = download("export-report")
	PreviewChange    = read("preview-change")
	ReadRequests     = read("read-requests")
	ListStaff        = read("list-staff-sessions")
	FindStaff        = read("find-staff")

	AddStream     = Operation("add-stream")
	ChangeStream  = Operation("change-stream")
	RemoveStream  = Operation("remove-stream")
	AddWebhook    = Operation("add-webhook")
	UpdateWebhook = Operation("update-webhook")
	ListWebhooks  = read("list-webhooks")
	RotateWebhook = Operation("rotate-webhook")
	RemoveWebhook = Operation("remove-webhook")
	TestWebhook   = read("test-webhook")
	ResumeWebhook = Operation("resume-webhook")
	ReplayWebhook = Operation("replay-webhook")

	AddClient          = Operation("add-client")
	ListClients        = read("list-clients")
	UpdateClient       = Operation("update-client")
	RotateClient       = Operation("rotate-client")
	RemoveClient       = Operation("remove-client")
	ApplyFile          = Operation("apply-file")
	PreviewFile        = read("preview-file")
	ListKeys           = read("list-keys")
	RotateKeys         = Operation("rotate-keys")
	RotateMasterKey    = Operation("rotate-master-key")
	RebuildProjections = Operation("rebuild-projections")
	RestartTree        = Operation("restart-tree")
	Restore            = Operation("restore")
	ArchiveLog         = Operation("archive-log")
	RepublishUsers     = Operation("republish-users")
	AcknowledgeDamage  = Operation("acknowledge-damage")
)

// Reads lists the operations that change nothing.
var Reads []Operation

// Downloads lists the reads that save a person's data as a file.
var Downloads []Operation

func read(name Operation) Operation {
	Reads = append(Reads, name)
	return name
}

func download(name Operation) Operation {
	Downloads = append(Downloads, name)
	return read(name)
}

// Setting names a part of an account that its owner can change.
type Setting string

// The settings, spelt as in the API.
const (
	NameSetting      Setting = "firstName"
	EmailSetting     Setting = "email"
	PinCodeSetting   Setting = "pinCode"
	PasswordSetting  Setting = "password"
	TwoFactorSetting Setting = "twoFactor"
	PhoneSetting     Setting = "phoneNumber"
	PasskeysSetting  Setting = "passkeys"
	TOTPSetting      Setting = "totp"
	RecoverySetting  Setting = "recoveryCodes"
	StrongSetting    Setting = "strongSignIn"
	ClosureSetting   Setting = "closure"
)

// AdminResult is the answer to an admin's change, kept for replays.
type AdminResult struct {
	Status            Status       `json:"status"`
	RevokedSessionIDs []id.Session `json:"revokedSessionIds,omitempty"`
	ActiveSuccessorID id.Session   `json:"activeSuccessorId,omitzero"`
	// Undone is what a reset took away or put back, and Remaining what it could not.
	Undone    []Setting `json:"undone,omitempty"`
	Remaining []Setting `json:"remaining,omitempty"`
}

// AdminActed is both the audit of a change and the stored answer to its idempotency key. It is
// appended to the user's stream together with the change.
type AdminActed struct {
	Operation   Operation         `json:"operation"`
	SessionID   id.Session        `json:"sessionId,omitzero"`
	Key         id.IdempotencyKey `json:"idempotencyKey"`
	Fingerprint []byte            `json:"fingerprint"`
	Result      AdminResult       `json:"result"`
	Comment     Personal[string]  `json:"comment,omitzero"`
	Parameters  Parameters        `json:"parameters,omitempty"`
}

// AdminAccessed audits a read, a refused change, or an act that has no event of its own, such as an operator's command.
// It is in the admin's own stream, or in the service's if no admin is named.
type AdminAccessed struct {
	Operation  Operation  `json:"operation"`
	UserID     id.User    `json:"userId,omitzero"`
	SessionID  id.Session `json:"sessionId,omitzero"`
	Refusal    fault.Code `json:"refusal,omitempty"`
	Parameters Parameters `json:"parameters,omitempty"`
	// Sought is the address, device id or email of a search or a denial.
	Sought  Personal[string] `json:"sought,omitzero"`
	Comment Personal[string] `json:"comment,omitzero"`
}

// Parameters are a request's filters and options, by name. None is a customer's personal data.
type Parameters map[string]string

// The parameters that the service reads back. Times are in RFC 3339.
const (
	UndoSince      = "undoSince"
	DenialID       = "denialId"
	DeniedBy       = "by"
	DeniedUntil    = "until"
	FindingID      = "findingId"
	RequestID      = "requestId"
	FullName       = "fullName"
	StaffSessionID = "staffSession"
)

func (*AdminActed) about() About    { return About{"AdminActedEvent", StaffAccess, noNotice} }
func (*AdminAccessed) about() About { return About{"AdminAccessedEvent", StaffAccess, noNotice} }

func init() { register(&AdminActed{}, &AdminAccessed{}) }
