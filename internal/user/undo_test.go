package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

type settings = []events.Setting

var (
	brokeIn     = now.Add(time.Hour)
	hisPasskey  = &events.PasskeyAdded{ID: id.Passkey{66}, Credential: events.Private(events.Credential{ID: "his"})}
	rescueMove  = &events.PhoneChanged{Phone: events.Private(number + "0")}
	plainReset  = []events.Event{&events.SecurityReset{}, adminDid(events.ResetSecurity)}
	hisTakeover = []events.Event{
		named("Eve", "friend"), emailSet("eve@example.net"), moved, pinSet("his"), credentialSet(events.Password, "his"),
		&events.TwoFactorSet{}, &events.StrongSignInSet{}, &events.PasskeyRemoved{ID: passkeyAdded.ID}, hisPasskey,
		statusSet(events.Closed),
	}
)

func adminDid(operation events.Operation) events.Event {
	return &events.AdminActed{Operation: operation}
}

// takenOver returns a well guarded account, as it was and as an intruder has left it.
func takenOver(t *testing.T) (hers Profile, _ *scenario) {
	s := given(t, registered, signedIn(mobile), named("Анна", "friend"), emailSet("anna@example.org"), twoFactorOn, passkeyAdded, totpSet,
		strongOn)
	return s.user.Profile(), s.after(time.Hour).and(hisTakeover...).after(time.Hour)
}

// undoes applies an undo as the command does, and returns what it would answer.
func (s *scenario) undoes(since time.Time, hasHistory, hasNumber bool) (undone, remaining settings) {
	s.when(func(u *User, now time.Time) (decided []events.Event, _ error) {
		var to *Baseline
		if hasHistory {
			to = s.history.Baseline(since)
		}
		decided, remaining = u.Undo(to, hasNumber, byAdmin, now)
		undone = u.Differences(decided, now)
		return decided, nil
	})
	s.and(s.decided...).and(&events.AdminActed{
		Operation: events.ResetSecurity, Parameters: events.Parameters{events.UndoSince: since.Format(time.RFC3339)},
	})
	return undone, remaining
}

func TestUndoGivesBackAllButTheSecretsAndSaysWhatDiffers(t *testing.T) {
	hers, s := takenOver(t)
	undone, remaining := s.undoes(brokeIn, true, true)
	equal(t, s.user.Profile(), hers)
	equal(t, undone, settings{
		"firstName", "email", "phoneNumber", "pinCode", "password", "twoFactor", "passkeys", "totp", "strongSignIn", "closure",
	})
	equal(t, remaining, nil)
	equal(t, s.user.passkeys[0].ID, passkeyAdded.ID)
	equal(t, s.user.second, secondFactors{Authenticator: app.Value})
}

func TestALaterUndoBringsNothingOfTheIntrudersBack(t *testing.T) {
	hers, s := takenOver(t)
	s.undoes(brokeIn, true, true)
	undone, _ := s.undoes(brokeIn.Add(time.Minute), true, true)
	equal(t, s.user.Profile(), hers)
	equal(t, undone, nil)
}

func TestAnEarlierUndoMendsOneThatStartedTooLate(t *testing.T) {
	hers, s := takenOver(t)
	s.and(rescueMove).undoes(brokeIn.Add(time.Minute), true, true)
	s.undoes(brokeIn, true, true)
	equal(t, s.user.Profile(), hers)
}

func TestUndoLeavesWhatAdminsHaveDecided(t *testing.T) {
	_, s := takenOver(t)
	s.and(rescueMove, adminDid(events.ChangePhone), adminDid(events.CloseUser)).and(plainReset...).undoes(brokeIn, true, true)
	got := s.user.Profile()
	equal(t, []any{got.Phone, got.Status, got.Passkeys, got.Strong, got.Email},
		[]any{rescueMove.Phone.Value, events.Closed, 0, false, "anna@example.org"})

	_, s = takenOver(t)
	s.and(adminDid(events.BlockUser)).undoes(brokeIn, true, true)
	equal(t, s.user.Profile().Status, events.Blocked)
}

func TestAnUndoThatCannotFinishKeepsTheAccountShutUntilOneDoes(t *testing.T) {
	for _, hasHistory := range []bool{true, false} {
		hers, s := takenOver(t)
		s.does(reopen).and(adminDid(events.ReopenUser), signedIn(laptop))
		_, remaining := s.undoes(brokeIn, hasHistory, false)
		equal(t, len(remaining) == 1, hasHistory)
		equal(t, len(s.user.ActiveSessions(s.now)), 0)
		s.when(unblock).thenRefused(fault.UndoIncomplete)
		s.does(asAdmin((*User).CloseFor)).when(reopen).thenRefused(fault.UndoIncomplete)
		s.undoes(brokeIn, true, true)
		hers.LastSignInAt = s.now
		equal(t, s.user.Profile(), hers)
	}
}

func TestAnAdminsMoveIsTheOtherWayOutOfAnUnfinishedUndo(t *testing.T) {
	s := given(t, registered, signedIn(mobile)).after(time.Hour).and(moved)
	s.undoes(brokeIn, true, false)
	s.and(rescueMove, adminDid(events.ChangePhone)).when(unblock).then(statusSet(events.Active))
}

func TestUndoRestoresNoFactorFromADamagedHistory(t *testing.T) {
	_, s := takenOver(t)
	s.history.Damaged = true
	s.undoes(brokeIn, true, true)
	equal(t, []bool{s.user.hasStrongFactor(), s.user.profile.Strong, s.user.profile.TwoFactor}, []bool{false, false, true})
}
