package wire

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// Action is what staff can ask for.
type Action string

// The actions.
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

// Actions lists every Action.
var Actions = []Action{Revoke, Block, Unblock, Unlock, Move, Reset, Undo, Reopen, EndProbation, Erase, Download, Deny}

// Steps lists the actions that one request can join, in the order that is safe.
// The number goes first, since an undo or a reset lets in whoever has its SIM. What opens the account goes last.
var Steps = []Action{Move, Undo, Reset, Unlock, Reopen, Unblock}

// RequestStatus is how far a request has come.
type RequestStatus string

// The statuses of a request. Incomplete means that it was carried out, but not for every account in full.
const (
	Waiting    RequestStatus = "Waiting"
	Running    RequestStatus = "Running"
	Done       RequestStatus = "Done"
	Incomplete RequestStatus = "Incomplete"
	Declined   RequestStatus = "Declined"
	Lapsed     RequestStatus = "Expired"
)

// Target is an account of a request, with what its action needs.
type Target struct {
	UserID    id.User    `json:"userId"`
	UndoSince time.Time  `json:"undoSince,omitzero"`
	SessionID id.Session `json:"sessionId,omitzero"`
}

// Request is a change that one person has asked for, and that another decides.
type Request struct {
	ID     id.Request `json:"id"`
	Action Action     `json:"action"`
	// Steps has the action and those that were asked for with it, in the order in which they are carried out.
	Steps  []Action `json:"steps"`
	Denial Ban      `json:"denial,omitzero"`
	// Reach is whom a denial would touch, while it waits.
	Reach       Reach         `json:"reach,omitzero"`
	Status      RequestStatus `json:"status"`
	Reason      string        `json:"reason"`
	PhoneNumber string        `json:"phoneNumber,omitempty"`
	AskedBy     events.Person `json:"askedBy"`
	AskedAt     time.Time     `json:"askedAt"`
	ExpiresAt   time.Time     `json:"expiresAt"`
	DecidedBy   events.Person `json:"decidedBy,omitzero"`
	DecidedAt   time.Time     `json:"decidedAt,omitzero"`
	// Note is why it was declined, or has expired early.
	Note     string           `json:"note,omitempty"`
	Accounts []RequestAccount `json:"accounts"`
	// Seen stands for the accounts as the effects show them. An approval must repeat it.
	Seen string `json:"seen,omitempty"`
}

// RequestAccount has an Effect while its request waits, and a Result once it was carried out.
type RequestAccount struct {
	Target
	Effect *Effect `json:"effect,omitempty"`
	Result *Result `json:"result,omitempty"`
	// Owner stands in for the Effect's once the request no longer waits.
	Owner *Owner `json:"owner,omitempty"`
	// Conflicts are the other requests that are still to change the account.
	Conflicts []Conflict `json:"conflicts,omitempty"`
}

// Owner says whose an account is. The number is masked in a request for several.
type Owner struct {
	PhoneNumber string `json:"phoneNumber"`
	FirstName   string `json:"firstName"`
}

// Conflict is another request.
type Conflict struct {
	ID    id.Request `json:"id"`
	Steps []Action   `json:"steps"`
}

// Effect is what an action would do to an account now.
type Effect struct {
	Owner
	LastSignInAt *time.Time   `json:"lastSignInAt"`
	Changes      []Difference `json:"changes"`
	EndsSessions int          `json:"endsSessions"`
	// Trusts is the device whose probation would end.
	Trusts Device `json:"trusts,omitzero"`
	// Remaining is what an undo could not take back, and Refusal why the action would fail.
	Remaining []events.Setting `json:"remaining,omitempty"`
	Refusal   fault.Code       `json:"refusal,omitempty"`
	// NotDone has the steps that would be refused or left out. The changes are those of the others.
	NotDone []Action `json:"notDone,omitempty"`
	// TakenBy is the account that has the number of a move, or has left it lately.
	TakenBy id.User `json:"takenBy,omitzero"`
	// Unknown says that the history for an undo could not be read in time. The undo can be approved all the same.
	Unknown bool `json:"unknown,omitzero"`
	// ChangedSince says that the account is no longer as the asker saw it.
	ChangedSince bool `json:"changedSince,omitzero"`
	// BarredSince says that it was blocked or closed after the request, which will therefore not open it.
	BarredSince bool `json:"barredSince,omitzero"`
}

// Difference is a setting, or the status, before and after. Each value is for people, and an empty one means none.
type Difference struct {
	Setting string `json:"setting"`
	From    string `json:"from"`
	To      string `json:"to"`
}

// Result is what came of an action. It was done in full unless there is a Refusal.
type Result struct {
	RevokedSessionsCount int              `json:"revokedSessionsCount"`
	Status               events.Status    `json:"status,omitempty"`
	Undone               []events.Setting `json:"undone,omitempty"`
	Remaining            []events.Setting `json:"remaining,omitempty"`
	Refusal              fault.Code       `json:"refusal,omitempty"`
	// NotDone has the step that was refused, and those that were left out for that.
	NotDone []Action `json:"notDone,omitempty"`
}

// Link leads to the console, from the listener that gave it.
type Link struct {
	Path    string `json:"path"`
	OneTime bool   `json:"oneTime"`
}
