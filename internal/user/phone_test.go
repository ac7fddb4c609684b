package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/phone"
)

const newNumber phone.Number = "+79990001122"

var (
	moveCode    = Code{RequestID: id.CodeRequest{8}, Hash: "right"}
	moveStarted = &events.PhoneMoveStarted{Phone: events.Private(newNumber), RequestID: moveCode.RequestID}
	moved       = &events.PhoneChanged{Phone: events.Private(newNumber), Proven: true}
)

func requestMove(u *User, now time.Time) ([]events.Event, error) {
	return u.RequestMove(byMobile, newNumber, moveCode, policy, now)
}

func startMove(hash events.CodeHash) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.StartMove(byMobile, Guess{moveCode.RequestID, hashing(hash)}, events.Device{}, now)
	}
}

func TestAMoveNeedsItsOwnCodeWhichSignsNobodyIn(t *testing.T) {
	s := given(t, registered, signedIn(mobile), signedIn(laptop)).times(10, codeRequested("his")).does(requestMove)
	s.when(requestMove).thenRefused(fault.RateLimited.RetryAfter(time.Minute))
	s.when(tryCodeFor(moveCode.RequestID, "right")).thenRefused(fault.ConfirmationInvalid)
	s.when(startMove("right")).then(moveStarted, revoked(laptop, events.CredentialsChanged, anna))
	for range 5 {
		s.does(startMove("wrong"))
	}
	s.when(startMove("right")).thenRefused(fault.ConfirmationExhausted)
}

func TestAMoveSpendsTheOldNumbersCodesAndItsOwnOnlyAtTheEnd(t *testing.T) {
	s := given(t, registered, signedIn(mobile), codeRequested("right")).does(requestMove).and(moveStarted)
	s.when(tryCode("right")).thenRefused(fault.ConfirmationInvalid)
	s.when(startMove("right")).then(moveStarted)
	s.and(moved).when(startMove("right")).thenRefused(fault.ConfirmationInvalid)
	s.After(time.Minute).when(requestCode).thenRefused(fault.Unavailable)
}

func TestACodeForTheNewNumberFinishesAMoveThatWasCutShort(t *testing.T) {
	given(t, registered, moveStarted).when(func(u *User, now time.Time) ([]events.Event, error) {
		return u.RequestCode(code, Attempt{Phone: newNumber}, policy, now)
	}).then(moved, codeRequested("right"))
}

func TestUndoMovesBackOrBlocksIfTheNumberIsTaken(t *testing.T) {
	s := given(t, registered, signedIn(mobile))
	earlier := s.user.Clone()
	undo := func(isFree bool) rule {
		return func(u *User, _ time.Time) ([]events.Event, error) {
			restoring, _ := u.UndoMove(earlier, isFree)
			return restoring, nil
		}
	}
	s.when(undo(true)).then()
	s.and(moveStarted, moved).when(undo(true)).then(&events.PhoneMoveStarted{Phone: events.Private(number)})
	s.when(undo(false)).then(statusSet(events.Blocked))
}
