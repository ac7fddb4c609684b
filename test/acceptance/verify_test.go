package acceptance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/ledger/casefile"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

func (w *world) verify(query string) casefile.Report {
	lines := bytes.Split(bytes.TrimSpace(w.Admin("GET", "/ledger/verify?"+query, "").Want(200).Body), []byte("\n"))
	var last casefile.Line
	NoError(w.t, json.Unmarshal(lines[len(lines)-1], &last))
	return *last.Report
}

func TestAnUntouchedLogVerifiesWhileItGrows(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		if w.eventStoreURL == os.Getenv("IDENTITY_TEST_ESDB_URL") {
			t.Skip("a shared server holds other tests' streams, chained with other keys")
		}
		done := make(chan struct{})
		AtOnce(3, func(i int) bool {
			for i > 0 && !isClosed(done) {
				w.SignOut(w.Refresh(w.NewUser()), "").Want(204)
			}
			if i == 0 {
				defer close(done)
				for range 5 {
					Equal(t, "findings", len(w.verify("").Flaws), 0)
				}
			}
			return true
		})
	})
}

func TestVerifyNamesTheFirstBadEventOrRow(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	// The victim's stream is: registered, code, sign-in, rotation, revocation, audit.
	const at = " where stream = 'user-VICTIM' and revision = "
	for name, c := range map[string]struct{ tamper, want string }{
		"an edited event":   {`update events set data = replace(data, 'AdminBlock', 'UserLogout')` + at + `4`, "4 is not the one"},
		"an unreadable one": {`update events set data = '{', metadata = 'x'` + at + `3`, "3 is not the one"},
		"a changed actor":   {`update events set metadata = replace(metadata, 'ADMIN', 'VICTIM')` + at + `5`, "5 is not the one"},
		"an inserted event": {`insert into events select 1000, 6, gen_random_uuid(), stream, type, metadata, data from events` + at + `1`,
			"6 is not the one"},
		"a removed event": {`delete from events` + at + `3`, "3 is missing"},
		"a removed first": {`delete from events` + at + `0`, "0 is missing"},
		"reordered events": {`update events set revision = 99` + at + `2; update events set revision = 2` + at + `3;
			update events set revision = 3` + at + `99`,
			"2 is not the one"},
		"reordered in the log": {`update events set position = 1000` + at + `1`, "2 was moved"},
		"an edited row":        {`update revocations set revoked_by = user_id where user_id = 'VICTIM'`, "row differs"},
		"a deleted row":        {`delete from revocations where user_id = 'VICTIM'`, "missing from the read model"},
		"a forged row": {`insert into revocations select '\xff000000000000000000000000000000',
			gen_random_uuid(), now(), user_id, session_id, family_id, reason
			from revocations where user_id = 'VICTIM'`, "that the log does not"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			victim, bystander := w.Refresh(w.NewUser()), w.NewUser()
			w.Revoke(victim.UserID, "").Want(200)
			w.SignOut(bystander, "").Want(204)
			w.awaitReader(subscription.Tree)
			before := w.verify("")
			Equal(t, "before", []int{len(before.Flaws), before.Events, before.Streams, before.Checkpoint.Uncovered}, []int{0, 11, 3, 0})
			w.awaitReader(subscription.Projector)

			w.exec(strings.NewReplacer("VICTIM", victim.UserID, "ADMIN", w.AdminID).Replace(c.tamper))
			for _, scope := range []string{"", "userId=" + victim.UserID} {
				report := w.verify(scope)
				if report.Intact || report.Flaws[0].Stream != "user-"+victim.UserID ||
					!strings.Contains(strings.ReplaceAll(fmt.Sprint(report.Flaws), " of user-"+victim.UserID, ""), c.want) {
					t.Errorf("verify?%s: %+v", scope, report)
				}
			}
			Equal(t, "a bystander is intact", w.verify("userId="+bystander.UserID).Intact, true)
			w.Admin("GET", "/ledger/users/"+victim.UserID+"/timeline", "").Want(200)
		})
	}
}
