package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// disowns takes the zero session for a link.
func (s *scenario) disowns(from, target id.Session) Disowning {
	s.t.Helper()
	by, err := s.user.Disowner(Caller{Session: from, ProvedAt: now}, s.now)
	if from.IsZero() {
		by, err = ByLink, nil
	}
	f, found := s.trail.Footprint(target)
	equal(s.t, []any{found, err}, []any{true, nil})
	s.from(from, func(u *User, now time.Time) ([]events.Event, error) { return u.Disown(by, f, now) })
	return s.user.Disowning(by, f, s.decided, s.now)
}

func anotherDevice(n byte) Attempt {
	return Attempt{Family: id.FamilyOf(id.Session{n}), NewDevice: id.KnownDevice{n}, Shown: []id.KnownDevice{{n}}}
}

func TestDisowningAnEarlierSignInEndsAndForgetsTheWholeDevice(t *testing.T) {
	later, again := id.Session{4}, onHisPhone
	again.Family = id.FamilyOf(later)
	s := fillsEveryGap(t)
	s.does(arrives(s.sms(), again))

	equal(t, s.disowns(laptop, mobile), Disowning{
		Revoked: []id.Session{later}, Forgotten: true, Withdrawn: settings{"firstName", "email", "pinCode", "password"},
	})
	equal(t, s.user.known(onHisPhone.Shown, now).IsZero(), true)
	equal(t, s.user.Exposed(), []secret.Hash{"new"})
	equal(t, s.disowns(laptop, later), Disowning{Forgotten: true})
	s.then()

	s.disowns(laptop, laptop)
	s.thenRefused(ErrOwnDevice)
}

func TestASecretThatADisownedDeviceShowedStopsWorkingForHim(t *testing.T) {
	onProbation, works := anotherDevice(4), secret.Hash("hash")
	for by, want := range map[id.Session][]any{
		laptop: {fault.TwoFactorRequired, fault.TwoFactorRequired, works},
		// Either of these may be an intruder's, who must not take her PIN from her new phone.
		{4}: {fault.TwoFactorRequired, works, works},
		{}:  {fault.TwoFactorRequired, works, works},
	} {
		s := inUse(t, pinSet("hash")).does(arrives(rightPin, onHisPhone))
		s.does(arrives(s.sms(), onProbation))
		equal(t, s.disowns(by, mobile).Exposed, settings{events.PinCodeSetting})
		for i, attempt := range []Attempt{onHisPhone, onProbation, onHerLaptop} {
			equal(t, s.challenges(attempt) == want[i], true)
		}
		equal(t, s.user.Exposed(), []secret.Hash{"hash"})
		equal(t, s.and(pinSet("another")).challenges(Attempt{}), any(secret.Hash("another")))
	}
}

func TestAnUntrustedDisownerTakesOnlyTheSessionsOfATrustedDevice(t *testing.T) {
	for _, by := range []id.Session{mobile, {}} {
		s := given(t, registered, pinSet("hash"), signedInOn(laptop, herLaptop))
		s.from(laptop, happens(passkeyAdded)).heComesBySMS()
		did := s.disowns(by, laptop)
		equal(t, []any{did.Revoked, did.Forgotten, len(did.Exposed), len(did.Added)}, []any{[]id.Session{laptop}, false, 0, 0})
		equal(t, []bool{s.knowsHerLaptop(), s.user.isTrusted(herLaptop, now), s.user.IsPlanted(passkeyAdded.ID, now)},
			[]bool{true, true, false})
		equal(t, len(s.user.Exposed()), 0)
	}
}

func TestWhatATrustedIntruderAddedIsMarkedUntilItIsReplaced(t *testing.T) {
	s := inUse(t, passkeyAdded, signedInOn(mobile, hisPhone)).
		from(mobile, happens(hisPasskey, totpSet, emailSet("eve@example.net")))
	equal(t, s.disowns(laptop, mobile).Added, settings{"email", "totp", "passkeys"})
	equal(t, []bool{s.user.IsPlanted(hisPasskey.ID, now), s.user.IsPlanted(passkeyAdded.ID, now)}, []bool{true, false})
	s.when(confirmEmail("eve@example.net")).thenRefused(ErrLinkSpent)
	s.when(askToConfirm).thenRefused(ErrPlantedEmail)

	s.and(emailSet("anna@example.org"), &events.PasskeyRemoved{ID: hisPasskey.ID})
	equal(t, s.user.ProfileFor(laptop, now).Planted, settings{"totp"})
	equal(t, s.after(plantedIsShownFor).user.ProfileFor(laptop, s.now).Planted, nil)
}

