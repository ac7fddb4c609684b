package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

var passkeyAdded = &events.PasskeyAdded{ID: id.Passkey{7}, Credential: events.Private(events.Credential{ID: "hers"}), Challenge: ticket(1)}

func ticket(n byte) events.Ticket {
	return events.Ticket{ID: id.Ticket{n}, ExpiresAt: now.Add(TicketLife + time.Duration(n))}
}

func assertion(challenge events.Ticket, counter uint32, signer string) Assertion {
	return Assertion{Passkey: passkeyAdded.ID, Challenge: challenge, Counter: counter,
		IsSignedBy: func(c events.Credential) bool { return c.ID == signer }}
}

func signInWith(claim Claim) rule {
	return func(u *User, now time.Time) ([]events.Event, error) { return u.SignIn(claim, onMobile, policy, now) }
}

func TestAPasskeySignsInThroughALockoutAndStrongSignIn(t *testing.T) {
	want := signedInBy(events.Passkey, mobile)
	want.Strong = events.StrongProof{Method: events.Passkey, Ticket: ticket(2), Passkey: passkeyAdded.ID}
	s, try := given(t, registered, passkeyAdded, strongOn, twoFactorOn, lockedOut), signInWith(assertion(ticket(2), 0, "hers"))
	s.when(try).then(want)
	s.when(signInWith(assertion(ticket(2), 0, "his"))).thenRefused(fault.SignInFailed)
	s.and(statusSet(events.Blocked)).when(try).thenRefused(fault.UserBlocked)
	s.and(&events.SecurityReset{}).when(try).thenRefused(fault.SignInFailed)
}

func TestAChallengeWorksOnceHoweverManyFollow(t *testing.T) {
	s := given(t, registered, passkeyAdded)
	for n := range byte(200) {
		equal(t, s.does(signInWith(assertion(ticket(n+2), 0, "hers"))).refusal, nil)
	}
	for n := range byte(202) {
		s.when(signInWith(assertion(ticket(n), 0, "hers"))).thenRefused(fault.SignInFailed)
	}
	equal(t, len(s.user.tickets.Recent), maxUsedTickets)
	s.after(TicketLife + time.Second).when(signInWith(assertion(ticket(255), 0, "hers"))).thenRefused(fault.SignInFailed)
}

func TestACounterThatDoesNotRiseIsAClone(t *testing.T) {
	cloned := &events.PasskeyCloned{ID: passkeyAdded.ID, Challenge: ticket(3)}
	s := given(t, registered, passkeyAdded).does(signInWith(assertion(ticket(2), 5, "hers")))
	s.when(signInWith(assertion(ticket(3), 5, "hers"))).thenRefused(fault.SignInFailed, cloned)
	s.when(signInWith(assertion(ticket(3), 0, "hers"))).thenRefused(fault.SignInFailed, cloned)
	equal(t, s.when(signInWith(assertion(ticket(3), 6, "hers"))).refusal, nil)
}

func addPasskey(by Caller, added events.PasskeyAdded) rule {
	return func(u *User, now time.Time) ([]events.Event, error) { return u.AddPasskey(by, added, now) }
}

func removePasskey(by Caller) rule {
	return func(u *User, now time.Time) ([]events.Event, error) { return u.RemovePasskey(by, passkeyAdded.ID, now) }
}

func TestAPasskeyIsAddedOnceAndTwentyAtMost(t *testing.T) {
	s, add := given(t, registered, signedIn(mobile)), addPasskey(byMobile, *passkeyAdded)
	pinned := *passkeyAdded
	pinned.Key = events.DigestOf(pinned.Credential.Value.PublicKey)
	s.when(add).then(&pinned)
	s.and(passkeyAdded).does(removePasskey(byMobile)).when(add).thenRefused(fault.ConfirmationExpired)
	s.times(20, &events.PasskeyAdded{}).when(add).thenRefused(fault.PasskeyLimit)
}

func TestRemovingAPasskeySignsOutTheOthersAndLeavesStrongSignInAFactor(t *testing.T) {
	s := given(t, registered, signedIn(mobile), signedIn(laptop), passkeyAdded, strongOn)
	s.when(removePasskey(stronglyByMobile)).thenRefused(fault.StrongFactorNeeded)
	s.and(totpSet).when(removePasskey(stronglyByMobile)).
		then(&events.PasskeyRemoved{ID: passkeyAdded.ID}, revoked(laptop, events.CredentialsChanged, anna))
}
