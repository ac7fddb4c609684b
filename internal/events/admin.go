package events

import (
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

// Operation names what an admin asked for, in the audit and in metrics.
type Operation string

// The admin operations.
const (
	RevokeSessions Operation = "revoke-sessions"
	ListSessions   Operation = "list-sessions"
	InviteUser     Operation = "invite-user"
	ReadUser       Operation = "read-user"
	SearchUsers    Operation = "search-users"
	BlockUser      Operation = "block-user"
	UnblockUser    Operation = "unblock-user"
	ResetSecurity  Operation = "reset-security"
	ArchiveUser    Operation = "archive-user"
	EraseUser      Operation = "erase-user"

	ReadRevocations  Operation = "read-revocations"
	ReadAdminActions Operation = "read-admin-actions"
	ReadTimeline     Operation = "read-timeline"
	ReadState        Operation = "read-state"
	VerifyLedger     Operation = "verify-ledger"
	ExportLedger     Operation = "export-ledger"
)

// AdminResult is the answer to an admin's change, kept for replays.
type AdminResult struct {
	Status            Status       `json:"status"`
	RevokedSessionIDs []id.Session `json:"revokedSessionIds,omitempty"`
	ActiveSuccessorID id.Session   `json:"activeSuccessorId,omitzero"`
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
}

// AdminAccessed audits, in the admin's own stream, a read or a refused change.
type AdminAccessed struct {
	Operation Operation  `json:"operation"`
	UserID    id.User    `json:"userId,omitzero"`
	SessionID id.Session `json:"sessionId,omitzero"`
	Refusal   fault.Code `json:"refusal,omitempty"`
}

func (*AdminActed) storedName() string    { return "AdminActedEvent" }
func (*AdminAccessed) storedName() string { return "AdminAccessedEvent" }
