package user

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/compact"
	"pin.internal/identity/internal/platform/id"
)

// SnapshotVersion must change whenever User's fields or the meaning of Apply do. A snapshot of another costs a replay of the stream.
const SnapshotVersion = "11"

// SnapshotForm tells this release's snapshots from any that it would misread.
var SnapshotForm = fmt.Sprintf("%s/%x", SnapshotVersion, id.Digest([]byte(compact.Shape[snapshot]())))

type snapshot struct {
	Profile      *Profile
	Unblocked    *events.Status
	PinHash      *secret.Hash
	PasswordHash *secret.Hash
	Passkeys     *[]Passkey
	Second       *secondFactors
	Tickets      *usedTickets
	Epoch        *int
	Strangers    *allowance
	Devices      *[]knownDevice
	Codes        *[]codeRequest
	Moves        *[]move
	Sessions     *[]Session
	Answers      *[]StoredAnswer
	AnswerCount  *int
	PushedOutAt  *time.Time

	OwnPinHash, OwnPasswordHash *secret.Hash

	Blocked               *bool
	UndoLeft              *[]events.Setting `json:",omitempty"`
	UsedAt, FirstFactorAt *time.Time
	Probations            *[]probation `json:",omitempty"`
	Fills                 *[]fill      `json:",omitempty"`
	UntrustedFailures     *int
	Former                *[]formerNumber `json:",omitempty"`
	MovedBy               *id.CodeRequest
	SignIns               *int
	Endings               *[]ending `json:",omitempty"`
	LatestAt              *time.Time
	FirstFactor           *events.FirstFactorPassed
	UnlockedAt            *time.Time

	// Trusted is written even if it is empty, since a base without it is of format 3.
	Trusted  *[]id.KnownDevice
	Exposed  *[]exposure      `json:",omitempty"`
	Planted  *[]plant         `json:",omitempty"`
	Language *events.Language `json:",omitempty"`
	Messages *[]message       `json:",omitempty"`
	Contest  *contest
	BarredBy *int

	Pinned    *[]id.Passkey `json:",omitempty"`
	Ages      *ages         `json:",omitempty"`
	Approvals *approvals    `json:",omitempty"`
}

func (u *User) fields() snapshot {
	return snapshot{
		&u.profile, &u.unblocked, &u.pinHash, &u.passwordHash, &u.passkeys, &u.second, &u.tickets, &u.epoch, &u.strangers, &u.devices,
		&u.codes, &u.moves, &u.sessions, &u.answers, &u.answerCount, &u.pushedOutAt, &u.ownPinHash, &u.ownPasswordHash,
		&u.blocked, &u.undoLeft, &u.usedAt, &u.firstFactorAt, &u.probations, &u.fills, &u.untrustedFailures, &u.former, &u.movedBy,
		&u.signIns, &u.endings, &u.latestAt, &u.firstFactor, &u.unlockedAt, &u.trusted, &u.exposed, &u.planted, &u.language, &u.messages,
		&u.contest, &u.barredBy, &u.pinned, &u.ages, &u.approvals,
	}
}

// AppendSnapshot adds the whole state to some bytes, personal data and hashes included. Seal it before it leaves memory.
func (u *User) AppendSnapshot(to []byte) []byte { return compact.Append(to, new(u.fields())) }

// FromSnapshot reads what AppendSnapshot wrote under the same SnapshotForm.
func FromSnapshot(data []byte) (*User, error) {
	u := new(User)
	return u, compact.Read(data, new(u.fields()))
}

// Base returns the same as a snapshot holds, in the form that stands in for archived events. It has no version.
func (u *User) Base() ([]byte, error) {
	return json.Marshal(u.fields(), json.OmitZeroStructFields(true), jsontext.AllowInvalidUTF8(true))
}

// FromBase reads what Base wrote, in this release or in any earlier one.
func FromBase(data []byte) (*User, error) {
	u := &User{signIns: -1}
	err := json.Unmarshal(data, new(u.fields()), json.RejectUnknownMembers(true)) // so a renamed field cannot go unnoticed
	if u.signIns < 0 {
		u.signIns = 0
		u.completeFormat2()
	}
	if u.trusted == nil {
		u.completeFormat3()
	}
	return u, err
}

// completeFormat3 brings a base of that format up to date. There a device was trusted unless it had a probation, and a PIN or password
// that was filled in stood in the account's place. A browser's step-up stood in its sign-in's, where every app would now get it.
func (u *User) completeFormat3() {
	devices, asOf := []id.KnownDevice{}, later(u.latestAt, u.usedAt) // its factors and its trust are at least so old
	for _, d := range u.devices {
		devices = append(devices, d.ID)
	}
	for i, s := range u.sessions {
		if s.App == events.HostedPages && s.Assurance.At.After(s.SignedInAt) {
			u.sessions[i].Evidence = Evidence{Assurance: Assurance{At: s.SignedInAt, Method: s.Assurance.Method}}
		}
		if p := u.probation(s.KnownDevice); p != nil {
			p.Arrival = Arrival{s.SignedInAt, s.Assurance.Method, s.Platform, s.Device}
		}
		devices = append(devices, s.KnownDevice)
	}
	for _, device := range devices {
		if u.probation(device) == nil {
			u.trust(device, asOf)
		}
	}
	for method, setting := range secretSettings {
		if i := slices.IndexFunc(u.fills, func(f fill) bool { return f.Setting == setting }); i >= 0 {
			c := u.credentialFields(method)
			u.fills[i].Hash, *c.hash, *c.isSet = *c.hash, "", false
		}
	}
	u.dateFactors(factors{}, asOf)
}

// completeFormat2 works out what a base of that format does not say.
func (u *User) completeFormat2() {
	p := u.profile
	u.blocked = p.Status == events.Blocked || p.Status == events.Closed && u.unblocked == events.Blocked
	if u.unblocked == events.Blocked {
		if u.unblocked = events.Active; p.LastSignInAt.IsZero() && !p.Imported {
			u.unblocked = events.Invited
		}
	}
	u.usedAt = cmp.Or(p.LastSignInAt, p.RegisteredAt)
	for i, s := range u.sessions {
		u.sessions[i].Proved = events.Proof{Method: s.Assurance.Method, Strong: events.StrongProof{Method: s.Assurance.Strong}}.Methods()
		u.usedAt = later(u.usedAt, s.CreatedAt)
	}
}

// Impersonal returns what ending sessions takes, and an erasure keeps: nothing that was sealed with the user's key.
func (u *User) Impersonal() *User {
	p := u.profile
	bare := &User{
		profile:   Profile{ID: p.ID, Status: p.Status, Erased: p.Erased, Damaged: p.Damaged, Held: p.Held, RegisteredAt: p.RegisteredAt},
		unblocked: u.unblocked, blocked: u.blocked, undoLeft: u.undoLeft,
		answers: u.answers, answerCount: u.answerCount, pushedOutAt: u.pushedOutAt,
	}
	for _, s := range u.sessions {
		bare.sessions = append(bare.sessions, Session{ID: s.ID, ExpiresAt: s.ExpiresAt, LostEvents: s.LostEvents, App: s.App, Via: s.Via})
	}
	return bare
}
