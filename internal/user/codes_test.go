package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

var (
	code      = Code{RequestID: id.CodeRequest{4}, Hash: "right"}
	wrongCode = &events.SignInFailed{Method: events.SMS, RequestID: code.RequestID}
	onMobile  = Attempt{Family: id.FamilyOf(mobile)}
)

func codeRequested(hash events.CodeHash) *events.CodeRequested {
	return &events.CodeRequested{RequestID: code.RequestID, ExpiresAt: now.Add(5 * time.Minute), Hash: events.Private(hash)}
}

func signedInByCode() events.Event {
	signIn := signedInBy(events.SMS, mobile)
	signIn.RequestID = code.RequestID
	return signIn
}

func requestCode(u *User, now time.Time) ([]events.Event, error) {
	return u.RequestCode(code, Attempt{Phone: number}, policy, now)
}

func hashing(hash events.CodeHash) func(id.CodeRequest) []events.CodeHash {
	return func(id.CodeRequest) []events.CodeHash { return []events.CodeHash{"under another key", hash} }
}

func tryCode(hash events.CodeHash) rule { return tryCodeFor(code.RequestID, hash) }

func tryCodeFor(request id.CodeRequest, hash events.CodeHash) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.SignIn(Guess{request, hashing(hash)}, onMobile, policy, now)
	}
}

func TestTheFirstRequestForACodeRegistersTheNumber(t *testing.T) {
	given(t).when(requestCode).then(registered, codeRequested("right"))
	given(t, registered).when(requestCode).then(codeRequested("right"))
	given(t, registered, erased).when(requestCode).thenRefused(ErrNumberFree)
}

func TestABarredUsersRequestCountsButHasNoCode(t *testing.T) {
	given(t, registered, statusSet(events.Blocked)).when(requestCode).then(codeRequested(""))
}

func TestARequestThatIsSentAgainGetsNoSecondCode(t *testing.T) {
	again := func(u *User, now time.Time) ([]events.Event, error) {
		return u.RequestCode(Code{RequestID: code.RequestID, MayRepeat: true}, Attempt{Phone: number}, policy, now)
	}
	s := given(t, registered, codeRequested("right"))
	s.when(again).then()
	s.after(5 * time.Minute).when(again).thenRefused(fault.ConfirmationExpired)
}

func TestANumberGetsOneCodeAMinuteFiveAnHourAndTenADay(t *testing.T) {
	for requests, wait := range map[int]time.Duration{1: time.Minute, 4: time.Minute, 5: time.Hour, 10: day} {
		s := given(t, registered).times(requests, codeRequested("earlier"))
		equal(t, s.user.ResendAt(code.RequestID, policy, now), now.Add(wait))
		s.after(wait - time.Second).when(requestCode).thenRefused(fault.RateLimited.RetryAfter(time.Second))
		equal(t, s.after(time.Second).when(requestCode).refusal, nil)
	}
}

func TestWithoutThrottlingAnyNumberOfCodesIsSent(t *testing.T) {
	unthrottled := policy
	unthrottled.Throttle = false
	s := given(t, registered).times(10, codeRequested("earlier"))
	s.when(func(u *User, now time.Time) ([]events.Event, error) {
		return u.RequestCode(code, Attempt{Phone: number}, unthrottled, now)
	}).then(codeRequested("right"))
	equal(t, s.user.ResendAt(code.RequestID, unthrottled, now), now.Add(time.Minute))
}

func TestASignInWaivesTheCooldownOnce(t *testing.T) {
	s := given(t, registered, codeRequested("right"), signedInByCode())
	s.when(requestCode).then(codeRequested("right"))
	s.and(codeRequested("right")).when(requestCode).thenRefused(fault.RateLimited)
}

func TestAWithdrawnCodeCostsNoWaitAndDoesNotSignIn(t *testing.T) {
	withdraw := func(u *User, _ time.Time) ([]events.Event, error) { return u.WithdrawCode(code.RequestID), nil }
	notSent := &events.CodeNotSent{RequestID: code.RequestID}
	s := given(t, registered, codeRequested("right"))
	s.when(withdraw).then(notSent)
	s.and(notSent).when(withdraw).then()
	s.when(tryCode("right")).thenRefused(fault.ConfirmationInvalid)
	s.when(requestCode).then(codeRequested("right"))
}

func TestTheRightCodeSignsInOnceAndConfirmsTheNumber(t *testing.T) {
	s := given(t, registered, codeRequested("right"))
	s.when(tryCode("right")).then(signedInByCode())
	s.and(signedInByCode()).when(tryCode("right")).thenRefused(fault.ConfirmationInvalid)
	equal(t, s.after(time.Hour).and(signedInBy(events.SMS, laptop)).user.Profile(), Profile{
		ID: anna, Status: events.Active, Phone: number, RegisteredAt: now, PhoneConfirmedAt: now, LastSignInAt: now.Add(time.Hour),
	})
}

func TestTheFifthWrongCodeExhaustsTheRequest(t *testing.T) {
	s := given(t, registered, codeRequested("right")).times(3, wrongCode)
	s.when(tryCode("wrong")).thenRefused(fault.ConfirmationInvalid, wrongCode)
	s.and(wrongCode).when(tryCode("wrong")).thenRefused(fault.ConfirmationExhausted, wrongCode)
	s.and(wrongCode).when(tryCode("right")).thenRefused(fault.ConfirmationExhausted)
}

