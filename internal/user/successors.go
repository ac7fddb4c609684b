package user

import (
	"cmp"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// When a replaced cookie or refresh token comes again, it may be from another tab, from a device that lost the answer, or from a copy.
// Where nothing tells those apart, it is answered with a different successor. One device keeps only one of those.
// Two holders keep two, and when either is replaced, the other is found out.

// successors says which generations are good beside the newest.
type successors struct {
	// Skipped is how many lie between the newest and its parent, which is the one that it replaced.
	Skipped uint32 `json:",omitzero"`
	// Siblings counts the other successors of that parent. In a browser, the last of them are Twins of the newest:
	// they share one life, which began at Since.
	Siblings uint32    `json:",omitzero"`
	Twins    uint32    `json:",omitzero"`
	Since    time.Time `json:",omitzero"`
}

// behind counts the generations from one that is shown to the newest.
func (s *Session) behind(shown id.Session) int64 {
	return int64(id.Generation(s.ID)) - int64(id.Generation(shown))
}

// Replaces reports whether a generation is the parent of the newest.
func (s *Session) Replaces(shown id.Session) bool {
	return s.behind(shown) == int64(s.Successors.Skipped)+1
}

// isUnreplaced reports whether a generation is the newest, or one of its siblings.
func (s *Session) isUnreplaced(shown id.Session) bool {
	return 0 <= s.behind(shown) && s.behind(shown) <= int64(s.Successors.Siblings)
}

func (s *Session) twinsGivenAt() time.Time { return cmp.Or(s.Successors.Since, s.CreatedAt) }

func (s *Session) noteSuccessor(e *events.SessionRotated, at time.Time) {
	next := successors{Skipped: e.Skipped}
	if s.Replaces(e.Shown()) {
		next.Siblings = s.Successors.Siblings + 1
	}
	if e.Twin {
		next.Twins, next.Since = s.Successors.Twins+1, s.twinsGivenAt()
	}
	if next.Siblings == 0 { // its grace begins now, and not when its siblings were given
		for i := range min(int(e.Skipped), len(s.RotatedAt)) {
			s.RotatedAt[i] = at
		}
	}
	s.Successors = next
}
