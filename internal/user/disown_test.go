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
		from(mobile, happens(hisPasskey, totpSet, emailSet("eve@example.net"), &events.EmailConfirmed{}))
	equal(t, s.disowns(laptop, mobile).Added, settings{"email", "totp", "passkeys"})
	equal(t, []bool{s.user.IsPlanted(hisPasskey.ID, now), s.user.IsPlanted(passkeyAdded.ID, now)}, []bool{true, false})
	equal(t, s.user.Profile().EmailConfirmed, false)
	s.when(confirmEmail("eve@example.net")).thenRefused(ErrLinkSpent)

	s.and(emailSet("anna@example.org"), &events.PasskeyRemoved{ID: hisPasskey.ID})
	equal(t, s.user.ProfileFor(laptop, now).Planted, settings{"totp"})
}

func TestAStolenTokenCannotKeepHerFromHerPinOrHerMail(t *testing.T) {
	s := given(t, registered, pinSet("hash"), signedInOn(laptop, herLaptop), signedInOn(mobile, hisPhone)).
		from(laptop, happens(emailSet(herEmail), &events.EmailConfirmed{})).after(time.Hour)
	equal(t, s.disowns(mobile, laptop).Forgotten, true)
	s.does(arrives(s.sms(), anotherDevice(4)))
	equal(t, []any{s.challenges(anotherDevice(4)) == secret.Hash("hash"), s.user.Profile().EmailConfirmed}, []any{true, true})

	s.after(-time.Hour).disowns(mobile, laptop) // the proof is recent now
	equal(t, []any{s.challenges(anotherDevice(4)) == secret.Hash("hash"), s.user.Profile().EmailConfirmed}, []any{false, false})
}

func TestALinkWorksOnceAndNotForEver(t *testing.T) {
	s := inUse(t).heComesBySMS()
	check := func(after time.Duration) bool {
		f, _ := s.trail.Footprint(mobile)
		return f.CheckLink(now.Add(after)) == nil
	}
	equal(t, []bool{check(LinkLife), check(LinkLife + 1)}, []bool{true, false})
	s.disowns(id.Session{}, mobile)
	equal(t, check(0), false)
}

func TestALinkAlsoEndsTheDevicesThatItsMessageStoodFor(t *testing.T) {
	s := inUse(t)
	for n, agent := range []string{"his", "his", "hers"} {
		attempt := anotherDevice(byte(20 + n))
		attempt.Device.UserAgent = agent
		s.does(arrives(s.sms(), attempt))
	}
	equal(t, s.disowns(id.Session{}, id.Session{20}), Disowning{Revoked: []id.Session{{21}, {20}}, Forgotten: true, OtherNewDevices: 1})
}
