package user

import (
	"errors"
	"testing"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/phone"
)

func imported(status events.Status) *events.UserImported {
	return &events.UserImported{
		Source: events.Keycloak, Status: status, Phone: registered.Phone, PinHash: events.Private[secret.Hash]("foreign"),
	}
}

func TestAnImportNeverTouchesAnAccountThatIsInUse(t *testing.T) {
	otherNumber := imported(events.Active)
	otherNumber.Phone = events.Private[phone.Number]("+79990000000")
	for name, c := range map[string]struct {
		history []events.Event
		want    error
	}{
		"a new id":              {nil, nil},
		"only a code":           {[]events.Event{registered, codeRequested("right")}, nil},
		"signed in":             {[]events.Event{registered, signedIn(mobile)}, ErrIDTaken},
		"imported":              {[]events.Event{imported(events.Invited)}, ErrImported},
		"imported with another": {[]events.Event{otherNumber}, ErrIDTaken},
		"erased":                {[]events.Event{imported(events.Active), &events.UserErased{}}, ErrIDTaken},
	} {
		decided, err := given(t, c.history...).user.Import(imported(events.Active))
		if !errors.Is(err, c.want) || (err == nil) != (len(decided) == 1) {
			t.Errorf("%s: got %v, %v", name, decided, err)
		}
	}
}

func TestAnImportedUserWhoNeverSignedInIsNotForgotten(t *testing.T) {
	equal(t, len(given(t, imported(events.Invited), codeRequested("right")).user.ForgetIfUnused(now.Add(day))), 0)
}

func TestARehashIsNoChangeOfTheSecret(t *testing.T) {
	before := given(t, imported(events.Active)).user
	u := before.Clone()
	u.Apply(u.Rehash(events.PinCode, "foreign", "own")[0], now)
	undone := before.Differences(before.Rehash(events.PinCode, "foreign", "own"), now)
	_, _, parallel := Comparison{Method: events.PinCode, Against: "foreign", Matched: true}.judge(u, trial{now: now})
	if u.Credential(events.PinCode) != "own" || undone != nil || parallel != nil || u.epoch != before.epoch {
		t.Errorf("undone: %v; a sign-in that compared the imported hash: %v", undone, parallel)
	}

	u.Apply(pinSet("new"), now)
	_, _, stale := Comparison{Method: events.PinCode, Against: "own", Matched: true}.judge(u, trial{now: now})
	if stale == nil || u.Rehash(events.PinCode, "foreign", "own") != nil {
		t.Error("the old secret outlived its replacement")
	}
}
