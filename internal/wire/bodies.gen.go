// Code generated from api/openapi.yaml by `go test ./api -update`. DO NOT EDIT.

package wire

import (
	"encoding/json"
	"github.com/google/uuid"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/geo"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
	"time"
)

type TOTPOffer struct {
	// In base32.
	Secret string `json:"secret"`
	// An otpauth URI, to show as a QR code.
	URI string `json:"uri"`
}

type ActiveSession struct {
	ID         id.Session `json:"id"`
	FamilyID   id.Family  `json:"familyId"`
	SignedInAt time.Time  `json:"signedInAt"`
	// The last refresh.
	CreatedAt time.Time `json:"createdAt"`
	ExpiresAt time.Time `json:"expiresAt"`
	Device    Device    `json:"device"`
	Current   bool      `json:"current"`
	// There only while the device is on probation.
	Probation *Probation `json:"probation,omitzero"`
}

type Disowned struct {
	RevokedSessionIDs []id.Session `json:"revokedSessionIds"`
	// False if the caller is on probation and the device is trusted. That one is then only signed out.
	Forgotten bool `json:"forgotten"`
	// What it had filled in.
	Withdrawn []events.Setting `json:"withdrawn"`
	// The PIN or password that it knows.
	Exposed []events.Setting `json:"exposed"`
	// What it has added and is still there.
	Added []events.Setting `json:"added"`
}

type RevocationCount struct {
	From          time.Time     `json:"from"`
	RevokedReason events.Reason `json:"revokedReason,omitzero"`
	Count         int           `json:"count"`
}

type NamedID struct {
	Kind string `json:"kind,omitzero"`
	// For a session, its familyId.
	ID uuid.UUID `json:"id"`
	// A session's user.
	UserID *id.User `json:"userId"`
}

type Link struct {
	Path    string `json:"path"`
	OneTime bool   `json:"oneTime"`
}

type RevokedSession struct {
	SessionID id.Session `json:"sessionId"`
	// When the entry may be forgotten.
	ExpiresAt time.Time `json:"expiresAt"`
}

type SessionEvent struct {
	EventID         id.Event      `json:"eventId"`
	Type            SessionChange `json:"type,omitzero"`
	OccurredAt      time.Time     `json:"occurredAt"`
	UserID          id.User       `json:"userId"`
	SessionID       id.Session    `json:"sessionId"`
	FamilyID        id.Family     `json:"familyId"`
	ParentSessionID id.Session    `json:"parentSessionId,omitzero"`
	ExpiresAt       time.Time     `json:"expiresAt,omitzero"`
	// The last two never sign in alone.
	SignInMethod  events.Method `json:"signInMethod,omitzero"`
	Device        Device        `json:"device,omitzero"`
	RevokedReason events.Reason `json:"revokedReason,omitzero"`
}

type SessionChange string

const (
	SessionStarted SessionChange = "started"
	SessionRotated SessionChange = "rotated"
	SessionRevoked SessionChange = "revoked"
)

type SpentApproval struct {
	ID     id.Approval `json:"id"`
	UserID id.User     `json:"userId"`
	// The client that asked.
	ClientID events.App `json:"clientId"`
	// The one act that an approval is for (RFC 9396). Texts are single lines without invisible or reordering characters.
	AuthorizationDetails []events.Act `json:"authorizationDetails"`
	events.Assent
	SpentAt time.Time `json:"spentAt"`
}

type Order string

const (
	OldestFirst Order = "oldest"
	NewestFirst Order = "newest"
	LogOrder    Order = "log"
)

// RFC 9457.
type Problem struct {
	Title  string     `json:"title,omitzero"`
	Status int        `json:"status"`
	Code   fault.Code `json:"code,omitzero"`
	// In the language of Accept-Language, or else the default one.
	Detail  string `json:"detail"`
	TraceID string `json:"traceId"`
	// With IDENTITY_SECOND_FACTOR_REQUIRED at a sign-in. It lasts 5 minutes, and signs in once.
	SecondFactorToken string `json:"secondFactorToken,omitzero"`
	// There only while the device is on probation.
	Probation *Probation `json:"probation,omitzero"`
	// With IDENTITY_UNDO_INCOMPLETE, what may still be as the intruder left it.
	Remaining []events.Setting `json:"remaining,omitempty"`
	// What that undo did change.
	Undone []events.Setting `json:"undone,omitempty"`
	// For ValidationError, the messages by field.
	Errors map[string][]string `json:"errors,omitempty"`
}