var (
	laterRequest = &events.CodeRequested{RequestID: id.CodeRequest{5}, ExpiresAt: now.Add(6 * time.Minute),
		Hash: events.Private[events.CodeHash]("later")}
	wrongForLater = &events.SignInFailed{Method: events.SMS, RequestID: laterRequest.RequestID}
	wrongForBoth  = &events.SignInFailed{Method: events.SMS, RequestID: laterRequest.RequestID, AlsoTried: []id.CodeRequest{code.RequestID}}
)

func TestAnEarlierCodeSignsInUnderALaterRequestAndUsesUpBoth(t *testing.T) {
	signIn := signedInBy(events.SMS, mobile)
	signIn.RequestID, signIn.LaterRequestID = code.RequestID, laterRequest.RequestID
	s := given(t, registered, codeRequested("right"), laterRequest)
	s.when(tryCodeFor(laterRequest.RequestID, "right")).then(signIn)
	s.and(signIn).when(tryCode("right")).thenRefused(fault.ConfirmationInvalid)
	s.when(tryCodeFor(laterRequest.RequestID, "later")).thenRefused(fault.ConfirmationInvalid)
}

func TestNoCodeWorksAfterFiveWrongGuessesWhicheverRequestTheyName(t *testing.T) {
	s := given(t, registered, codeRequested("right")).times(3, wrongCode).and(laterRequest)
	s.when(tryCodeFor(laterRequest.RequestID, "wrong")).thenRefused(fault.ConfirmationInvalid, wrongForBoth)
	s.times(2, wrongForBoth).when(tryCode("right")).thenRefused(fault.ConfirmationExhausted)
	s.when(tryCode("wrong")).thenRefused(fault.ConfirmationInvalid, wrongCode) // it is only this request's fourth
	s.when(tryCodeFor(laterRequest.RequestID, "right")).thenRefused(fault.ConfirmationInvalid, wrongForLater)
	equal(t, s.when(tryCodeFor(laterRequest.RequestID, "later")).refusal, nil)
}

func TestAnEarlierCodeThatIsUsedOrExpiredStaysSo(t *testing.T) {
	tryEarlier := tryCodeFor(laterRequest.RequestID, "right")
	given(t, registered, codeRequested("right"), signedInByCode(), laterRequest).when(tryEarlier).thenRefused(fault.ConfirmationInvalid,
		wrongForLater)
	s := given(t, registered, codeRequested("right"), laterRequest).after(5 * time.Minute)
	s.when(tryEarlier).thenRefused(fault.ConfirmationInvalid, wrongForLater)
}

func TestALockedOutUserIsToldToWaitInsteadOfGettingACode(t *testing.T) {
	s := given(t, registered, lockedOut)
	s.when(requestCode).thenRefused(fault.UserLockedOut.RetryAfter(15 * time.Minute))
	equal(t, s.after(15*time.Minute).when(requestCode).refusal, nil)
	given(t, registered, lockedOut, statusSet(events.Blocked)).when(requestCode).then(codeRequested(""))
}

func TestACodeExpires(t *testing.T) {
	given(t, registered, codeRequested("right")).after(5 * time.Minute).when(tryCode("right")).thenRefused(fault.ConfirmationExpired)
}

func TestNoCodeSignsInAUserWhoIsBarredLockedOutOrErased(t *testing.T) {
	for event, refusal := range map[events.Event]error{
		statusSet(events.Blocked): fault.UserBlocked, statusSet(events.Closed): fault.UserBlocked,
		lockedOut: fault.UserLockedOut.RetryAfter(15 * time.Minute), erased: fault.SignInFailed,
	} {
		given(t, registered, codeRequested("right"), event).when(tryCode("right")).thenRefused(refusal)
	}
}

func TestCodesLostInAnOutageCostNoAllowanceButGiveNoMoreGuesses(t *testing.T) {
	for name, c := range map[string]struct {
		guesses bool
		codes   int
	}{"the owner waits": {false, codesPerDay + excusedCodesPerDay}, "someone guesses": {true, codesPerDay}} {
		s, codes := given(t, registered), 0
		for minute := range 23 * 60 {
			code := Code{RequestID: id.NewCodeRequest(), Hash: "right"}
			if requested, err := s.after(time.Minute).user.RequestCode(code, Attempt{Phone: number}, policy, s.now); err == nil {
				s.and(requested...).and(s.user.DoubtCode(code.RequestID)...)
				codes++
			}
			if latest := s.user.codes[len(s.user.codes)-1]; c.guesses && minute%codesPerHour == codesPerHour-1 {
				wrong := Guess{latest.ID, func(id.CodeRequest) []events.CodeHash { return nil }}
				failure, _ := s.user.SignIn(wrong, Attempt{Phone: number}, policy, s.now)
				s.and(failure...)
			}
		}
		if codes != c.codes {
			t.Errorf("%s: got %d codes in a day, want %d", name, codes, c.codes)
		}
	}
}
