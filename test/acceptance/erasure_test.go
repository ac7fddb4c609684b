package acceptance

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/pgtest"
)

func (w *world) erase(userID string, headers ...Header) {
	w.Admin("DELETE", "/users/"+userID+"?mode=erase", Object("reason", "Anastasia asked"), headers...).Want(200)
}

func (w *world) hasKey(userID string) bool {
	key, err := w.stores.Vault.Key(w.t.Context(), w.userID(userID))
	NoError(w.t, err)
	return key != nil
}

// everythingStored returns a pg_dump and the whole event log.
func (w *world) everythingStored() string {
	var all strings.Builder
	all.WriteString(pgtest.Dump(w.t, w.databaseURL))
	for batch, err := range eventstore.Between(w.t.Context(), w.stores.Events, eventstore.Position{}, w.head()) {
		NoError(w.t, err)
		for _, record := range batch.Records {
			fmt.Fprintf(&all, "%s %s %s\n", record.Stream, record.Metadata, record.Data)
		}
	}
	return all.String()
}

// wantNoTrace looks for each text as it is, in hex, and in base64 at each alignment.
func wantNoTrace(t *testing.T, where, haystack string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		forms := []string{text, hex.EncodeToString([]byte(text))}
		for skip := range 3 {
			if rest := text[skip:]; len(rest) >= 6 {
				forms = append(forms, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
			}
		}
		for _, form := range forms {
			if strings.Contains(haystack, form) {
				t.Errorf("%s holds %q as %q", where, text, form)
			}
		}
	}
}

func TestErasureLeavesNothingReadableAndFreesTheNumber(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		resumeRelay, other := w.stopReader(subscription.Relay), w.addReplica()
		code := w.RequestCode(NewPhone())
		d := w.Confirm(code.Form("firstName", "Anastasia", "referrerUrl", "referrer-slug"),
			Header{Name: "User-Agent", Value: "Rare Browser"},
			Header{Name: "X-Device-Id", Value: "device-serial"}, Header{Name: "X-Anonymous-Id", Value: "visitor-cookie"}).Device(code.Phone)
		w.patch(d, Object("email", "nastya@example.com")).Want(200)
		w.Set(d, "pin-code", Object("pinCode", pin)).Want(204)
		other.Me(d) // now in both replicas' caches

		w.erase(d.UserID)
		personal := []string{d.Phone[2:], "Anastasia", "referrer-slug", "Rare Browser", "device-serial", "visitor-cookie", "nastya@",
			"argon2id"}
		Equal(t, "has a key", w.hasKey(d.UserID), false)
		wantNoTrace(t, "storage", w.everythingStored(), personal...)
		for _, r := range []*replica{w.replica, other} {
			r.Do("GET", MePath, "", Bearer(d.Access)).Want(401)
			r.WantSignedOut(d)
			r.TryPin(d.Phone, pin).WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
			for _, path := range []string{"/users/%s", "/users/%s/sessions"} {
				wantNoTrace(t, path, string(r.Admin("GET", fmt.Sprintf(path, d.UserID), "").Want(200).Body), personal...)
			}
		}

		NoError(t, w.rebuild(t.Context(), func(float64) {}))
		session := w.Sessions(d.UserID, "")[0]
		Equal(t, "who, why and when", []string{session.RevokedByUserID, session.RevokedReason, session.RevokedAt.String()},
			[]string{w.AdminID, "UserDeleted", w.now().String()})

		resumeRelay()
		messages := append(w.published(relay.SignInsTopic, d.UserID), w.published(relay.UsersTopic, d.UserID)...)
		Equal(t, "a tombstone comes last", messages[2].Value == nil, true)
		wantNoTrace(t, "Kafka", string(messages[0].Value)+string(messages[1].Value), personal...)

		afresh := other.SignIn(d.Phone)
		Equal(t, "the new account", []bool{afresh.UserID == d.UserID, other.Me(afresh).HasPinCode}, []bool{false, false})
	})
}

func TestAnErasureCutShortIsFinishedByWhateverComesNext(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	resumeProjector, key := w.stopReader(subscription.Projector), Key(uuid.NewString())
	// The event lands and the key stays, as after a crash between the two or a restore of the vault.
	eraseHalfway := func(key Header) Device {
		d := w.NewUser()
		w.exec(`create rule crash as on delete to vault do instead nothing;
				create rule crash as on delete to numbers do instead nothing`)
		w.erase(d.UserID, key)
		w.exec(`drop rule crash on vault; drop rule crash on numbers`)
		Equal(t, "has a key", w.hasKey(d.UserID), true)
		return d
	}
	replayed, returning, left := eraseHalfway(key), eraseHalfway(Key(uuid.NewString())), eraseHalfway(Key(uuid.NewString()))
	w.restart()
	Equal(t, "found meanwhile", w.search(left.Phone), nil)

	w.erase(replayed.UserID, key)
	Equal(t, "the same account", w.SignIn(returning.Phone).UserID == returning.UserID, false)
	Equal(t, "keys", []bool{w.hasKey(replayed.UserID), w.hasKey(returning.UserID), w.hasKey(left.UserID)}, []bool{false, false, true})
	resumeProjector()
	w.awaitReader(subscription.Projector)
	Equal(t, "the last key", w.hasKey(left.UserID), false)
}

func TestAReplayedInviteDoesNotBringBackAnErasedNumber(t *testing.T) {
	t.Parallel()
	w, phone, key := newWorld(t), NewPhone(), Key(uuid.NewString())
	w.erase(w.invite(phone, key).Result().UserID)
	w.invite(phone, key).WantProblem(422, "IDEMPOTENCY_KEY_REUSED")
	Equal(t, "rows in the vault", w.count(`select count(*) from vault`), 0)
}

func TestANumberThatNeverSignedInIsForgottenAndNoOtherIs(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		unused, again, invited, d := NewPhone(), NewPhone(), NewPhone(), w.NewUser()
		w.invite(invited).Want(200)
		for _, number := range []string{again, invited, unused} {
			w.AskForCode(number).Want(200)
		}
		userID := w.search(unused)[0].ID
		w.advance(29 * day)
		w.AskForCode(again).Want(200)
		w.advance(day)
		w.restart()

		Eventually(t, "the number is forgotten", func() bool { return !w.hasKey(userID) })
		for _, kept := range []string{again, invited, d.Phone} {
			Equal(t, "accounts with another number", len(w.search(kept)), 1)
		}
		Equal(t, "messages", len(w.published(relay.UsersTopic, userID)), 0)
		Equal(t, "it starts afresh", w.SignIn(unused).UserID != userID, true)
		w.wantMetrics("identity_numbers_forgotten_total 1")
	}, func(w *world) { w.config.ForgetUnusedAfter = 30 * day })
}