// There only while the device is on probation.
type Probation struct {
	// When time ends it, if it stays signed in and no trusted device is used. Null if time does not.
	Until *time.Time `json:"until"`
	// The step-ups that count. A passkey or the app ends it. Otherwise it takes Sms, if listed, and one of PinCode and Password, if listed.
	Proofs []events.Method `json:"proofs"`
}

type Ticket struct {
	SignInConfirmationRequestID id.CodeRequest `json:"signInConfirmationRequestId"`
	ExpiresAt                   time.Time      `json:"expiresAt"`
	ResendAt                    time.Time      `json:"resendAt"`
}

type SecondFactor struct {
	Ticket
	TwoFactorRequired bool `json:"twoFactorRequired,omitzero"`
}

type RecoveryCodes struct {
	// Each works once, and they are never shown again.
	RecoveryCodes   []string  `json:"recoveryCodes"`
	RemovedPasskeys []Passkey `json:"removedPasskeys"`
	RemovedTOTP     bool      `json:"removedTotp"`
}

type Passkey struct {
	// The credential's id, in base64url.
	ID         string     `json:"id"`
	Name       *string    `json:"name"`
	Synced     bool       `json:"synced"`
	CreatedAt  time.Time  `json:"createdAt"`
	LastUsedAt *time.Time `json:"lastUsedAt"`
	// There, and true, in the list, if a disowned device has added it.
	AddedByIntruder bool `json:"addedByIntruder,omitzero"`
}

type Tokens struct {
	AccessToken AccessToken `json:"accessToken"`
	// A hint for the app. It blocks nothing.
	NextAction   user.NextAction `json:"nextAction,omitzero"`
	RefreshToken string          `json:"refreshToken,omitzero"`
	// At a sign-in, wherever refreshToken is. A browser gets the cookie pin_device instead.
	DeviceToken string `json:"deviceToken,omitzero"`
}

type AccessToken struct {
	Token string `json:"token"`
	// JwtToken, or DPoP if it is bound to a key. Treat an unknown value as JwtToken.
	Type           string    `json:"type"`
	NotBefore      time.Time `json:"notBefore"`
	ExpirationDate time.Time `json:"expirationDate"`
}

type Profile struct {
	ID          id.User `json:"id"`
	PhoneNumber *string `json:"phoneNumber"`
	FirstName   *string `json:"firstName"`
	Email       *string `json:"email"`
	// There only if it is true.
	EmailConfirmed bool `json:"emailConfirmed,omitzero"`
	// Archived means closed.
	Status                 events.Status `json:"status,omitzero"`
	PhoneNumberConfirmedAt *time.Time    `json:"phoneNumberConfirmedAt"`
	LastSignInAt           *time.Time    `json:"lastSignInAt"`
	TwoFactorEnabled       bool          `json:"twoFactorEnabled"`
	HasPinCode             bool          `json:"hasPinCode"`
	HasPassword            bool          `json:"hasPassword"`
	// This and the next two are there only if they are true.
	StrongSignInEnabled bool `json:"strongSignInEnabled,omitzero"`
	HasTOTP             bool `json:"hasTotp,omitzero"`
	HasPasskey          bool `json:"hasPasskey,omitzero"`
	// A hint for the app. It blocks nothing.
	NextAction user.NextAction `json:"nextAction,omitzero"`
	// There only while the device is on probation.
	Probation *Probation `json:"probation,omitzero"`
	// The operator's own, of at most 2,048 bytes without spaces. An empty object is none.
	Claims json.RawMessage `json:"claims,omitempty"`
	// The PIN or password that a disowned device knows.
	Exposed []events.Setting `json:"exposed,omitempty"`
	// What a disowned device has added.
	AddedByIntruder []events.Setting `json:"addedByIntruder,omitempty"`
	// The devices on probation. Only a trusted device gets it, from GET /me, and only if there are some.
	NewDevices []NewDevice `json:"newDevices,omitempty"`
}

type NewDevice struct {
	// The session by which to trust or disown it.
	ID         id.Session `json:"id"`
	FamilyID   id.Family  `json:"familyId"`
	SignedInAt time.Time  `json:"signedInAt"`
	// One that has signed out is listed for 30 days.
	SignedIn bool `json:"signedIn"`
	// What becomes the account's if it is trusted.
	Filled []events.Setting `json:"filled,omitempty"`
	Device Device           `json:"device"`
	// There only while the device is on probation.
	Probation *Probation `json:"probation"`
}

