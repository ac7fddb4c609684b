package id

import (
	"encoding/hex"
	"errors"
	"slices"
)

// Approval identifies one approval. It begins with its user's id, so that it leads to her stream without any table.
type Approval [32]byte

// NewApproval returns a random id.
func NewApproval(of User) Approval {
	random := NewTicket()
	return Approval(slices.Concat(of[:], random[:]))
}

// User returns whose it is.
func (a Approval) User() User { return User(a[:]) }

// IsZero reports whether a names nothing.
func (a Approval) IsZero() bool { return a == Approval{} }

func (a Approval) String() string { return hex.EncodeToString(a[:]) }

// MarshalText writes 64 hexadecimal digits.
func (a Approval) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads them in either letter case.
func (a *Approval) UnmarshalText(text []byte) error {
	read, err := hex.AppendDecode(nil, text)
	if err != nil || len(read) != len(a) {
		return errors.New("not an approval's id")
	}
	*a = Approval(read)
	return nil
}
