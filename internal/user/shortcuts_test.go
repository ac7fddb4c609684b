package user

import (
	"strings"
	"testing"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

func slowHash(salt string) secret.Hash {
	return secret.Hash("$argon2id$v=19$m=19456,t=2,p=1$" + strings.Repeat(salt, 22) + "$" + strings.Repeat("A", 43))
}

func holding(token secret.Text) Attempt {
	attempt := onHerLaptop
	attempt.ShortcutKeys = map[id.KnownDevice]secret.ShortcutKey{herLaptop: secret.ShortcutKeyOf(token)}
	return attempt
}

// byShortcut returns "right", "wrong", or "slow" if the slow hash must decide.
func (s *scenario) byShortcut(method events.Method, guess secret.Text, attempt Attempt) string {
	c := Comparison{Method: method}
	c.Against, _ = s.user.Challenge(c, attempt, policy, s.now)
	switch c, judged := s.user.CompareByShortcut(c, guess, attempt, s.now); {
	case !judged:
		return "slow"
	case c.Matched:
		return "right"
	}
	return "wrong"
}

func (s *scenario) shortcutAfter(hash secret.Hash, matched bool) []events.Event {
	c, _ := s.user.CompareByShortcut(Comparison{Method: events.PinCode, Against: hash}, "7391", holding("hers"), s.now)
	c.Matched = matched
	return s.user.KeepShortcut(c)
}

func withShortcut(t *testing.T) *scenario {
	s := withKnownLaptop(t).and(pinSet(slowHash("A")), credentialSet(events.Password, slowHash("A")))
	return s.and(s.shortcutAfter(slowHash("A"), true)...)
}

func TestAShortcutJudgesOnlyThePinAndOnlyWithItsDevicesKey(t *testing.T) {
	s := withShortcut(t).and(returnedOn(mobile, herLaptop))
	equal(t, []string{
		s.byShortcut(events.PinCode, "7391", holding("hers")), s.byShortcut(events.PinCode, "7392", holding("hers")),
		s.byShortcut(events.Password, "7391", holding("hers")), s.byShortcut(events.PinCode, "7391", holding("another")),
		s.byShortcut(events.PinCode, "7391", onHerLaptop),
	}, []string{"right", "wrong", "slow", "slow", "slow"})
}

func TestAShortcutEndsWithItsPinAndWithItsDevice(t *testing.T) {
	for name, change := range map[string][]events.Event{
		"changed":   {pinSet(slowHash("Q"))},
		"reset":     {&events.SecurityReset{}},
		"forgotten": {signedOut(laptop), &events.IdleDevicesForgotten{}, signedInOn(mobile, herLaptop)},
	} {
		equal(t, name+": "+withShortcut(t).and(change...).byShortcut(events.PinCode, "7391", holding("hers")), name+": slow")
	}
}

func TestNoShortcutIsKeptForAWrongGuessOrAnImportedHash(t *testing.T) {
	s := withKnownLaptop(t)
	equal(t, []int{len(s.shortcutAfter(slowHash("A"), true)), len(s.shortcutAfter(slowHash("A"), false)),
		len(s.shortcutAfter("$2a$10$imported", true))}, []int{1, 0, 0})
}