// For an account whose record is damaged, a search gives no status, and only the id and number mean anything.
type User struct {
	Profile
	RegisteredAt time.Time  `json:"registeredAt"`
	LockoutUntil *time.Time `json:"lockoutUntil"`
	Erased       bool       `json:"erased"`
	// There, and true, under a legal hold.
	Held bool `json:"held,omitzero"`
	// There, and true, if it is blocked. A closed account may be too, and then reopens as blocked.
	Blocked bool `json:"blocked,omitzero"`
	// There, and true, if the account has lost events. Its sessions can only be ended, until a security reset.
	Damaged bool `json:"damaged,omitzero"`
	// There if a search found the account by a number that it has left.
	Former *Former `json:"former,omitzero"`
}

// There if a search found the account by a number that it has left.
type Former struct {
	PhoneNumber string    `json:"phoneNumber"`
	LeftAt      time.Time `json:"leftAt"`
}

type Changed struct {
	UserID id.User `json:"userId"`
	// Archived means closed.
	Status               events.Status `json:"status,omitzero"`
	RevokedSessionsCount int           `json:"revokedSessionsCount"`
	RevokedSessionIDs    []id.Session  `json:"revokedSessionIds"`
	// The named session was Rotated, so nothing was revoked, and its device is still signed in as this one.
	ActiveSuccessorID id.Session `json:"activeSuccessorId,omitzero"`
	// After a reset, all that it took away or put back. A PIN, password or recovery code is cleared, never restored.
	Undone []events.Setting `json:"undone,omitzero"`
}

type SessionStatus string

const (
	Active  SessionStatus = "Active"
	Rotated SessionStatus = "Rotated"
	Revoked SessionStatus = "Revoked"
	Expired SessionStatus = "Expired"
)

type Device struct {
	Platform events.Platform `json:"platform,omitzero"`
	// The app, or pin-account for a browser on the hosted pages. Absent for the API's own sign-in.
	ClientID events.App `json:"clientId,omitzero"`
	// There only if the session's tokens are bound to a key.
	Bound bool `json:"bound,omitzero"`
	events.Device
	// Where the address is, as far as the files of IDENTITY_GEOIP_FILES know today.
	Location geo.Location `json:"location,omitzero"`
}

// Exactly one of the two, in a request.
type Source struct {
	// An address, or a network up to /8, or /48 in IPv6. An IPv6 address stands for its /64.
	IPAddress string `json:"ipAddress,omitzero"`
	DeviceID  string `json:"deviceId,omitzero"`
}

type Denial struct {
	Source
	ID          id.Denial `json:"id"`
	AddedAt     time.Time `json:"addedAt"`
	Until       time.Time `json:"until"`
	AdminUserID id.User   `json:"adminUserId"`
	Reason      string    `json:"reason"`
	Removed     bool      `json:"removed,omitzero"`
	// It took two people.
	Approved bool `json:"approved,omitzero"`
}

type Reach struct {
	Source
	// Those that it has ever touched.
	Accounts int `json:"accounts"`
	// Those that were last used from it.
	ActiveSessions int `json:"activeSessions"`
	// The member of staff who asks for this preview cannot deny it alone.
	NeedsApproval bool `json:"needsApproval,omitzero"`
}

type FindingStatus string

const (
	Open   FindingStatus = "Open"
	Closed FindingStatus = "Closed"
)

// Once all its accounts are erased, it has no source and no times of being seen.
type Finding struct {
	ID   id.Finding  `json:"id"`
	Rule events.Rule `json:"rule,omitzero"`
	// For people.
	Summary string        `json:"summary"`
	Status  FindingStatus `json:"status,omitzero"`
	// A network is a /24, a /64 or a /48. The source is its one address, if no other took part and `unknownNumbers` is not set.
	By events.SourceKind `json:"by,omitzero"`
	// Exactly one of the two, in a request.
	Source Source `json:"source"`
	// The client that a finding by client concerns. It has no source.
	ClientID string `json:"clientId,omitzero"`
	// Whom a finding by staff concerns. It has no source and names no accounts.
	Staff *events.Person `json:"staff,omitzero"`
	// Where the address is, as far as the files of IDENTITY_GEOIP_FILES know today.
	Location geo.Location `json:"location,omitzero"`
	Accounts int          `json:"accounts"`
	// The first 100.
	UserIDs []id.User `json:"userIds"`
	// The source has also guessed at numbers that have no account.
	UnknownNumbers bool       `json:"unknownNumbers"`
	FirstSeenAt    *time.Time `json:"firstSeenAt"`
	// When the source first met the latest account.
	LastSeenAt     *time.Time `json:"lastSeenAt"`
	RaisedAt       time.Time  `json:"raisedAt"`
	ClosedAt       *time.Time `json:"closedAt"`
	ClosedByUserID *id.User   `json:"closedByUserId"`
	// It is erased with the finding's first account.
	Note *string `json:"note"`
}

