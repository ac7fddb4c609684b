package events

import (
	"time"

	"pin.internal/identity/internal/platform/id"
)

// Reason says why a session was revoked.
type Reason string

// The reasons for a revocation.
const (
	UserLogout         Reason = "UserLogout"
	UserRevokedAll     Reason = "UserRevokedAll"
	AdminBlock         Reason = "AdminBlock"
	TokenReuse         Reason = "TokenReuse"
	CredentialsChanged Reason = "CredentialsChanged"
	SecurityWasReset   Reason = "SecurityReset"
	UserDeleted        Reason = "UserDeleted"
	SessionLimit       Reason = "SessionLimit"
	RulesTightened     Reason = "RulesTightened"
	Disowned           Reason = "Disowned"
)

// Reasons lists every Reason.
var Reasons = []Reason{
	UserLogout, UserRevokedAll, AdminBlock, TokenReuse, CredentialsChanged, SecurityWasReset, UserDeleted, SessionLimit, Disowned,
	RulesTightened,
}

// SessionRotated replaces a family's session by SessionID, its successor.
type SessionRotated struct {
	SessionID id.Session `json:"sessionId"`
	ExpiresAt time.Time  `json:"expiresAt"`
	// Device is there only if it changed.
	Device   Personal[Device] `json:"device,omitzero"`
	RetryKey RetryKey         `json:"retryKey,omitzero"`
	// LeftAt is set if only the address changed. It is the session's last use from the address before.
	LeftAt time.Time `json:"leftAt,omitzero"`
	// Skipped counts the generations between the one that was shown and this one.
	// Twin says that another cookie was given for the same one, and that this shares its life.
	Skipped uint32 `json:"skipped,omitzero"`
	Twin    bool   `json:"twin,omitzero"`
}

// Shown returns the session whose token or cookie the request had.
func (e *SessionRotated) Shown() id.Session {
	return id.SessionOf(id.FamilyOf(e.SessionID), id.Generation(e.SessionID)-1-e.Skipped)
}

// RetryKey is the hash of a secret that a refresh, a sign-in or a step-up came with, by which its retry is known. It may be empty.
type RetryKey string

// SessionRevoked ends an active session, and with it the family.
type SessionRevoked struct {
	SessionID id.Session `json:"sessionId"`
	UserID    id.User    `json:"userId"`
	Reason    Reason     `json:"revokedReason"`
	// By is zero when a rule of the service revoked it.
	By      id.User          `json:"revokedByUserId,omitzero"`
	Comment Personal[string] `json:"comment,omitzero"`
	// Presenter is, on TokenReuse, the device that showed the old token, and Holder the one that had the new.
	Presenter Personal[Device] `json:"presenter,omitzero"`
	// LostEvents is, in a damaged stream, how many unreadable events may have rotated the session further.
	LostEvents uint32 `json:"lostEvents,omitzero"`
	// Forgets says that the session's device is no longer a known one.
	Forgets bool `json:"forgets,omitzero"`
	// LiveFrom is a generation before which every access token of the family has expired.
	LiveFrom uint32           `json:"liveFrom,omitzero"`
	Holder   Personal[Device] `json:"holder,omitzero"`
	// App is to be told, if it asks for that.
	App App `json:"app,omitzero"`
	// EndsAll marks the last revocation of an act that is meant to leave the account no session.
	EndsAll bool `json:"endsAll,omitzero"`
}

// ShownWithoutKey is a bound token that came with no key, or with another. It changes nothing.
type ShownWithoutKey struct {
	Token TokenKind `json:"token"`
	// SessionID is zero for a device token.
	SessionID id.Session `json:"sessionId,omitzero"`
}

// TokenKind is one of the three that a sign-in gives.
type TokenKind string

// The kinds of token.
const (
	AccessToken  TokenKind = "access"
	RefreshToken TokenKind = "refresh"
	DeviceToken  TokenKind = "device"
)

// IdleDevicesForgotten forgets the known devices that are not signed in, which no revocation would reach.
type IdleDevicesForgotten struct{}

func (*SessionRotated) about() About  { return About{"SessionRotatedEvent", SessionChange, noNotice} }
func (*SessionRevoked) about() About  { return About{"SessionRevokedEvent", SessionChange, noNotice} }
func (*ShownWithoutKey) about() About { return About{"ShownWithoutKeyEvent", Attempt, noNotice} }
func (*IdleDevicesForgotten) about() About {
	return About{"IdleDevicesForgottenEvent", Consequence, noNotice}
}

func init() {
	register(&SessionRotated{}, &SessionRevoked{}, &ShownWithoutKey{}, &IdleDevicesForgotten{})
}
