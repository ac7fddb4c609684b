package acceptance

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/ledger/ocsf"
	"pin.internal/identity/internal/platform/id"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

const validateOCSF = `
import json, sys, jsonschema
from ocsf_json_schema import OcsfJsonSchemaEmbedded, get_ocsf_schema
ocsf = OcsfJsonSchemaEmbedded(get_ocsf_schema(version=sys.argv[1]))
validators = {}
for event in json.load(sys.stdin):
    uid = event["class_uid"]
    if uid not in validators:
        validators[uid] = jsonschema.Draft202012Validator(ocsf.get_class_schema(ocsf.lookup_class_name_from_uid(uid)))
    for error in validators[uid].iter_errors(event):
        print(event["metadata"]["event_code"], error.json_path, error.message[:200])`

func (w *world) auditFeed(token, cursor string) (items []json.RawMessage, next string) {
	for more := true; more; {
		page := As[struct {
			Items   []json.RawMessage
			Cursor  string
			HasMore bool
		}](w.Do("GET", "/api/internal/v1/audit/events?limit=3&cursor="+cursor, "", Bearer(token)).Want(200))
		items, cursor, more = append(items, page.Items...), page.Cursor, page.HasMore
	}
	return items, cursor
}

// everyKindOfEvent gives one user an eventful life.
func (w *world) everyKindOfEvent() Device {
	d := w.userWithSecrets()
	w.patch(d, Object("firstName", "Anastasia", "email", "nastya@example.com")).Want(200)
	w.Refresh(w.Refresh(d), Header{Name: "User-Agent", Value: "another"})
	w.failPin(d.Phone, 10)
	w.TryPin(d.Phone, pin).Want(400)
	w.Set(d, "two-factor", `{"enabled": true}`).Want(204)
	w.TryPin(NewPhone(), pin).Want(400)
	w.act(d.UserID, "unlock")
	w.SignOut(w.SignIn(d.Phone), "").Want(204)
	w.endProbation(w.SignIn(d.Phone)).Want(200)
	w.RequestCode(d.Phone)
	key := w.AddPasskey(d, authenticator)
	app := w.AddApp(d, w.now(), key)
	w.TrySecondFactor(w.Confirm(w.RequestCode(d.Phone).Form()).SecondFactorToken(), "totpCode", app.Code(w.now())).Want(200)
	d = w.StepUp(d, w.Assertion(key))
	bank := w.addPayer("bank-" + d.UserID)
	paid := bank.ask(d)
	w.TryGive(d, paid.ID, w.Signed(d, paid.ID, key)).Want(204)
	bank.spend(paid.ID).Want(200)
	bank.ask(d)
	w.Decline(d, bank.ask(d).ID, "?unasked=true").Want(204)
	w.Do("DELETE", MePath+"/passkeys/"+key.ID(), "", Bearer(d.Access)).Want(204)
	w.Post(d, "phone/confirm", w.RequestMove(d, NewPhone()).Proof()).Want(200)
	w.Admin("POST", "/users/"+d.UserID+"/hold", "", Bearer(w.tokenWith(clients.LedgerHold))).Want(200)
	w.Admin("DELETE", "/users/"+d.UserID+"?mode=erase", "").Want(409)
	w.Admin("GET", "/ledger/revocations?reason=TokenReuse", "").Want(200)
	w.block(d.UserID)
	w.act(d.UserID, "security/reset")
	w.erase(w.NewUser().UserID)
	w.importedUser()
	return d
}

func TestTheAuditFeedIsInLogOrderHoldsNoNamesAndDoesNotFeedItself(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d, token := w.everyKindOfEvent(), w.tokenWith(clients.LedgerRead)
		items, cursor := w.auditFeed(token, "")
		var got, want []id.Event
		for _, item := range items {
			var e struct {
				Metadata struct{ UID id.Event }
				User     struct{ UID string }
			}
			NoError(t, json.Unmarshal(item, &e))
			if e.User.UID == d.UserID {
				got = append(got, e.Metadata.UID)
			}
			wantNoTrace(t, "the feed", string(item), d.Phone[2:], "Anastasia", "nastya@", "argon2id")
		}
		for _, s := range w.stream("user-" + d.UserID) {
			_, isAPICall := s.Event.(*events.AdminActed)
			_, isMessage := s.Event.(*events.MessageDue)
			if rotated, ok := s.Event.(*events.SessionRotated); !isAPICall && !isMessage && (!ok || !rotated.Device.IsZero()) {
				want = append(want, s.ID)
			}
		}
		Equal(t, "the user's events", got, want)

		w.advance(time.Hour) // so that the reader is audited again
		token = w.tokenWith(clients.LedgerRead)
		w.Admin("GET", "/users/"+d.UserID, "").Want(200)
		for _, news := range []int{1, 0} {
			items, cursor = w.auditFeed(token, cursor)
			Equal(t, "news", len(items), news)
		}
		w.Do("GET", "/api/internal/v1/audit/events", "", Bearer(w.tokenWith(clients.SessionsRead))).Want(403)
	})
}

func TestTheAuditFeedMatchesThePublishedOCSFSchema(t *testing.T) {
	t.Parallel()
	python, w := machine.Python(t, "ocsf_json_schema"), newWorld(t, watched)
	NoError(t, w.stores.AuditQueue().Add(t.Context(), events.Actor{Kind: events.Operator}, events.Device{ID: "root@host"},
		events.AdminAccessed{Operation: events.RotateKeys}))
	w.everyKindOfEvent()
	for _, d := range w.crowd(2) {
		w.Set(w.SignIn(d.Phone), "two-factor", `{"enabled": true}`).Want(403)
	}
	findings, _ := w.findings("rule=ChangeOnProbation")
	w.Admin("POST", "/findings/"+findings[0].ID.String()+"/close", Object("note", "Seen")).Want(200)
	Eventually(t, "the operator's command is in the log", func() bool { return w.count(`select count(*) from audit_queue`) == 0 })
	items, _ := w.auditFeed(w.tokenWith(clients.LedgerRead), "")
	for _, typeUID := range []string{"200401", "200402", "200403"} {
		Equal(t, typeUID, slices.ContainsFunc(items, func(item json.RawMessage) bool { return bytes.Contains(item, []byte(":"+typeUID)) }),
			true)
	}
	canary := json.RawMessage(`{"class_uid": 3002, "metadata": {"event_code": "canary"}}`)
	input, err := json.Marshal(append(items, canary))
	NoError(t, err)
	validate := exec.Command(python, "-c", validateOCSF, ocsf.Version)
	validate.Stdin = bytes.NewReader(input)
	output, err := validate.CombinedOutput()
	if err != nil || !bytes.HasPrefix(output, []byte("canary")) {
		t.Errorf("only the canary should be invalid: %v\n%s", err, output)
	}
}