type ListedSession struct {
	ID id.Session `json:"id"`
	// The id of the device's first session.
	FamilyID        id.Family      `json:"familyId"`
	ParentSessionID *id.Session    `json:"parentSessionId"`
	Status          SessionStatus  `json:"status,omitzero"`
	CreatedAt       time.Time      `json:"createdAt"`
	ExpiresAt       time.Time      `json:"expiresAt"`
	RevokedAt       *time.Time     `json:"revokedAt"`
	RevokedReason   *events.Reason `json:"revokedReason"`
	RevokedByUserID *id.User       `json:"revokedByUserId"`
	Device          Device         `json:"device"`
	// There only while the device is on probation.
	Probation *Probation `json:"probation,omitzero"`
}

type Revocation struct {
	EventID       id.Event      `json:"eventId"`
	OccurredAt    time.Time     `json:"occurredAt"`
	UserID        id.User       `json:"userId"`
	SessionID     id.Session    `json:"sessionId"`
	FamilyID      id.Family     `json:"familyId"`
	RevokedReason events.Reason `json:"revokedReason,omitzero"`
	// Null when a rule of the service revoked it.
	RevokedByUserID *id.User     `json:"revokedByUserId"`
	ClientID        *string      `json:"clientId"`
	Actor           events.Actor `json:"actor,omitzero"`
	// The request that caused the event.
	Origin Origin `json:"origin,omitzero"`
	// Free text for the audit.
	Comment *string `json:"comment"`
	TraceID *string `json:"traceId"`
}

type AdminAction struct {
	EventID    id.Event  `json:"eventId"`
	OccurredAt time.Time `json:"occurredAt"`
	// All zeros if no person was named.
	AdminUserID id.User      `json:"adminUserId"`
	Actor       events.Actor `json:"actor,omitzero"`
	// admin, machine (a feed's reader) or operator (a command on the database).
	ActorKind events.ActorKind `json:"actorKind,omitzero"`
	Origin    events.Device    `json:"origin,omitzero"`
	// The filters and options.
	Parameters events.Parameters `json:"parameters,omitempty"`
	// The address, device id or email of a search or a denial.
	Sought    string           `json:"sought,omitzero"`
	ClientID  string           `json:"clientId"`
	Operation events.Operation `json:"operation"`
	UserID    *id.User         `json:"userId"`
	SessionID *id.Session      `json:"sessionId"`
	// The error code, if it was refused.
	Refusal              *fault.Code `json:"refusal"`
	RevokedSessionsCount int         `json:"revokedSessionsCount"`
	// Free text for the audit.
	Comment *string `json:"comment"`
	TraceID *string `json:"traceId"`
}

type Activity struct {
	SignIns  int `json:"signIns"`
	Failures int `json:"failures"`
	// Of the name, number, email, status or a factor.
	Changes int `json:"changes"`
}

type Match struct {
	Activity
	UserID      id.User   `json:"userId"`
	FirstSeenAt time.Time `json:"firstSeenAt"`
	LastSeenAt  time.Time `json:"lastSeenAt"`
	// The devices that it used, and that are signed in now.
	ActiveSessions int `json:"activeSessions"`
	// When the first session of whoever used it began. Null if they had none.
	UndoSince *time.Time `json:"undoSince"`
}

type Rank struct {
	Activity
	Value    string `json:"value"`
	Accounts int    `json:"accounts"`
}

type Failure struct {
	EventID    id.Event  `json:"eventId"`
	OccurredAt time.Time `json:"occurredAt"`
	// Null for a number that has no account.
	UserID *id.User `json:"userId"`
	// The last two never sign in alone.
	SignInMethod events.Method `json:"signInMethod,omitzero"`
	// An error code.
	Refusal fault.Code `json:"refusal"`
	// How many alike attempts it stands for.
	Count  int           `json:"count"`
	Device events.Device `json:"device"`
}

