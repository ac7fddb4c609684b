package acceptance

import (
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	. "pin.internal/identity/test/apitest"
)

func TestAPasskeySignsInUntilItIsRemoved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, key := w.userWithSecrets(), authenticator
	options := w.Post(d, "passkeys/options", "").Want(200).Body
	w.addReplica().Post(d, "passkeys", `{"name": "Её iPhone", `+key.Create(options)[1:]).Want(201)
	w.failPin(d.Phone, 10)
	signedIn := w.TryPasskey(&key).Device(d.Phone)
	Equal(t, "who and how", []string{signedIn.UserID, Claims(signedIn.Access).Level}, []string{d.UserID, "aal2"})

	type listed struct {
		ID, Name   string
		Synced     bool
		LastUsedAt time.Time
	}
	Equal(t, "the list", As[Page[listed]](w.Do("GET", MePath+"/passkeys", "", Bearer(d.Access))).Items,
		[]listed{{key.ID(), "Её iPhone", true, w.now()}})
	wantNoTrace(t, "the stores", w.everythingStored(), key.ID(), "Её iPhone")

	w.Do("DELETE", MePath+"/passkeys/"+key.ID(), "", Bearer(w.NewUser().Access)).Want(404)
	w.Do("DELETE", MePath+"/passkeys/"+key.ID(), "", Bearer(d.Access)).Want(204)
	w.WantSignedOut(signedIn)
	w.TryPasskey(&key).WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
	Equal(t, "notices", w.notices(d.UserID), []string{"PinCodeSet", "PasswordSet", "PasskeyAdded", "LockedOut", "PasskeyRemoved"})
}

func TestAChallengeStoresNothingAndWorksOnceOnAnyReplica(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	key := w.AddPasskey(w.NewUser(), authenticator)
	before := w.head()
	answer, late := w.Assertion(key), w.Assertion(key)
	Equal(t, "the log", w.head(), before)
	Equal(t, "answers", Tally(w.raceOnTwoReplicas(12, func(r *replica) *Response { return r.Do("POST", PasskeyPath, answer) })),
		map[string]int{"200": 1, "IDENTITY_SIGN_IN_FAILED": 11})
	w.advance(5 * time.Minute)
	w.Do("POST", PasskeyPath, late).WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
}

func TestAPasskeysAnswerMustBeToOurChallengeFromOurPageByItsOwner(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, other := w.NewUser(), w.NewUser()
	key := w.AddPasskey(d, authenticator)
	phished, unverified, stranger := *key, *key, authenticator
	phished.Origin, unverified.Unverified = "https://identity.test.example", true
	forAdding := w.Post(d, "passkeys/options", "").Body
	w.Post(other, "passkeys", stranger.Create(forAdding)).WantProblem(400, "IDENTITY_CONFIRMATION_EXPIRED")
	for _, answer := range []string{
		w.Assertion(&phished), w.Assertion(&unverified), w.Assertion(&stranger), key.Sign(forAdding),
		key.Sign([]byte(`{"publicKey": {"challenge": "AAAAAAAAAAAAAAAAAAAAAA"}}`)),
	} {
		w.Do("POST", PasskeyPath, answer).WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
	}
	w.TryStepUp(other, w.Assertion(key)).WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
	w.Post(d, "passkeys", unverified.Create(forAdding)).WantInvalid("credential")
	w.Do("POST", PasskeyPath, `{"credential": {"id": 7}}`).WantInvalid("credential")

	w.TryPasskey(key).Want(200)
	w.erase(d.UserID)
	w.TryPasskey(key).WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
}

func TestPasskeysAreOffUntilTheyAreSetUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Passkeys = nil })
	w.Do("POST", PasskeyPath+"/options", "").Want(404)
	w.Post(w.NewUser(), "passkeys/options", "").Want(404)
}

func TestAPasskeyWorksWhenItTurnsSyncedOrComesInStandardBase64AndCanBeRenamed(t *testing.T) {
	t.Parallel()
	w, local := newWorld(t), authenticator
	local.Local = true
	d := w.NewUser()
	key := w.AddPasskey(d, local)
	key.Local = false
	padded := regexp.MustCompile(`"[\w-]{20,}"`).ReplaceAllStringFunc(w.Assertion(key), func(field string) string {
		raw, err := base64.RawURLEncoding.DecodeString(strings.Trim(field, `"`))
		NoError(t, err)
		return strconv.Quote(base64.StdEncoding.EncodeToString(raw))
	})
	w.Do("POST", "/api/investors/auth/passkey", padded).Want(200)

	rename := func(by Device, name string) *Response {
		return w.Do("PATCH", MePath+"/passkeys/"+key.ID(), Object("name", name), Bearer(by.Access))
	}
	rename(d, " ").WantInvalid("name")
	rename(w.SignIn(d.Phone), "His").WantProblem(403, "IDENTITY_ON_PROBATION")
	rename(d, "Work phone").Want(200)
	w.restart()
	Equal(t, "listed", strings.Contains(string(w.Do("GET", MePath+"/passkeys", "", Bearer(d.Access)).Body), `"name":"Work phone"`), true)
}
