package acceptance

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
)

// importedUser has signed in once, with the imported password.
func (w *world) importedUser() Device {
	number := NewPhone()
	w.Import("", Object("id", uuid.NewString(), "phone", number, "firstName", "Vera", "passwordHash", ForeignHash))
	return w.TryPassword(number, ForeignPassword).Device(number)
}

func (w *world) listed(query string) (ids []string) {
	for _, p := range List[Profile](w.Client, "/users?limit=2&"+query) {
		ids = append(ids, p.ID)
	}
	return ids
}

func TestAnImportedUserKeepsTheirIdAndPasswordAndNobodyIsTold(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	userID, number, loud := uuid.NewString(), NewPhone(), uuid.NewString()
	w.Admin("GET", "/users/"+userID, "").Want(404) // which leaves an empty state in the cache
	account := Object("id", userID, "phone", number, "firstName", "Vera", "email", "vera@example.com", "passwordHash", ForeignHash)
	Equal(t, "a dry run", w.Import(`"dryRun": true,`, account), []string{"imported"})
	Equal(t, "keys after it", w.count(`select count(*) from vault`), 0)
	Equal(t, "the import", w.Import("", account), []string{"imported"})
	w.Import(`"publish": true,`, Object("id", loud, "phone", NewPhone(), "firstName", "Olga"))
	Equal(t, "messages", []int{len(w.published(relay.UsersTopic, userID)), len(w.published(relay.SignInsTopic, userID)),
		len(w.notices(userID)), len(w.published(relay.UsersTopic, loud))}, []int{0, 0, 0, 1})
	Equal(t, "found by email", len(w.touched("email", "vera@example.com")), 1)

	w.TryPassword(number, "a wrong password").WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
	for _, answer := range AtOnce(2, func(int) *Response { return w.TryPassword(number, ForeignPassword) }) {
		Equal(t, "the id", answer.Device(number).UserID, userID)
	}
	w.restart()
	Equal(t, "the name", w.Me(w.TryPassword(number, ForeignPassword).Device(number)).FirstName, "Vera")
	Equal(t, "again", w.Import("", account), []string{"already-imported"})
	var story []string
	for _, entry := range List[struct{ Summary string }](w.Client, "/ledger/users/"+userID+"/timeline?") {
		if strings.HasPrefix(entry.Summary, "Imported") {
			story = append(story, entry.Summary)
		}
	}
	Equal(t, "the timeline", story, []string{"Imported from a jsonl file, as Active", "Imported hash of the password replaced"})
	Equal(t, "notices", w.notices(userID), nil)

	_, err := w.stores.Outbox.Republish(t.Context(), func(float64) {})
	NoError(t, err)
	Equal(t, "republished with the name", strings.Contains(string(w.published(relay.UsersTopic, userID)[0].Value), "Vera"), true)
	w.erase(userID)
	Equal(t, "after an erasure", w.Import("", account), []string{"id-taken"})
	Equal(t, "a key, and findings", []any{w.hasKey(userID), len(w.verify("").Flaws)}, []any{false, 0})
}

func TestAnImportReportsEachClashAndGoesOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	existing, askedOnly, first, number := w.NewUser(), w.RequestCode(NewPhone()).Phone, uuid.NewString(), NewPhone()
	account := func(userID, number string) string {
		return Object("id", cmp.Or(userID, uuid.NewString()), "phone", number)
	}
	batch := []string{
		account(existing.UserID, NewPhone()), account("", "8"+existing.Phone[2:]), account("", askedOnly), account(first, number),
		account(first, NewPhone()), account("", number), account(first, number), account("", "12"),
		Object("id", uuid.NewString(), "phone", NewPhone(), "passwordHash", "$2b$31$"+strings.Repeat("a", 53)),
	}
	want := []string{"id-taken", "phone-taken", "imported", "imported", "id-taken", "phone-taken", "already-imported", "invalid", "invalid"}
	Equal(t, "the dry run", w.Import(`"dryRun": true,`, batch...), want)
	Equal(t, "the import", w.Import("", batch...), want)
	Equal(t, "the first row's user", w.SignIn(number).UserID, first)
	Equal(t, "the existing user", w.Me(existing).PhoneNumber, existing.Phone)

	misspelt := `{"source": "jsonl", "users": [` + Object("id", uuid.NewString(), "phone", NewPhone(), "totpSecret", "ABC") + `]}`
	w.Admin("POST", "/users/import", misspelt).WantInvalid("users")
	w.Admin("POST", "/users/import", `{"source": "jsonl"}`, Bearer(w.tokenWith(clients.LedgerRead))).Want(403)
}

func TestAnImportThatWasCutShortAfterItsKeyGoesOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	userID, number := id.NewUser(), NewPhone()
	_, err := w.stores.Vault.EnrolAs(t.Context(), []id.User{userID}, []phone.Number{phone.Number(number)})
	NoError(t, err)
	w.RequestCode(number)
	Equal(t, "outcome", w.Import("", Object("id", userID.String(), "phone", number, "passwordHash", ForeignHash)), []string{"imported"})
	w.TryPassword(number, ForeignPassword).Want(200)
}