type FailureCount struct {
	From    time.Time  `json:"from"`
	Refusal fault.Code `json:"refusal"`
	Count   int        `json:"count"`
}

type Entry struct {
	EventID    id.Event  `json:"eventId"`
	Revision   uint64    `json:"revision"`
	OccurredAt time.Time `json:"occurredAt"`
	Type       string    `json:"type"`
	// For people. Its wording may change.
	Summary string       `json:"summary"`
	Actor   events.Actor `json:"actor"`
	TraceID string       `json:"traceId,omitzero"`
	// The request that caused the event.
	Origin Origin `json:"origin"`
	// Why this event cannot be trusted. One that cannot even be read has the time of the one before.
	Problem   string     `json:"problem,omitzero"`
	SessionID id.Session `json:"sessionId,omitzero"`
	FamilyID  id.Family  `json:"familyId,omitzero"`
	ExpiresAt time.Time  `json:"expiresAt,omitzero"`
	Device    Device     `json:"device,omitzero"`
	// The last two never sign in alone.
	SignInMethod  events.Method    `json:"signInMethod,omitzero"`
	RevokedReason events.Reason    `json:"revokedReason,omitzero"`
	Operation     events.Operation `json:"operation,omitzero"`
	// Whom an admin looked at.
	UserID id.User `json:"userId,omitzero"`
	// Support is not given the reason for a legal hold.
	Comment string `json:"comment,omitzero"`
	// The error code that a sign-in got.
	Refusal fault.Code `json:"refusal,omitzero"`
	// How many got it.
	Attempts int `json:"attempts,omitzero"`
	// A sign-in on an unknown device, or a session that turns up on another.
	NewDevice bool `json:"newDevice,omitzero"`
	// The number that received the SMS code of a sign-in or a step-up.
	CodeSentTo string `json:"codeSentTo,omitzero"`
	// The one that was set.
	Status events.Status `json:"status,omitzero"`
	// It makes a reset an undo.
	UndoSince string `json:"undoSince,omitzero"`
	// How many routine refreshes the entry stands for.
	Count int `json:"count,omitzero"`
	// The last of those refreshes, or the end of a lockout or of an approval's time.
	Until time.Time `json:"until,omitzero"`
	// The comment then says what the approval is for.
	ApprovalID id.Approval `json:"approvalId,omitzero"`
}

type State struct {
	UserID id.User   `json:"userId"`
	At     time.Time `json:"at"`
	// Archived means closed.
	Status              events.Status `json:"status,omitzero"`
	FirstName           string        `json:"firstName,omitzero"`
	HasPinCode          bool          `json:"hasPinCode"`
	HasPassword         bool          `json:"hasPassword"`
	TwoFactorEnabled    bool          `json:"twoFactorEnabled"`
	StrongSignInEnabled bool          `json:"strongSignInEnabled,omitzero"`
	HasTOTP             bool          `json:"hasTotp,omitzero"`
	HasPasskey          bool          `json:"hasPasskey,omitzero"`
	Held                bool          `json:"held,omitzero"`
	LockoutUntil        time.Time     `json:"lockoutUntil,omitzero"`
	// For people. Its wording may change.
	Summary string `json:"summary,omitzero"`
	// Whether the hash chain holds up to `at`. Archived events may be left unread.
	ChainIntact bool      `json:"chainIntact"`
	Sessions    []Session `json:"sessions"`
}

type Session struct {
	ID          id.Session    `json:"id"`
	FamilyID    id.Family     `json:"familyId"`
	Status      SessionStatus `json:"status,omitzero"`
	SignedInAt  time.Time     `json:"signedInAt"`
	CreatedAt   time.Time     `json:"createdAt"`
	ExpiresAt   time.Time     `json:"expiresAt"`
	Device      Device        `json:"device"`
	OnProbation bool          `json:"onProbation,omitzero"`
}

type Export struct {
	ExportedAt   time.Time       `json:"exportedAt"`
	Profile      Profile         `json:"profile"`
	RegisteredAt time.Time       `json:"registeredAt"`
	ReferrerURL  *string         `json:"referrerUrl"`
	Sessions     []ActiveSession `json:"sessions"`
	Passkeys     []Passkey       `json:"passkeys"`
	History      []OwnEntry      `json:"history"`
}

