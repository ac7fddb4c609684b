package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
)

func TestUndoRestoresWhatChangedButNoSecret(t *testing.T) {
	email := func(address string) events.Event { return &events.EmailChanged{Email: events.Private(address)} }
	s := given(t, registered, signedIn(mobile), named("Анна", "friend"), email("anna@example.org"), pinSet("hers"), twoFactorOn)
	earlier := s.user.Clone()
	var undone []events.Setting
	undo := func(u *User, _ time.Time) (restoring []events.Event, _ error) {
		restoring, undone = u.Undo(earlier)
		return restoring, nil
	}
	s.when(undo).then()
	equal(t, undone, nil)

	s.and(named("Eve", "friend"), email("eve@example.net"), pinSet("his"), credentialSet(events.Password, "his"), &events.TwoFactorSet{})
	s.when(undo).then(named("Анна", "friend"), email("anna@example.org"), twoFactorOn)
	equal(t, undone, []events.Setting{"firstName", "email", "pinCode", "password", "twoFactor"})
	s.and(erased).when(undo).then()
}
