package user

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
)

// SnapshotVersion must change whenever User's fields or the meaning of Apply do. A snapshot of another costs a replay of the stream.
// The bases of archived streams are in this form too, and have no version. So FromSnapshot must read every earlier form.
const SnapshotVersion = "3"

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
}

func (u *User) fields() snapshot {
	return snapshot{
		&u.profile, &u.unblocked, &u.pinHash, &u.passwordHash, &u.passkeys, &u.second, &u.tickets, &u.epoch, &u.strangers, &u.devices,
		&u.codes, &u.moves, &u.sessions, &u.answers, &u.answerCount, &u.pushedOutAt, &u.ownPinHash, &u.ownPasswordHash,
	}
}

// Snapshot returns the whole state, personal data and hashes included. Seal it before it leaves memory.
func (u *User) Snapshot() ([]byte, error) {
	return json.Marshal(u.fields(), json.OmitZeroStructFields(true), jsontext.AllowInvalidUTF8(true))
}

// FromSnapshot reads what Snapshot wrote.
func FromSnapshot(data []byte) (*User, error) {
	u := &User{}
	return u, json.Unmarshal(data, new(u.fields()))
}

// Impersonal returns what ending sessions takes, and an erasure keeps: nothing that was sealed with the user's key.
func (u *User) Impersonal() *User {
	p := u.profile
	bare := &User{
		profile:   Profile{ID: p.ID, Status: p.Status, Erased: p.Erased, Damaged: p.Damaged, Held: p.Held, RegisteredAt: p.RegisteredAt},
		unblocked: u.unblocked, answers: u.answers, answerCount: u.answerCount, pushedOutAt: u.pushedOutAt,
	}
	for _, s := range u.sessions {
		bare.sessions = append(bare.sessions, Session{ID: s.ID, ExpiresAt: s.ExpiresAt, LostEvents: s.LostEvents})
	}
	return bare
}
