package user

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

func TestStateDoesNotGrowWithHistory(t *testing.T) {
	u := given(t, registered).user
	for hour := range 1000 {
		at := now.Add(time.Duration(hour) * time.Hour)
		u.Apply(&events.CodeRequested{RequestID: id.NewCodeRequest(), ExpiresAt: at.Add(time.Minute)}, at)
		u.Apply(&events.UserSignedIn{SessionID: id.SessionOf(id.NewFamily(), 0), ExpiresAt: at.Add(2 * time.Hour)}, at)
		u.Apply(&events.AdminActed{Key: id.NewIdempotencyKey()}, at)
	}
	equal(t, [3]int{len(u.codes), len(u.sessions), len(u.answers)}, [3]int{24, 2, 25})
}

func TestChangingACloneLeavesTheOriginal(t *testing.T) {
	s := given(t, registered, signedIn(mobile))
	s.user.Clone().Apply(rotated(mobile), now)
	s.when(signOut(mobile, false)).then(signedOut(mobile))
}

func userWithEveryFieldSet(t *testing.T) *User {
	u := given(t, registered).after(-2*day).and(&events.AdminActed{}).after(2*day).and(pinSet("pin"),
		credentialSet(events.Password, "password"), codeRequested("right"), wrongCode,
		signedInByCode(), rotated(mobile), named("Анна", "friend"), twoFactorOn, wrongPin, lockedOut, statusSet(events.Blocked), held,
		passkeyAdded, totpSet, strongOn, moveStarted, signedInOn(laptop, herLaptop), wrongPin,
		&events.CredentialRehashed{Method: events.PinCode, Hash: events.Private[secret.Hash]("own pin")},
		&events.CredentialRehashed{Method: events.Password, Hash: events.Private[secret.Hash]("own password")},
		&events.AdminActed{Key: id.IdempotencyKey{5}, Fingerprint: []byte{1}}).user
	for _, event := range []events.Event{
		moved, moveStarted, signedOut(laptop), &events.FirstFactorPassed{RetryKey: "a key"},
		&events.UserSignedIn{KnownDevice: hisPhone, Probation: events.Probation{Dormant: true}, Key: events.Private(hisKey)},
		&events.EmailChanged{FilledBy: hisPhone}, wrongPin, &events.LanguageUsed{Language: "en"},
		&events.ShortcutKept{KnownDevice: hisPhone, Shortcut: events.Private(secret.Shortcut{For: [8]byte{1}, Pin: [16]byte{2}})},
		&events.PasskeyPinned{ID: passkeyAdded.ID}, &events.ApprovalAsked{ID: id.Approval{1}, Client: "bank", ExpiresAt: now},
		&events.MessageDue{Changes: []events.Notice{"PinCodeSet"}},
		&events.DeviceDisowned{Forgets: true, Secrets: events.Private(&[]events.KnownSecret{{}}), Added: settings{events.TOTPSetting}},
	} {
		u.Apply(event, now)
	}
	u.profile.Imported, u.undoLeft, u.unlockedAt, u.contest = true, settings{events.PhoneSetting}, now, contest{true, true}
	u.barredBy = 1
	for field, value := range reflect.ValueOf(*u).Fields() {
		if value.IsZero() {
			t.Errorf("this test does not set %s", field.Name)
		}
	}
	return u
}