func (s *scenario) briefs() (briefs []bool) {
	for _, event := range s.decided {
		if m, ok := event.(*events.MessageDue); ok {
			briefs = append(briefs, m.Brief)
		}
	}
	return briefs
}

func TestAMarkedAddressOrNumberIsToldOnlyBriefly(t *testing.T) {
	s := inUse(t, signedInOn(mobile, hisPhone)).from(laptop, happens(emailSet(herEmail), &events.EmailConfirmed{}))
	equal(t, s.disowns(mobile, laptop).Added, settings{"email"})
	equal(t, s.tells(id.Session{}, arrives(s.sms(), anotherDevice(4))), []string{"newDevice " + herEmail})
	equal(t, s.briefs(), []bool{true})
	equal(t, s.tells(mobile, happens(emailSet("eve@example.net")))[0], "leaving "+herEmail)
	equal(t, s.briefs(), []bool{true, false, false})

	s = inUse(t, pinSet("hash"), signedInOn(mobile, hisPhone)).from(mobile, happens(moved))
	equal(t, s.disowns(laptop, mobile).Added, settings{events.PhoneSetting})
	equal(t, len(s.tells(laptop, happens(passkeyAdded))), 1)
	equal(t, s.briefs(), []bool{true})
}

func TestNeitherAStolenTokenNorAnUndoneIntruderTakesTheLinkFromHerMail(t *testing.T) {
	for _, isUndone := range []bool{false, true} {
		s := inUse(t, signedInOn(mobile, hisPhone)).from(laptop, happens(emailSet(herEmail), &events.EmailConfirmed{}))
		if isUndone {
			s.disowns(mobile, laptop)
			s.and(&events.SecurityReset{Undo: true})
		} else {
			s.after(time.Hour).disowns(mobile, laptop)
		}
		s.tells(id.Session{}, arrives(s.sms(), anotherDevice(4)))
		equal(t, []any{s.user.plantedSettings(s.now), s.briefs()}, []any{settings{"email"}, []bool{false}})
	}
}

func TestAnIntruderCannotHideAPasswordBehindADeviceThatHeHasEnded(t *testing.T) {
	s := inUse(t, signedInOn(mobile, hisPhone))
	s.does(arrives(s.sms(), anotherDevice(4)))
	s.from(mobile, happens(&events.ProbationEnded{SessionID: id.Session{4}, KnownDevice: id.KnownDevice{4}, Vouched: true}))
	s.from(id.Session{4}, happens(credentialSet(events.Password, "his")))
	s.and(&events.SessionRevoked{SessionID: id.Session{4}, Forgets: true})
	equal(t, s.disowns(laptop, mobile).Exposed, settings{events.PasswordSetting})
}

func TestTheDevicesThatAnIntruderHasLetInGoWithHim(t *testing.T) {
	vouched, byPasskey, hers := anotherDevice(4), anotherDevice(5), anotherDevice(7)
	vouch := func(target id.Session) rule {
		return func(u *User, now time.Time) ([]events.Event, error) {
			return u.Vouch(Caller{Session: mobile, ProvedAt: now}, target, now)
		}
	}
	s := inUse(t, signedInOn(mobile, hisPhone))
	s.does(arrives(s.sms(), vouched)).does(arrives(s.sms(), hers))
	s.from(mobile, vouch(id.Session{4})).from(mobile, vouch(id.Session{7}))
	s.from(id.Session{4}, happens(passkeyAdded)).does(arrives(assertion(ticket(2), 0, "hers"), byPasskey))
	s.does(arrives(assertion(ticket(3), 0, "hers"), anotherDevice(8))).and(&events.SessionRevoked{SessionID: id.Session{8}, Forgets: true})

	equal(t, s.disowns(id.Session{7}, mobile),
		Disowning{Revoked: []id.Session{mobile, {4}, {5}}, Forgotten: true, Added: settings{"passkeys"}, Along: 2})
	equal(t, len(s.user.ActiveSessions(now)), 2)
}

func TestTimeTrustsNobodyWhileADisownedDeviceKnowsTheSecret(t *testing.T) {
	s := inUse(t, pinSet("hash")).heComesBySMS().does(arrives(rightPin, anotherDevice(4)))
	s.disowns(mobile, id.Session{4}) // he has her SIM, and she can no longer sign in to end him
	equal(t, s.hisProbation().Until, time.Time{})
	s.from(id.Session{}, arrives(s.sms(), anotherDevice(5)))
	equal(t, s.user.ProfileFor(id.Session{5}, now).Probation.Until, time.Time{})
}