type OwnEntry struct {
	OccurredAt time.Time     `json:"occurredAt"`
	Type       string        `json:"type"`
	Summary    string        `json:"summary"`
	Comment    string        `json:"comment,omitzero"`
	ByStaff    bool          `json:"byStaff,omitzero"`
	Origin     events.Device `json:"origin,omitzero"`
}

// The request that caused the event.
type Origin struct {
	// False for an event that was stored without one.
	Recorded bool `json:"recorded"`
	events.Device
	// Where the address is, as far as the files of IDENTITY_GEOIP_FILES know today.
	Location geo.Location `json:"location,omitzero"`
	// The session whose token it showed.
	SessionID id.Session `json:"sessionId,omitzero"`
}

type Action string

const (
	Revoke       Action = "revoke"
	Block        Action = "block"
	Unblock      Action = "unblock"
	Unlock       Action = "unlock"
	Move         Action = "move"
	Reset        Action = "reset"
	Undo         Action = "undo"
	Reopen       Action = "reopen"
	EndProbation Action = "endProbation"
	Erase        Action = "erase"
	Download     Action = "download"
	Deny         Action = "deny"
)

// Give exactly one of ipAddress and deviceId.
type Ban struct {
	Source
	Seconds int `json:"seconds"`
}

type Target struct {
	UserID id.User `json:"userId"`
	// For undo.
	UndoSince time.Time `json:"undoSince,omitzero"`
	// For endProbation.
	SessionID id.Session `json:"sessionId,omitzero"`
}

type Request struct {
	ID     id.Request `json:"id"`
	Action Action     `json:"action,omitzero"`
	// In the order in which they are carried out.
	Steps []Action `json:"steps"`
	// Give exactly one of ipAddress and deviceId.
	Denial      Ban           `json:"denial,omitzero"`
	Reach       Reach         `json:"reach,omitzero"`
	Status      RequestStatus `json:"status,omitzero"`
	Reason      string        `json:"reason"`
	PhoneNumber string        `json:"phoneNumber,omitzero"`
	AskedBy     events.Person `json:"askedBy"`
	AskedAt     time.Time     `json:"askedAt"`
	ExpiresAt   time.Time     `json:"expiresAt"`
	DecidedBy   events.Person `json:"decidedBy,omitzero"`
	DecidedAt   time.Time     `json:"decidedAt,omitzero"`
	// Why it was declined, or has expired early.
	Note string `json:"note,omitzero"`
	// How far the asker had verified the caller, in a request for one account that needs a supervisor. It is given when one request is read.
	Caller *Caller `json:"caller,omitzero"`
	// Stands for the accounts as their effects show them. An approval repeats it.
	Seen     string           `json:"seen,omitzero"`
	Accounts []RequestAccount `json:"accounts"`
}

type RequestStatus string

const (
	Waiting    RequestStatus = "Waiting"
	Running    RequestStatus = "Running"
	Done       RequestStatus = "Done"
	Incomplete RequestStatus = "Incomplete"
	Declined   RequestStatus = "Declined"
	Lapsed     RequestStatus = "Expired"
)

// Show the client's name, the details and any binding message, since those are what she signs.
type Approval struct {
	ID id.Approval `json:"id"`
	// It is pin-console if support is verifying a caller.
	ClientID   events.App `json:"clientId"`
	ClientName string     `json:"clientName"`
	// The one act that an approval is for (RFC 9396). Texts are single lines without invisible or reordering characters.
	AuthorizationDetails []events.Act `json:"authorizationDetails"`
	// What the client shows or says too, so that she can compare.
	BindingMessage string    `json:"bindingMessage,omitzero"`
	AskedAt        time.Time `json:"askedAt"`
	ExpiresAt      time.Time `json:"expiresAt"`
	// The proofs that she can give it with, the best first.
	Methods []events.Method `json:"methods"`
	// All of the above as canonical JSON. Its SHA-256 is the passkey's challenge.
	Statement string `json:"statement"`
	// For navigator.credentials.get, if she has a passkey.
	PasskeyOptions json.RawMessage `json:"passkeyOptions,omitempty"`
}

