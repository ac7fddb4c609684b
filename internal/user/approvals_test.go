package user

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

var (
	rent     = events.Act{Type: events.Payment, Amount: "1250.50", Currency: "EUR", Payee: events.Payee{Name: "Anna", Account: "DE89"}}
	byLaptop = Caller{Session: laptop}
	pinAgain = Answer{Method: events.PinCode, Claim: rightPin}
)

func askOf(n byte, client events.App) Ask { return Ask{ID: id.Approval{n}, Client: client, Act: rent} }

func asks(ask Ask) rule {
	return func(u *User, now time.Time) ([]events.Event, error) { return u.AskApproval(ask, now) }
}

func brings(n byte, pushedAt time.Time) rule {
	ask := askOf(n, "bank")
	ask.Brought = events.Brought{Request: id.Ticket{n}, PushedAt: pushedAt}
	return func(u *User, now time.Time) ([]events.Event, error) { return u.BringApproval(byLaptop, ask, now) }
}

func gives(n byte, on id.Session, answer Answer) rule {
	answer.Approval = id.Approval{n}
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.GiveApproval(on, answer, Attempt{}, policy, now)
	}
}

func declines(n byte, unasked bool) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.DeclineApproval(byLaptop, id.Approval{n}, unasked, now)
	}
}

func spends(n byte, act events.Act) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.SpendApproval(id.Approval{n}, act, id.IdempotencyKey{n}, now)
	}
}

// withApproval has the bank's approval 1 wait for her laptop.
func withApproval(t *testing.T, settings ...events.Event) *scenario {
	return inUse(t, pinSet("hash")).and(settings...).does(asks(askOf(1, "bank")))
}

func (s *scenario) approvals() (all []ApprovalStatus) {
	for _, a := range s.user.Approvals(s.now) {
		all = append(all, a.Status)
	}
	return all
}

func (s *scenario) assent() events.Assent { return s.decided[0].(*events.ApprovalGiven).Assent }

func TestAnApprovalIsSpentOnceForItsOwnActAndInItsTime(t *testing.T) {
	s, more := withApproval(t), rent
	more.Amount = "1250.5"
	s.when(spends(1, rent)).thenRefused(ApprovalClosed{Waiting})
	s.after(ApprovalLife - time.Second).does(gives(1, laptop, pinAgain)).when(gives(1, laptop, pinAgain)).then()
	equal(t, s.user.sessions[0].StepUps, nil)
	s.when(spends(1, more)).thenRefused(fault.ApprovalMismatch)
	s.after(ApprovalLife).when(spends(1, rent)).thenRefused(ApprovalClosed{Expired})
	s.after(-time.Second).does(spends(1, rent)).when(spends(1, rent)).thenRefused(fault.ApprovalSpent)
	s.when(declines(1, false)).thenRefused(fault.ApprovalSpent)
	s.does(declines(1, true)).thenRefused(fault.ApprovalSpent,
		&events.ApprovalDeclined{ID: id.Approval{1}, Client: "bank", Unasked: true, TooLate: true})
	s.when(declines(1, true)).thenRefused(fault.ApprovalSpent)
	equal(t, s.approvals(), []ApprovalStatus{Spent})

	withApproval(t).does(gives(1, laptop, pinAgain)).does(declines(1, false)).when(spends(1, rent)).thenRefused(ApprovalClosed{Declined})
	s = withApproval(t).does(asks(askOf(2, "bank"))).does(gives(2, laptop, pinAgain)).does(spends(2, rent)).does(declines(1, true))
	equal(t, len(s.when(declines(2, true)).decided), 1) // each report counts
	withApproval(t).after(ApprovalLife).when(gives(1, laptop, pinAgain)).thenRefused(ApprovalClosed{Expired})
}