func TestAPinThiefCannotStopHerClockByDisowningHimself(t *testing.T) {
	s := inUse(t, pinSet("hash"), passkeyAdded).does(arrives(rightPin, onHisPhone)).does(arrives(rightPin, anotherDevice(4)))
	s.does(arrives(s.sms(), anotherDevice(5))).disowns(mobile, id.Session{4})
	equal(t, s.hisProbation().Until, time.Time{})
	equal(t, s.user.ProfileFor(id.Session{5}, now).Probation.Until, now.Add(threeDays))

	s = inUse(t, pinSet("hash")).does(arrives(rightPin, anotherDevice(4)))
	s.disowns(laptop, id.Session{4})
	equal(t, s.from(id.Session{}, arrives(s.sms(), onHisPhone)).hisProbation().Until, now.Add(threeDays))
}

func TestAStolenTokenCannotKeepHerFromHerPin(t *testing.T) {
	for _, isTrusted := range []bool{true, false} {
		s := given(t, registered, pinSet("hash"), signedInOn(mobile, hisPhone)).does(arrives(rightPin, anotherDevice(4)))
		if isTrusted {
			s.and(&events.ProbationEnded{KnownDevice: id.KnownDevice{4}})
		}
		equal(t, s.after(time.Hour).disowns(mobile, id.Session{4}).Forgotten, true)
		s.does(arrives(s.sms(), anotherDevice(5)))
		equal(t, s.challenges(anotherDevice(5)), any(secret.Hash("hash")))

		s.after(-time.Hour).disowns(mobile, id.Session{4}) // the proof is recent now
		equal(t, s.challenges(anotherDevice(5)) == fault.TwoFactorRequired, true)
	}
}

func TestALinkWorksOnceAndNotForEver(t *testing.T) {
	s := inUse(t).heComesBySMS()
	check := func(after time.Duration) bool {
		f, _ := s.trail.Footprint(mobile)
		return f.CheckLink(now.Add(after)) == nil
	}
	equal(t, []bool{check(LinkLife), check(LinkLife + 1)}, []bool{true, false})
	s.disowns(laptop, mobile)
	s.disowns(id.Session{}, mobile)
	equal(t, check(0), false)
}

func TestALinkAlsoEndsTheDevicesThatItsMessageStoodFor(t *testing.T) {
	s := inUse(t)
	for n, agent := range []string{"his", "his", "hers", "his"} {
		attempt := anotherDevice(byte(20 + n))
		attempt.Device.UserAgent = agent
		s.does(arrives(s.sms(), attempt))
	}
	s.and(&events.ProbationEnded{SessionID: id.Session{23}, KnownDevice: id.KnownDevice{23}, Vouched: true})
	equal(t, s.disowns(id.Session{}, id.Session{20}),
		Disowning{Revoked: []id.Session{{20}, {21}}, Forgotten: true, Along: 1, OtherNewDevices: 1})
}

func TestALinkAlsoEndsADeviceThatCameBackLookingTheSame(t *testing.T) {
	earlier := anotherDevice(4)
	earlier.Device.UserAgent = "another"
	s := inUse(t)
	s.does(arrives(s.sms(), earlier)).does(signOut(id.Session{4}, false)).heComesBySMS()
	earlier.Family, earlier.Device.UserAgent = id.FamilyOf(id.Session{5}), ""
	equal(t, s.does(arrives(s.sms(), earlier)).disowns(id.Session{}, mobile).Revoked, []id.Session{mobile, {5}})
}

func TestALinkKnowsATwinByTheProofThatItsMessageNamed(t *testing.T) {
	s := inUse(t)
	for n, first := range []events.Method{events.PinCode, events.SMS} {
		signIn := signedInOn(id.Session{byte(20 + n)}, id.KnownDevice{byte(20 + n)})
		signIn.Method, signIn.Strong.Method = first, events.TOTP
		s.and(signIn)
	}
	equal(t, s.disowns(id.Session{}, id.Session{20}).Revoked, []id.Session{{20}, {21}})
}

func TestALinkSaysSoIfTimeHasTrustedADeviceThatItsMessageStoodFor(t *testing.T) {
	s := inUse(t).heComesBySMS().does(signOut(mobile, false))
	s.does(arrives(s.sms(), anotherDevice(4))).after(threeDays)
	equal(t, s.disowns(id.Session{}, mobile), Disowning{Revoked: []id.Session{{4}}, Along: 1})
}

func TestALinkDoesNotSayThatAForgottenDeviceCanComeBack(t *testing.T) {
	s := inUse(t, signedInOn(mobile, hisPhone))
	s.disowns(laptop, mobile)
	equal(t, s.disowns(id.Session{}, mobile), Disowning{Forgotten: true})
}
