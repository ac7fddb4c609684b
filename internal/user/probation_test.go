package user

import (
	"errors"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

const threeDays = 3 * day

var (
	hisPhone = id.KnownDevice{13}
	// He is on mobile here, and she on laptop.
	onHisPhone = Attempt{Phone: number, Family: id.FamilyOf(mobile), NewDevice: hisPhone, Shown: []id.KnownDevice{hisPhone}}
	wary       = Policy{CodeTTL: time.Minute, SessionIdleTTL: 999 * day, SessionMaxTTL: 999 * day, Probation: threeDays}
)

func arrives(claim Claim, attempt Attempt) rule {
	return func(u *User, now time.Time) ([]events.Event, error) { return u.SignIn(claim, attempt, wary, now) }
}

// sms returns the claim to a code that has just been sent.
func (s *scenario) sms() Guess {
	request := id.NewCodeRequest()
	s.and(&events.CodeRequested{RequestID: request, ExpiresAt: s.now.Add(time.Minute), Hash: events.Private[events.CodeHash]("right")})
	return Guess{request, hashing("right")}
}

func (s *scenario) heComesBySMS() *scenario { return s.does(arrives(s.sms(), onHisPhone)) }

func (s *scenario) hisProbation() *Probation { return s.user.ProfileFor(mobile, s.now).Probation }

func inUse(t *testing.T, settings ...events.Event) *scenario {
	return given(t, registered, signedInOn(laptop, herLaptop)).and(settings...)
}

func TestOnlyTheFirstSignInAKnownDeviceAndAStrongProofAreTrustedAtOnce(t *testing.T) {
	equal(t, given(t, registered).heComesBySMS().hisProbation(), nil)
	equal(t, inUse(t, pinSet("hash")).does(arrives(rightPin, onHerLaptop)).hisProbation(), nil)
	equal(t, inUse(t, passkeyAdded).does(arrives(assertion(ticket(2), 0, "hers"), onHisPhone)).hisProbation(), nil)
	equal(t, inUse(t, pinSet("hash")).does(trySecret(rightPin, onHisPhone)).hisProbation(), nil) // it is turned off
	equal(t, given(t, imported(events.Active)).heComesBySMS().hisProbation() != nil, true)
	equal(t, given(t, imported(events.Invited)).heComesBySMS().hisProbation() != nil, true)
}

func TestTimeTrustsOnlyADeviceThatHasStayedSignedIn(t *testing.T) {
	s := inUse(t).heComesBySMS().after(threeDays - time.Second).heComesBySMS()
	equal(t, s.hisProbation(), &Probation{Until: now.Add(threeDays), Proofs: []events.Method{}, HasVoucher: true})
	equal(t, s.after(time.Second).hisProbation(), nil)

	s = inUse(t).heComesBySMS().does(signOut(mobile, false)).after(threeDays).heComesBySMS()
	equal(t, s.hisProbation().Until, now.Add(2*threeDays))
}

func TestTimeTrustsNoDeviceOnceATrustedOneHasBeenUsed(t *testing.T) {
	s := inUse(t).heComesBySMS().from(mobile, reads).from(id.Session{}, reads)
	equal(t, s.hisProbation().Until, now.Add(threeDays))
	s.from(laptop, reads).then(&events.ProbationProlonged{KnownDevices: []id.KnownDevice{hisPhone}})
	s.from(laptop, reads).then()
	equal(t, s.after(threeDays).does(signOut(mobile, false)).heComesBySMS().after(threeDays).hisProbation().Until, time.Time{})

	s = inUse(t).heComesBySMS().after(threeDays).and(signedInOn(laptop, herLaptop)).from(laptop, reads)
	equal(t, s.hisProbation(), nil)
}

func TestATrustedDeviceCountsAsUsedThoughHeHasSignedItOut(t *testing.T) {
	for _, try := range []events.Event{
		&events.CodeRequested{KnownDevice: herLaptop}, &events.SignInFailed{Method: events.PinCode, KnownDevice: herLaptop},
	} {
		s := inUse(t).heComesBySMS().does(signOut(mobile, true)).heComesBySMS().from(id.Session{}, happens(&events.CodeRequested{}))
		equal(t, s.hisProbation().Until, now.Add(threeDays))
		equal(t, s.from(id.Session{}, happens(try)).hisProbation().Until, time.Time{})

		untilOfANewDevice := func(n byte) time.Time {
			return s.from(id.Session{}, arrives(s.sms(), anotherDevice(n))).user.ProfileFor(id.Session{n}, now).Probation.Until
		}
		equal(t, untilOfANewDevice(4), time.Time{})
		s.does(arrives(s.sms(), onHerLaptop))
		equal(t, untilOfANewDevice(5), now.Add(threeDays))
		s.and(try, &events.SecurityReset{})
		equal(t, untilOfANewDevice(7), now.Add(threeDays))
	}
}

func TestHerTryCountsThoughHeHasHadHisOwnDeviceForgotten(t *testing.T) {
	s := inUse(t).heComesBySMS().and(signedOut(laptop), &events.SessionRevoked{SessionID: mobile, Forgets: true})
	s.and(&events.CodeRequested{KnownDevice: herLaptop}).from(id.Session{}, arrives(s.sms(), anotherDevice(4)))
	equal(t, s.user.ProfileFor(id.Session{4}, now).Probation.Until, time.Time{})
}

func TestASlipOnASignedInDeviceHoldsUpNoLaterOne(t *testing.T) {
	s := inUse(t).heComesBySMS().from(laptop, happens(&events.SignInFailed{Method: events.PinCode, KnownDevice: herLaptop}))
	s.from(id.Session{}, arrives(s.sms(), anotherDevice(4)))
	equal(t, s.user.ProfileFor(id.Session{4}, now).Probation.Until, now.Add(threeDays))
}

func TestAProbationOfFormat3EndsAsItWasTold(t *testing.T) {
	s := inUse(t, &events.UserSignedIn{SessionID: mobile, KnownDevice: hisPhone, Probation: events.Probation{Until: now.Add(threeDays)}})
	equal(t, s.after(threeDays).heComesBySMS().hisProbation(), nil)
}

func TestOnlyATrustedDeviceWithARecentProofVouches(t *testing.T) {
	vouch := func(by Caller, target id.Session) rule {
		return func(u *User, now time.Time) ([]events.Event, error) { return u.Vouch(by, target, now) }
	}
	s, her := inUse(t).heComesBySMS(), Caller{Session: laptop, ProvedAt: now}
	s.when(vouch(byMobile, mobile)).thenRefused(fault.OnProbation)
	s.when(vouch(Caller{Session: laptop}, mobile)).thenRefused(fault.ReauthenticationRequired)
	s.when(vouch(her, id.Session{99})).thenRefused(fault.SessionNotFound)
	s.does(vouch(her, mobile)).then(&events.ProbationEnded{SessionID: mobile, KnownDevice: hisPhone, Vouched: true})
	s.when(vouch(her, mobile)).then()
	equal(t, s.hisProbation(), nil)
}

func TestOnlyTrustedDevicesSeeOneThatWaitsAndItCannotHideBySigningOut(t *testing.T) {
	s := inUse(t).heComesBySMS()
	equal(t, len(s.user.NewDevicesFor(mobile, now)), 0)
	equal(t, s.user.NewDevicesFor(laptop, now)[0].SignedIn, true)
	waiting := s.does(signOut(mobile, false)).user.NewDevicesFor(laptop, now)[0]
	equal(t, []any{waiting.Session, waiting.SignedIn, waiting.Probation.Until}, []any{mobile, false, time.Time{}})
}

func TestADeviceOnProbationChangesNothingThatIsThere(t *testing.T) {
	s := inUse(t, named("Анна", ""), emailSet("anna@example.org"), pinSet("hash"), credentialSet(events.Password, "hash"), passkeyAdded).
		heComesBySMS()
	var tried settings
	for _, change := range []rule{
		updateProfile("Eve", ""), updateProfile("", "eve@example.net"), updateProfile("", "anna@example.org"), removeEmail,
		setCredential(events.PinCode), setCredential(events.Password), turnTwoFactorOn, requestMove, confirmMove("right"), closeAccount,
		addPasskey(byMobile, events.PasskeyAdded{}), removePasskey(byMobile), setStrong(byMobile, true), confirmTOTP(byMobile, 1),
	} {
		s.when(change).thenRefused(fault.OnProbation)
		refusal, _ := errors.AsType[*Probation](s.refusal)
		tried = append(tried, refusal.Tried)
	}
	equal(t, tried, settings{"", "email", "email", "email", "pinCode", "password", "twoFactor", "phoneNumber", "phoneNumber", "",
		"passkeys", "passkeys", "strongSignIn", "totp"})
	equal(t, s.user.ProfileFor(mobile, now).Email, "a***@e***.org")
	s.when(updateProfile("Анна", "a***@e***.org")).then()
	equal(t, s.does(signOut(mobile, true)).knowsHerLaptop(), true)
	equal(t, len(s.user.ActiveSessions(now)), 0)
}

func TestAMaskShowsNoShortPartWhole(t *testing.T) {
	equal(t, []string{MaskEmail("я@ya.ru"), MaskEmail("анна.п@почта.рф"), MaskEmail("a.b@host"), MaskEmail("odd")},
		[]string{"***@***.ru", "а***@п***.рф", "a***@***", "***@***"})
}

func TestProbationEndsEarlyOnlyWithTheBestThatTheAccountHad(t *testing.T) {
	s := inUse(t, pinSet("hash"), twoFactorOn).heComesBySMS()
	equal(t, s.does(stepUpBy(s.sms())).hisProbation().Proofs, []events.Method{events.PinCode})
	equal(t, s.does(stepUpBy(rightPin)).hisProbation(), nil)
	equal(t, s.user.family(id.FamilyOf(mobile)).Latest().Proved, []events.Method{events.PinCode, events.SMS})

	s = inUse(t, pinSet("hash")).does(arrives(rightPin, onHisPhone))
	equal(t, s.hisProbation().Proofs, []events.Method{events.SMS})
	equal(t, s.heComesBySMS().hisProbation(), nil)

	s = inUse(t, pinSet("hash"), passkeyAdded).heComesBySMS().does(stepUpBy(rightPin))
	equal(t, s.hisProbation().Proofs, []events.Method{events.Passkey})
	equal(t, s.does(stepUpBy(assertion(ticket(2), 0, "hers"))).hisProbation(), nil)
}

func TestThePasswordBeforeACodeCountsUnlessItWasFilledIn(t *testing.T) {
	for filledBy, stays := range map[id.KnownDevice]bool{{}: false, hisPhone: true} {
		s := inUse(t, twoFactorOn).heComesBySMS().after(time.Minute)
		s.and(&events.CredentialSet{Method: events.Password, Hash: events.Private(rightPin.Against), FilledBy: filledBy})
		s.does(func(u *User, now time.Time) ([]events.Event, error) {
			right := Comparison{Method: events.Password, Against: "hash", Matched: true, BeforeCode: true}
			return u.VerifyPassword(right, onHisPhone, code, wary, now)
		})
		equal(t, s.refusal, nil)
		s.does(arrives(Guess{code.RequestID, hashing("right")}, onHisPhone))
		equal(t, s.hisProbation() != nil, stays)
	}
}

func fillsEveryGap(t *testing.T) *scenario {
	return inUse(t).heComesBySMS().from(mobile, updateProfile("Eve", "eve@example.net")).
		from(mobile, setCredential(events.PinCode)).from(mobile, setCredential(events.Password))
}

func TestWhatIsFilledInProvesNothingAndGoesWithItsDevice(t *testing.T) {
	fromHerLaptop := func(u *User, now time.Time) ([]events.Event, error) { return u.EndDevice(laptop, mobile, now) }
	for _, end := range []rule{fromHerLaptop, signOut(laptop, true), asAdmin((*User).RevokeAll), asAdmin((*User).ResetSecurity)} {
		for _, hides := range []bool{false, true} {
			s := fillsEveryGap(t).does(stepUpBy(Comparison{Method: events.PinCode, Against: "new", Matched: true}))
			if equal(t, s.hisProbation() != nil, true); hides {
				s.does(signOut(mobile, false))
			}
			equal(t, s.user.Profile().NextAction(), "")
			got := s.does(end).user.Profile()
			equal(t, []any{got.Public.FirstName, got.Email, got.HasPinCode, got.HasPassword}, []any{"", "", false, false})
			equal(t, s.user.known(onHisPhone.Shown, now).IsZero(), true)
		}
	}
}

func TestWhatIsFilledInWorksOnlyOnItsDeviceAndGoesWhenAnyOtherEndsThat(t *testing.T) {
	hers, herNewPhone := id.Session{4}, Attempt{Family: id.FamilyOf(id.Session{4}), NewDevice: id.KnownDevice{14}}
	for _, end := range []rule{
		func(u *User, now time.Time) ([]events.Event, error) { return u.EndDevice(hers, mobile, now) }, signOut(hers, true),
	} {
		s := fillsEveryGap(t)
		s.does(arrives(s.sms(), herNewPhone))
		seen := s.user.ProfileFor(hers, now)
		equal(t, []any{seen.Email, seen.HasPinCode, seen.HasPassword}, []any{"", false, false})
		equal(t, []any{s.challenges(Attempt{}), s.challenges(onHisPhone)}, []any{secret.Hash(""), secret.Hash("new")})
		got := s.does(end).after(threeDays).user.Profile()
		equal(t, []any{got.Public.FirstName, got.Email, got.HasPinCode, got.HasPassword}, []any{"", "", false, false})
	}
}

// challenges returns the hash that a PIN would be compared with, or the refusal.
func (s *scenario) challenges(attempt Attempt) any {
	hash, err := s.user.Challenge(Comparison{Method: events.PinCode}, attempt, wary, s.now)
	if err != nil {
		return err
	}
	return hash
}

func TestWhatIsFilledInStaysOnceTheDeviceIsTrustedOrSheHasReplacedIt(t *testing.T) {
	vouch := func(u *User, now time.Time) ([]events.Event, error) { return u.EndProbation(mobile, now) }
	equal(t, fillsEveryGap(t).does(vouch).does(asAdmin((*User).RevokeAll)).user.Profile().NextAction(), "")
	equal(t, fillsEveryGap(t).after(threeDays).does(asAdmin((*User).RevokeAll)).user.Profile().NextAction(), "")
	s := fillsEveryGap(t).does(func(u *User, now time.Time) ([]events.Event, error) {
		return u.SetCredential(Caller{Session: laptop, ProvedAt: now}, events.PinCode, "hers", now)
	})
	equal(t, s.does(vouch).challenges(onHisPhone), any(secret.Hash("hers")))
	s.does(signOut(mobile, false)).when(vouch).thenRefused(fault.SessionNotFound)
}

func TestUndoBringsBackNoFillEvenFromBeforeItsTime(t *testing.T) {
	s := fillsEveryGap(t).after(2 * time.Hour)
	s.undoes(brokeIn, true, true)
	equal(t, []string{s.user.profile.Public.FirstName, s.user.profile.Email}, []string{"", ""})
}

func TestTimeAloneOpensNoDormantAccountThatHasAnotherFactor(t *testing.T) {
	equal(t, inUse(t).after(dormancy).heComesBySMS().after(threeDays).hisProbation(), nil)
	equal(t, inUse(t, pinSet("hash")).after(day).and(rotated(laptop)).after(dormancy-time.Second).
		heComesBySMS().after(threeDays).hisProbation(), nil)

	s := inUse(t, pinSet("hash")).after(dormancy).heComesBySMS().after(day).and(rotated(mobile))
	s.does(arrives(s.sms(), Attempt{Family: id.FamilyOf(id.Session{4}), NewDevice: id.KnownDevice{14}}))
	equal(t, s.user.ProfileFor(id.Session{4}, s.now).Probation, &Probation{Proofs: []events.Method{events.PinCode}, HasVoucher: true})

	account := imported(events.Active)
	account.LastSignInAt = now.Add(-dormancy)
	equal(t, given(t, account).heComesBySMS().hisProbation().Until, time.Time{})
}

func TestNewDevicesBuyNeitherMoreGuessesNorHerPlace(t *testing.T) {
	s, wrong := inUse(t, pinSet("hash")), Comparison{Method: events.PinCode, Against: "hash"}
	verdicts := 0
	for n := range byte(2 * maxKnownDevices) {
		attempt := Attempt{Family: id.NewFamily(), NewDevice: id.KnownDevice{100, n}, Shown: []id.KnownDevice{{100, n}}}
		s.does(arrives(s.sms(), attempt))
		for range 5 {
			verdicts += len(s.does(arrives(wrong, attempt)).decided)
		}
	}
	equal(t, verdicts, maxUntrustedFailures)
	equal(t, s.does(arrives(rightPin, onHerLaptop)).refusal, nil)
	equal(t, s.hisProbation(), nil)
}
