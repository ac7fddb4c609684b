package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

func acted(key byte) events.Event { return &events.AdminActed{Key: id.IdempotencyKey{key}} }

func (s *scenario) remembers(key byte) bool {
	_, found := s.user.AnswerTo(id.IdempotencyKey{key}, s.now)
	return found
}

func TestAnAnswerIsKeptFor24HoursAndNoLonger(t *testing.T) {
	s := given(t, registered, acted(1))
	equal(t, s.after(day).remembers(1), true)
	equal(t, s.after(time.Second).remembers(1), false)
	equal(t, len(s.and(wrongPin).user.answers), 0)
	equal(t, s.user.HoldsEveryAnswer(s.now), true)
}

func TestTheStateSaysWhenItHasPushedAnAnswerOut(t *testing.T) {
	s := given(t, registered)
	earlier := s.user.Clone()
	holds := func() []bool {
		return []bool{s.remembers(1), s.user.HoldsEveryAnswer(s.now), s.user.HoldsAnswersSince(earlier)}
	}
	s.and(acted(1)).times(maxAnswers-1, acted(2))
	equal(t, holds(), []bool{true, true, true})
	s.and(acted(2))
	equal(t, holds(), []bool{false, false, false})
	equal(t, len(s.times(5000, acted(2)).user.answers), maxAnswers)
	equal(t, s.user.HoldsEveryAnswer(now.Add(day+time.Second)), true)
}