func TestOnlyAFactorOnATrustedDeviceApproves(t *testing.T) {
	s := withApproval(t, totpSet)
	s.when(gives(1, laptop, Answer{Method: events.SMS, Claim: s.sms()})).thenRefused(fault.Validation)
	s.when(gives(1, laptop, Answer{Method: events.PinCode, Claim: Comparison{Method: events.PinCode, Against: "hash"}})).
		thenRefused(fault.SignInFailed, &events.SignInFailed{Method: events.PinCode, KnownDevice: herLaptop})
	s.heComesBySMS().when(gives(1, mobile, pinAgain)).thenRefused(fault.OnProbation)

	s.and(strongOn).when(gives(1, laptop, pinAgain)).thenRefused(fault.SecondFactorRequired)
	s.when(gives(1, laptop, Answer{Method: events.RecoveryCode, Claim: RecoveryGuess{1}})).thenRefused(fault.Validation)
	byApp := Answer{Method: events.TOTP, Claim: appCodeOf(2)}
	equal(t, s.does(gives(1, laptop, byApp)).refusal, nil)
	equal(t, errors.Is(s.does(asks(askOf(2, "bank"))).when(gives(2, laptop, byApp)).refusal, ErrUsedCode), true)

	strict := askOf(2, "bank")
	strict.Strong = true
	withApproval(t).does(asks(strict)).when(gives(2, laptop, pinAgain)).thenRefused(fault.SecondFactorRequired)
}

func TestAnAppDoesNotAnswerItsOwnRequestNorAPhoneABrowsers(t *testing.T) {
	inBank := &events.UserSignedIn{SessionID: mobile, ExpiresAt: now.Add(day), App: "bank", Via: id.FamilyOf(laptop),
		KnownDevice: herLaptop}
	s := withApproval(t, inBank)
	s.when(gives(1, mobile, pinAgain)).thenRefused(ErrOwnRequest)
	s = inUse(t, pinSet("hash"), signedInOn(mobile, hisPhone)).does(brings(1, now))
	s.when(gives(1, mobile, pinAgain)).thenRefused(ErrNoApproval)
	equal(t, s.when(gives(1, laptop, pinAgain)).refusal, nil)
}

func TestAFactorThatAnAppMayHaveSetWaitsBeforeItApproves(t *testing.T) {
	inApp := &events.UserSignedIn{SessionID: mobile, ExpiresAt: now.Add(9 * day), App: "budget", Via: id.FamilyOf(laptop),
		KnownDevice: herLaptop}
	s := inUse(t, pinSet("hash"), inApp).after(time.Hour).from(mobile, happens(passkeyAdded)).does(asks(askOf(1, "bank")))
	signed := assertion(events.Ticket{}, 0, "hers")
	signed.Signed = s.user.Approvals(s.now)[0].Digest()
	s.when(gives(1, mobile, Answer{Method: events.Passkey, Claim: signed})).thenRefused(YoungFactor{Until: s.now.Add(3 * day)})
	equal(t, s.when(gives(1, mobile, pinAgain)).refusal, nil)

	itsPhone := id.Session{4}
	s.after(time.Minute).and(signedInOn(itsPhone, hisPhone)).from(itsPhone, happens(pinSet("his"))) // its passkey has let that in
	equal(t, s.user.ApprovalMethods(Approval{}, s.now), nil)
	s.after(time.Minute).from(laptop, happens(credentialSet(events.Password, "hers")))
	equal(t, s.user.ApprovalMethods(Approval{}, s.now), []events.Method{events.Password})
	equal(t, s.user.ApprovalMethods(Approval{}, s.now.Add(3*day-2*time.Minute)),
		[]events.Method{events.Passkey, events.PinCode, events.Password})

	kept := s.user.Passkeys()
	s.from(mobile, happens(&events.PasskeyRemoved{ID: passkeyAdded.ID}, totpSet)).and(&events.SecurityReset{Undo: true,
		Passkeys: whole(kept)})
	equal(t, s.user.ApprovalMethods(Approval{}, s.now), nil)
}

func TestWhatAnAppFillsInOnProbationWaitsEvenIfSheVouches(t *testing.T) {
	inApp := &events.UserSignedIn{SessionID: id.Session{4}, ExpiresAt: now.Add(day), App: "budget", Via: id.FamilyOf(mobile),
		KnownDevice: hisPhone}
	filled := &events.CredentialSet{Method: events.Password, Hash: events.Private[secret.Hash]("its own"), FilledBy: hisPhone}
	s := inUse(t, pinSet("hash")).heComesBySMS().and(inApp).after(time.Minute).from(inApp.SessionID, happens(filled))
	s.after(time.Minute).from(laptop, happens(&events.ProbationEnded{SessionID: mobile, KnownDevice: hisPhone, Vouched: true}))
	equal(t, s.user.ApprovalMethods(Approval{}, s.now), []events.Method{events.PinCode})
	equal(t, s.user.ApprovalMethods(Approval{}, s.now.Add(3*day)), []events.Method{events.PinCode, events.Password})

	appOnLaptop := &events.UserSignedIn{SessionID: id.Session{4}, ExpiresAt: now.Add(day), App: "budget", Via: id.FamilyOf(laptop)}
	s = inUse(t).heComesBySMS().and(filled, appOnLaptop)
	s.from(appOnLaptop.SessionID, happens(&events.ProbationEnded{SessionID: mobile, KnownDevice: hisPhone, Vouched: true}))
	equal(t, s.user.ApprovalMethods(Approval{}, s.now), nil)
}

