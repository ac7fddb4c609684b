package user

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

const (
	// IdempotencyWindow is how long an idempotency key is remembered.
	IdempotencyWindow = day
	// maxAnswers bounds the state. An answer that is pushed out early is still in the stream.
	maxAnswers = 32
)

// StoredAnswer is the answer that an admin's change got, kept for a repeat under the same idempotency key.
type StoredAnswer struct {
	Key         id.IdempotencyKey
	Fingerprint []byte
	Result      events.AdminResult
	At          time.Time
}

// AnswerOf returns the answer that an event holds.
func AnswerOf(e *events.AdminActed, at time.Time) StoredAnswer {
	return StoredAnswer{Key: e.Key, Fingerprint: e.Fingerprint, Result: e.Result, At: at}
}

// Expired reports whether the key is free again.
func (a StoredAnswer) Expired(now time.Time) bool { return now.Sub(a.At) > IdempotencyWindow }

// AnswerTo returns the answer that was given under an idempotency key, if the state still holds it.
func (u *User) AnswerTo(key id.IdempotencyKey, now time.Time) (StoredAnswer, bool) {
	for _, answer := range u.answers {
		if answer.Key == key && !answer.Expired(now) {
			return answer, true
		}
	}
	return StoredAnswer{}, false
}

// HoldsEveryAnswer is false while an answer that has not expired is in the stream alone.
func (u *User) HoldsEveryAnswer(now time.Time) bool {
	return now.Sub(u.pushedOutAt) > IdempotencyWindow
}

// HoldsAnswersSince reports whether u holds every answer that was given since an earlier state.
func (u *User) HoldsAnswersSince(earlier *User) bool {
	return u.answerCount-earlier.answerCount <= maxAnswers
}

// AdminActedSince reports whether an admin has made a change since an earlier state.
func (u *User) AdminActedSince(earlier *User) bool { return u.answerCount != earlier.answerCount }

func (u *User) applyAnswer(answer StoredAnswer) {
	u.answers, u.answerCount = append(u.answers, answer), u.answerCount+1
}

func (u *User) forgetOldAnswers(now time.Time) {
	for len(u.answers) > maxAnswers || len(u.answers) > 0 && u.answers[0].Expired(now) {
		u.pushedOutAt = later(u.pushedOutAt, u.answers[0].At)
		u.answers = u.answers[1:]
	}
}