func TestASnapshotHoldsEveryField(t *testing.T) {
	u := userWithEveryFieldSet(t)
	restored, err := FromSnapshot(u.AppendSnapshot(nil))
	if diff := cmp.Diff(u, restored, everyField); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestABaseHoldsEveryField(t *testing.T) {
	u := userWithEveryFieldSet(t)
	data, err := u.Base()
	restored, readErr := FromBase(data)
	if diff := cmp.Diff(u, restored, everyField); errors.Join(err, readErr) != nil || diff != "" {
		t.Errorf("%v, %v (-want +got):\n%s", err, readErr, diff)
	}
}

// A snapshot of an older shape would be read without error, and give a state that its events do not.
func TestTheSnapshotChangesOnlyWithItsVersion(t *testing.T) {
	path := "testdata/snapshot.v" + SnapshotVersion + ".json"
	got, err := userWithEveryFieldSet(t).Base()
	pinned, readErr := os.ReadFile(path)
	if err := errors.Join(err, readErr); err != nil || !bytes.Equal(got, bytes.TrimSpace(pinned)) {
		t.Errorf("%s does not hold this snapshot (%v). Raise SnapshotVersion, and save this as its file:\n%s", path, err, got)
	}
}

// The bases of archived streams are in these forms. Keep the file of each version from 3 on.
func TestEveryEarlierFormOfTheStateIsReadWhole(t *testing.T) {
	paths, _ := filepath.Glob("testdata/snapshot.v*.json")
	if !slices.Contains(paths, "testdata/snapshot.v3.json") {
		t.Fatal("the first form is not pinned")
	}
	for _, path := range paths {
		pinned, err := os.ReadFile(path)
		if err := errors.Join(err, json.Unmarshal(pinned, new(new(User).fields()), json.RejectUnknownMembers(true))); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestABaseOfFormat2GetsWhatItLacks(t *testing.T) {
	u, err := FromBase([]byte(`{"Profile": {"Status": "Archived", "LastSignInAt": "2026-03-01T00:00:00Z"}, "Unblocked": "Blocked",
		"Sessions": [{"CreatedAt": "2026-03-03T12:00:00Z", "Assurance": {"Method": "Sms", "Strong": "Totp"}}]}`))
	equal(t, []any{err, u.statusIfOpen(), u.unblocked, u.usedAt, u.sessions[0].Proved, u.signIns},
		[]any{nil, events.Blocked, events.Active, now, []events.Method{events.SMS, events.TOTP}, 0})
}

func TestABaseOfFormat3GivesNoAppItsBrowsersStepUp(t *testing.T) {
	u, err := FromBase([]byte(`{"SignIns": 1, "Sessions": [{"App": "pin-account", "SignedInAt": "2026-03-03T12:00:00Z",
		"Assurance": {"At": "2026-03-03T13:00:00Z", "Method": "Sms", "Strong": "Totp"}}]}`))
	equal(t, []any{err, u.sessions[0].EvidenceFor("shop", "").Assurance}, []any{nil, Assurance{At: now, Method: events.SMS}})
}

func TestABaseOfFormat3KeepsItsTrustedDevicesAndGivesAFilledPinToItsDevice(t *testing.T) {
	u, err := FromBase(fmt.Appendf(nil, `{"SignIns": 2, "PinHash": "his", "Profile": {"Status": "Active", "HasPinCode": true},
		"Devices": [{"ID": %[1]q}, {"ID": %[2]q}], "Probations": [{"Device": %[2]q, "Terms": {"dormant": true}}],
		"Fills": [{"Setting": "pinCode", "Device": %[2]q}]}`, herLaptop, hisPhone))
	equal(t, []any{err, u.isTrusted(herLaptop, now), u.isTrusted(hisPhone, now)}, []any{nil, true, false})
	equal(t, u.credentialOn(herLaptop, events.PinCode, now), "")
	equal(t, u.credentialOn(hisPhone, events.PinCode, now), "his")
}

// A base names its fields as Go does, and leaves out those that are zero. So the saved states alone would not pin them all.
func TestNoFieldOfABaseIsRenamed(t *testing.T) {
	var paths []string
	var walk func(path string, shape reflect.Type)
	walk = func(path string, shape reflect.Type) {
		switch kind := shape.Kind(); {
		case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array && shape.Elem() == reflect.TypeFor[mark]():
			walk(path, shape.Elem())
		case kind == reflect.Struct && shape != reflect.TypeFor[time.Time]():
			for _, field := range reflect.VisibleFields(shape) {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !field.Anonymous && field.IsExported() && name != "-" {
					if name == "" {
						name = field.Name
					}
					walk(path+"."+name, field.Type)
				}
			}
		default:
			paths = append(paths, path[1:])
		}
	}
	walk("", reflect.TypeFor[snapshot]())
	pinned, err := os.ReadFile("testdata/fields.txt")
	if diff := cmp.Diff(strings.Fields(string(pinned)), slices.Sorted(slices.Values(paths))); err != nil || diff != "" {
		t.Errorf("Add a new field to testdata/fields.txt. Give a renamed one its old name in a json tag (%v):\n%s", err, diff)
	}
}