func TestAFloodOfAnAppsFactorsStopsApprovalsButNoChangeOfHers(t *testing.T) {
	inApp := &events.UserSignedIn{SessionID: mobile, ExpiresAt: now.Add(day), App: "budget", Via: id.FamilyOf(laptop),
		KnownDevice: herLaptop}
	s := inUse(t, totpSet, inApp).after(time.Minute).from(mobile, happens(passkeyAdded))
	for n := range maxYoungFactors + 9 {
		s.from(mobile, happens(pinSet(secret.Hash(fmt.Sprint(n)))))
	}
	herPhone := id.Session{4}
	s.after(time.Minute).and(signedInOn(herPhone, hisPhone))
	equal(t, s.user.MayAddPasskey(Caller{Session: herPhone, ProvedAt: s.now}, s.now), nil)
	equal(t, s.user.YoungFactor(s.now), YoungFactor{s.now.Add(3*day - time.Minute), true})
	equal(t, len(s.user.approvals.ByApps.Young) <= maxYoungFactors, true)
	equal(t, s.user.ApprovalMethods(Approval{}, s.now), nil)
	equal(t, len(s.user.ApprovalMethods(Approval{}, s.now.Add(3*day))), 3)
}

func TestAPasskeyApprovesOnlyTheStatementThatItHasSigned(t *testing.T) {
	s, signed := withApproval(t, passkeyAdded).does(asks(askOf(2, "bank"))), assertion(events.Ticket{}, 0, "hers")
	signed.Signed = s.user.Approvals(now)[0].Digest()
	s.when(gives(2, laptop, Answer{Method: events.Passkey, Claim: signed})).thenRefused(fault.SignInFailed)
	s.when(gives(1, laptop, Answer{Method: events.Passkey, Claim: assertion(ticket(2), 0, "hers")})).thenRefused(fault.SignInFailed)
	s.when(signInWith(signed)).thenRefused(fault.SignInFailed)
	equal(t, s.when(gives(1, laptop, Answer{Method: events.Passkey, Claim: signed})).refusal, nil)
}

func TestAnApprovalTellsHowOldItsFactorAndItsDevicesTrustAre(t *testing.T) {
	ages := func(s *scenario, on id.Session) [2]int64 {
		assent := s.does(asks(askOf(9, "bank"))).when(gives(9, on, pinAgain)).assent()
		return [2]int64{assent.FactorAge, assent.DeviceTrustAge}
	}
	s := inUse(t, pinSet("old")).after(time.Minute).and(pinSet("hash")).after(time.Minute).and(returnedOn(mobile, herLaptop))
	equal(t, ages(s, mobile), [2]int64{60, 120})

	s = inUse(t).heComesBySMS().and(&events.CredentialSet{Method: events.PinCode, Hash: events.Private[secret.Hash]("hash"),
		FilledBy: hisPhone})
	s.after(threeDays + time.Minute).does(asks(askOf(9, "bank")))
	decided, _ := s.user.GiveApproval(mobile, Answer{id.Approval{9}, events.PinCode, rightPin}, Attempt{}, wary, s.now)
	s.decided = decided
	equal(t, s.assent(), events.Assent{At: s.now, Method: events.PinCode, DeviceTrustAge: 60})

	base, err := FromBase(fmt.Appendf(nil, `{"SignIns": 1, "PinHash": "hash", "LatestAt": "2026-03-03T11:00:00Z",
		"Devices": [{"ID": %q}]}`, herLaptop))
	equal(t, []any{err, now.Sub(base.factorSetAt(events.PinCode, id.Passkey{}, now)), now.Sub(base.trustedSince(herLaptop, now))},
		[]any{nil, time.Hour, time.Hour})
}

