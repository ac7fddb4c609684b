package id

import (
	"encoding/binary"

	"github.com/google/uuid"
)

// A session's id is its family's id with the generation in the last four
// bytes. So any sid, however old, leads to its device without a look-up, and a
// family's state need not remember its ancestors. Session ids are not secrets.
const generationOffset = 12

// NewFamily returns a random id, which is also that of the family's first session.
func NewFamily() Family { return FamilyOf(Session(uuid.New())) }

// SessionOf names a generation of a family. The sign-in is generation 0.
func SessionOf(f Family, generation uint32) Session {
	s := Session(f)
	binary.BigEndian.PutUint32(s[generationOffset:], generation)
	return s
}

// FamilyOf names the family that s belongs to.
func FamilyOf(s Session) Family { return Family(SessionOf(Family(s), 0)) }

// Generation counts the rotations that led to s.
func Generation(s Session) uint32 { return binary.BigEndian.Uint32(s[generationOffset:]) }

// Parent names the session that s replaced, or none for a sign-in.
func Parent(s Session) Session {
	if Generation(s) == 0 {
		return Session{}
	}
	return SessionOf(FamilyOf(s), Generation(s)-1)
}

// Successor names the session that replaces s.
func Successor(s Session) Session { return SessionOf(FamilyOf(s), Generation(s)+1) }