func TestARoundTripKeepsEverySignIn(t *testing.T) {
	t.Parallel()
	old, next := newWorld(t), newWorld(t)
	plain, strong, blocked, moved := old.userWithSecrets(), old.userWithSecrets(), old.NewUser(), old.importedUser()
	key := old.AddPasskey(strong, authenticator)
	app := old.AddApp(strong, old.now(), key)
	old.TrySecondFactor(old.TryPin(strong.Phone, pin).SecondFactorToken(), "recoveryCode", app.RecoveryCodes[0]).Want(200)
	old.block(blocked.UserID)
	old.erase(old.NewUser().UserID)
	old.RequestCode(NewPhone())

	old.Admin("GET", "/users/export/secrets", "").Want(403)
	open := string(old.Admin("GET", "/users/export", "").Want(200).Body)
	if strings.Contains(open, "$") || strings.Contains(open, app.Secret) {
		t.Error("an export without secrets has one:", open)
	}
	var lines []string
	whole := old.Admin("GET", "/users/export/secrets", "", Bearer(old.tokenWith(clients.UserSecrets)))
	for _, item := range As[Page[json.RawMessage]](whole).Items {
		lines = append(lines, string(item))
	}
	audit := List[struct{ Parameters map[string]string }](old.Client, "/ledger/admin-actions?order=log")
	Equal(t, "the audit", audit[len(audit)-1].Parameters, map[string]string{"secrets": "true"})
	Equal(t, "outcomes", next.Import("", lines...), slices.Repeat([]string{"imported"}, 4))

	Equal(t, "by PIN", next.TryPin(plain.Phone, pin).Device(plain.Phone).UserID, plain.UserID)
	next.TryPassword(plain.Phone, password).Want(200)
	next.TryPassword(moved.Phone, ForeignPassword).Want(200)
	next.TryPasskey(key).Want(200)
	second := func(field, code string) *Response {
		return next.TrySecondFactor(next.TryPassword(strong.Phone, password).SecondFactorToken(), field, code)
	}
	second("totpCode", app.Code(next.now())).Want(200)
	second("recoveryCode", app.RecoveryCodes[0]).Want(400)
	second("recoveryCode", app.RecoveryCodes[1]).Want(200)
	Equal(t, "blocked", next.listed("status=Blocked"), []string{blocked.UserID})
	Equal(t, "unblocked", next.act(blocked.UserID, "unblock").Status, "Active")
}

func TestUsersAreListedByStatusAndCreationTime(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var ids, times []string
	for _, create := range []func() string{
		func() string { return w.NewUser().UserID },
		func() string { return w.invite(NewPhone()).Result().UserID },
		func() string { return w.block(w.NewUser().UserID).UserID },
		func() string { return w.act(w.block(w.NewUser().UserID).UserID, "unblock").UserID },
		func() string { return w.archive(w.NewUser().UserID).UserID },
		func() string { // blocked and unblocked while invited
			number := NewPhone()
			w.act(w.block(w.invite(number).Result().UserID).UserID, "unblock")
			return w.SignIn(number).UserID
		},
	} {
		w.advance(time.Hour)
		ids, times = append(ids, create()), append(times, w.now().Format(time.RFC3339))
	}
	w.erase(w.NewUser().UserID)
	older := uuid.NewString()
	w.Import("", Object("id", older, "phone", NewPhone(), "createdAt", "2019-05-01T00:00:00Z"))
	for query, want := range map[string][]string{
		"": append([]string{older}, ids...), "status=Active": {older, ids[0], ids[3], ids[5]}, "status=Invited": {ids[1]},
		"status=Blocked": {ids[2]}, "status=Archived": {ids[4]}, "from=" + times[1] + "&to=" + times[3]: ids[1:3],
	} {
		Equal(t, query, w.listed(query), want)
	}
	w.Admin("GET", "/users?cursor=nonsense", "").WantInvalid("cursor")
}

func TestAPersonDownloadsTheirOwnDataAndNoneOfTheStaffs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.SignIn(NewPhone(), place("203.0.113.7", "pixel")...)
	w.Admin("POST", "/users/"+first.UserID+"/hold", "", Bearer(w.tokenWith(clients.LedgerHold))).Want(200)
	w.Revoke(first.UserID, Object("reason", "suspected fraud"), place("198.51.100.9", "desk")...).Want(200)
	w.Do("GET", MePath+"/export", "", Bearer(first.Access)).Want(401)

	d := w.SignIn(first.Phone)
	w.endProbation(d).Want(200)
	w.Set(d, "password", Object("password", password)).Want(204)
	file := string(w.Do("GET", MePath+"/export", "", Bearer(d.Access)).Want(200).Body)
	for text, wanted := range map[string]bool{
		d.Phone: true, "pixel": true, "Session revoked": true, d.SessionID: true,
		"fraud": false, "desk": false, "hold": false, w.AdminID: false, "argon2": false,
	} {
		Equal(t, "the file has "+text, strings.Contains(file, text), wanted)
	}
	w.advance(time.Hour)
	w.Do("GET", MePath+"/export", "", Bearer(w.Refresh(d).Access)).WantProblem(403, "IDENTITY_REAUTHENTICATION_REQUIRED")
}