func TestASignOfAnIntruderCancelsEveryApprovalAndASignOutOnlyItsOwn(t *testing.T) {
	both, neither, given := []ApprovalStatus{Cancelled, Cancelled}, []ApprovalStatus{Given, Waiting}, []ApprovalStatus{Cancelled, Waiting}
	for event, want := range map[events.Event][]ApprovalStatus{
		revoked(mobile, events.AdminBlock, admin): both, revoked(mobile, events.TokenReuse, anna): both,
		&events.SessionRevoked{SessionID: mobile, Reason: events.UserLogout, Forgets: true}: both,
		&events.AdminActed{Operation: events.RevokeSessions}:                                both, statusSet(events.Blocked): both,
		&events.SecurityReset{Undo: true}: both, &events.DeviceDisowned{}: both,
		signedOut(laptop): given, pinSet("another"): given, signedOut(mobile): neither, rotated(laptop): neither,
	} {
		s := withApproval(t, signedInOn(mobile, hisPhone)).does(gives(1, laptop, pinAgain)).does(asks(askOf(2, "shop")))
		if got := s.from(laptop, happens(event)).approvals(); !slices.Equal(got, want) {
			t.Errorf("after %#v they are %v, want %v", event, got, want)
		}
	}
	s := withApproval(t, signedOut(laptop))
	equal(t, s.user.EndUntrusted(AdminRequest{}, now), []events.Event{&events.ApprovalCancelled{ID: id.Approval{1}}})
}

func TestSheCannotBeWornDown(t *testing.T) {
	s := withApproval(t).does(asks(askOf(2, "bank"))).does(asks(askOf(3, "bank")))
	s.when(asks(askOf(4, "bank"))).thenRefused(fault.RateLimited)
	s.does(asks(askOf(4, "shop"))).does(asks(askOf(5, "shop"))).when(asks(askOf(6, "other"))).thenRefused(fault.RateLimited)
	desk := askOf(6, "desk")
	desk.Agent = admin
	equal(t, s.when(func(u *User, now time.Time) ([]events.Event, error) { return u.VerifyCaller(desk, now) }).refusal, nil)

	s.from(laptop, declines(1, true))
	equal(t, s.approvals(), []ApprovalStatus{Unasked, Cancelled, Cancelled, Waiting, Waiting})
	s.after(quietTime - time.Second).when(asks(askOf(7, "bank"))).thenRefused(fault.ApprovalUnwanted)
	s.after(time.Second)
	for n := range byte(askingBurst) {
		equal(t, s.does(asks(askOf(10+n, "bank"))).does(declines(10+n, false)).refusal, nil)
	}
	s.when(asks(askOf(30, "bank"))).thenRefused(fault.RateLimited)
	equal(t, s.after(askingPace).when(asks(askOf(30, "bank"))).refusal, nil)
}

func TestStateDoesNotGrowWithApprovalsAndAPushedRequestMakesOnlyOne(t *testing.T) {
	s := inUse(t, pinSet("hash"))
	for n := range byte(200) {
		s.after(time.Second).does(brings(n+1, s.now)).when(brings(n+1, s.now)).then()
		equal(t, s.does(gives(n+1, laptop, pinAgain)).does(spends(n+1, rent)).refusal, nil)
	}
	equal(t, [2]int{len(s.user.approvals.Recent), len(s.user.approvals.Requesters)}, [2]int{closedApprovalsKept, 0})
	s.when(brings(1, now.Add(time.Second))).thenRefused(ErrRequestUsed)
	s.after(time.Hour).when(brings(200, now.Add(200*time.Second))).thenRefused(ErrRequestUsed)
	equal(t, s.and(rotated(laptop)).user.approvals.Recent, nil)

	s.does(brings(201, s.now)).does(brings(202, s.now)).does(brings(203, s.now))
	equal(t, s.approvals(), []ApprovalStatus{Cancelled, Waiting, Waiting})
}

func TestAPasskeyWithoutADigestIsPinnedByTheNextChange(t *testing.T) {
	added := &events.PasskeyAdded{ID: id.Passkey{8}, Credential: events.Private(events.Credential{PublicKey: "a key"})}
	s := inUse(t, added, &events.PasskeyAdded{ID: id.Passkey{9}}) // the second could not be opened
	s.from(laptop, reads).then()
	s.from(laptop, happens(rotated(laptop))).then(rotated(laptop), &events.PasskeyPinned{ID: added.ID, Key: events.DigestOf("a key")})
	s.from(laptop, happens(twoFactorOn)).then(twoFactorOn)
}
