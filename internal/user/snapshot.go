package user

import (
	"encoding/json"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
)

// SnapshotVersion must change whenever User's fields or the meaning of Apply do.
const SnapshotVersion = "3"

// ReadableSnapshots lists the versions that FromSnapshot turns into the right state. Any other costs a replay of the stream.
var ReadableSnapshots = []string{SnapshotVersion, "2", "1"}

type snapshot struct {
	Profile        *Profile
	Unblocked      *events.Status
	PinHash        *secret.Hash
	PasswordHash   *secret.Hash
	Failures       *int
	Codes          *[]codeRequest
	CooldownWaived *bool
	Sessions       *[]Session
	Answers        *[]StoredAnswer `json:"Marks"`
	AnswerCount    *int
	PushedOutAt    *time.Time
}

func (u *User) fields() snapshot {
	return snapshot{
		&u.profile, &u.unblocked, &u.pinHash, &u.passwordHash, &u.failures, &u.codes, &u.cooldownWaived, &u.sessions, &u.answers,
		&u.answerCount, &u.pushedOutAt,
	}
}

// Snapshot returns the whole state, personal data and hashes included. Seal it before it leaves memory.
func (u *User) Snapshot() ([]byte, error) { return json.Marshal(u.fields()) }

// FromSnapshot reads what Snapshot wrote.
func FromSnapshot(data []byte) (*User, error) {
	u := &User{}
	return u, json.Unmarshal(data, new(u.fields()))
}