type Caller struct {
	// Denied means that the owner says she did not ask for it or, within the last hour, for anyone's, and Used that an earlier request has had the verification.
	Status CallerStatus `json:"status,omitzero"`
	// What the agent reads out, while it waits.
	Number  string    `json:"number,omitzero"`
	AskedAt time.Time `json:"askedAt,omitzero"`
	// Until when she can answer, or a request can use her answer.
	ExpiresAt time.Time      `json:"expiresAt,omitzero"`
	Verified  *events.Assent `json:"verified,omitzero"`
}

// Denied means that the owner says she did not ask for it or, within the last hour, for anyone's, and Used that an earlier request has had the verification.
type CallerStatus string

const (
	CallerNotAsked  CallerStatus = "NotAsked"
	CallerWaiting   CallerStatus = "Waiting"
	CallerVerified  CallerStatus = "Verified"
	CallerUsed      CallerStatus = "Used"
	CallerDeclined  CallerStatus = "Declined"
	CallerDenied    CallerStatus = "Denied"
	CallerCancelled CallerStatus = "Cancelled"
	CallerExpired   CallerStatus = "Expired"
)

type RequestAccount struct {
	Target
	// Whose the account is. It is given when one request is read that no longer waits.
	Owner *Owner `json:"owner,omitzero"`
	// The other requests that are still to change the account.
	Conflicts []Conflict `json:"conflicts,omitempty"`
	// What the action would do now.
	Effect *Effect `json:"effect,omitzero"`
	// It was done in full unless there is a refusal.
	Result *Result `json:"result,omitzero"`
}

// Whose the account is. It is given when one request is read that no longer waits.
type Owner struct {
	PhoneNumber string `json:"phoneNumber"`
	FirstName   string `json:"firstName"`
}

type Conflict struct {
	ID id.Request `json:"id"`
	// In the order in which they are carried out.
	Steps []Action `json:"steps"`
}

// What the action would do now.
type Effect struct {
	Owner
	LastSignInAt *time.Time       `json:"lastSignInAt"`
	Changes      []Difference     `json:"changes"`
	EndsSessions int              `json:"endsSessions"`
	Trusts       Device           `json:"trusts,omitzero"`
	Remaining    []events.Setting `json:"remaining,omitempty"`
	// The error code with which a step would fail. The changes are those of the other steps.
	Refusal fault.Code `json:"refusal,omitzero"`
	// In the order in which they are carried out.
	NotDone []Action `json:"notDone,omitempty"`
	// The account that has the number of a move, or has left it lately.
	TakenBy id.User `json:"takenBy,omitzero"`
	// The history for an undo could not be read in time. It can be approved all the same.
	Unknown bool `json:"unknown,omitzero"`
	// The account was blocked or closed after the request, which will therefore not open it.
	BarredSince bool `json:"barredSince,omitzero"`
	// The account is no longer as the asker saw it.
	ChangedSince bool `json:"changedSince,omitzero"`
}

type Difference struct {
	Setting string `json:"setting"`
	From    string `json:"from"`
	To      string `json:"to"`
}

// It was done in full unless there is a refusal.
type Result struct {
	RevokedSessionsCount int `json:"revokedSessionsCount"`
	// Archived means closed.
	Status    events.Status    `json:"status,omitzero"`
	Undone    []events.Setting `json:"undone,omitempty"`
	Remaining []events.Setting `json:"remaining,omitempty"`
	Refusal   fault.Code       `json:"refusal,omitzero"`
	// In the order in which they are carried out.
	NotDone []Action `json:"notDone,omitempty"`
}

type Change struct {
	UserID         id.User           `json:"-"`
	IdempotencyKey id.IdempotencyKey `json:"-"`
	SessionID      *id.Session       `json:"sessionId,omitzero"`
	Reason         string            `json:"reason,omitzero"`
	FollowRotation bool              `json:"followRotation,omitzero"`
	PhoneNumber    phone.Number      `json:"phoneNumber,omitzero"`
	Mode           *string           `json:"-"`
	Claims         json.RawMessage   `json:"claims,omitzero"`
	UndoSince      *time.Time        `json:"undoSince,omitzero"`
}

type Search struct {
	IPAddress string    `json:"ipAddress,omitzero"`
	DeviceID  string    `json:"deviceId,omitzero"`
	Email     string    `json:"email,omitzero"`
	From      time.Time `json:"from,omitzero"`
	To        time.Time `json:"to,omitzero"`
	Limit     int       `json:"limit,omitzero"`
	Cursor    string    `json:"cursor,omitzero"`
}
