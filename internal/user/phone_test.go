package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

const newNumber phone.Number = "+79990001122"

var (
	moveCode    = Code{RequestID: id.CodeRequest{8}, Hash: "right"}
	moveStarted = &events.PhoneMoveStarted{Phone: events.Private(newNumber), RequestID: moveCode.RequestID}
	moved       = &events.PhoneChanged{Phone: events.Private(newNumber), Proven: true, RequestID: moveCode.RequestID}
)

func requestMove(u *User, now time.Time) ([]events.Event, error) {
	return u.RequestMove(byMobile, newNumber, moveCode, policy, now)
}

func confirmMove(hash events.CodeHash) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.Move(byMobile, Guess{moveCode.RequestID, hashing(hash)}, events.Device{}, now)
	}
}

func TestAMoveNeedsItsOwnCodeWhichSignsNobodyIn(t *testing.T) {
	s := given(t, registered, signedIn(mobile), signedIn(laptop)).times(10, codeRequested("his")).does(requestMove)
	s.when(requestMove).thenRefused(fault.RateLimited.RetryAfter(time.Minute))
	s.when(tryCodeFor(moveCode.RequestID, "right")).thenRefused(fault.ConfirmationInvalid)
	s.when(confirmMove("right")).then(moved, revoked(laptop, events.CredentialsChanged, anna))
	for range 5 {
		s.does(confirmMove("wrong"))
	}
	s.when(confirmMove("right")).thenRefused(fault.ConfirmationExhausted)
}

func TestAMoveSpendsEveryCodeAndBearsRepeating(t *testing.T) {
	s := given(t, registered, signedIn(mobile), codeRequested("right")).does(requestMove).does(confirmMove("right"))
	s.when(tryCode("right")).thenRefused(fault.ConfirmationInvalid)
	s.when(confirmMove("right")).then()
	s.when(confirmMove("wrong")).thenRefused(fault.ConfirmationInvalid)
	s.and(&events.PhoneChanged{Phone: events.Private(number)}).when(confirmMove("right")).thenRefused(fault.ConfirmationInvalid)
}

func TestACodeForTheNewNumberFinishesAMoveOfFormat2ThatWasCutShort(t *testing.T) {
	given(t, registered, moveStarted).when(func(u *User, now time.Time) ([]events.Event, error) {
		return u.RequestCode(code, Attempt{Phone: newNumber}, policy, now)
	}).then(&events.PhoneChanged{Phone: moved.Phone, Proven: true}, codeRequested("right"))
}

func TestAFormerNumberIsKeptFromOthersForThirtyDays(t *testing.T) {
	giveUp := func(u *User, now time.Time) ([]events.Event, error) { return u.GiveUpNumber(number, now) }
	s := given(t, registered, signedIn(mobile), moved).after(Quarantine - time.Second)
	s.when(requestCode).thenRefused(ErrFormerNumber)
	s.when(giveUp).thenRefused(fault.PhoneTaken)
	s.after(time.Second).when(requestCode).thenRefused(ErrNumberFree)
	s.when(giveUp).then()
}
