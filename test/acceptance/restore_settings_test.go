package acceptance

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
	"pin.internal/identity/test/pgtest"
)

// ordered puts on record what an operator's command has done, and waits until the recovery record has it.
func (w *world) ordered(operation events.Operation, parameters events.Parameters) {
	NoError(w.t, w.stores.AuditQueue().Add(w.t.Context(), events.Actor{Kind: events.Operator}, events.Device{},
		events.AdminAccessed{Operation: operation, Parameters: parameters}))
	Eventually(w.t, "the audit is in the log", func() bool { return w.count(`select count(*) from audit_queue`) == 0 })
	w.awaitReader(subscription.Recorder)
}

func TestTheManualSaysWhatARestoreDoesWithEveryTable(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.awaitReader(subscription.Projector)
	tables, err := pgx.CollectRows(w.stores.DB.Query(t.Context(), `select tablename::text from pg_tables where schemaname = 'public'`),
		pgx.RowTo[string])
	NoError(t, err)
	manual, err := os.ReadFile("../../docs/runbooks.md")
	NoError(t, err)
	_, section, _ := strings.Cut(string(manual), "### Each table in a restore")
	section, _, _ = strings.Cut(section, "\n#")
	var listed []string
	for _, firstCell := range regexp.MustCompile("(?m)^\\| `[^|]+").FindAllString(section, -1) {
		listed = append(listed, regexp.MustCompile(`\w+`).FindAllString(firstCell, -1)...)
	}
	Equal(t, "the tables", slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(tables)))
}

func TestARestoreEndsEveryStaffSessionLinkAndRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, link := w.NewUser(), w.ticket()
	agent, boss := w.Enter("role", "support"), w.Enter("role", "supervisor")
	move := agent.Ask(Wish{Action: "move", Accounts: []Target{{UserID: d.UserID}}, PhoneNumber: NewPhone(), Reason: "Ticket 7"})
	backup := w.backUp()
	boss.Call("POST", move+"/decline", Object("reason", "A fraud")).Want(200)
	w.awaitReader(subscription.Recorder)

	w.goBackTo(backup)
	w.awaitReadiness(503)
	Equal(t, "the request is reported", strings.Contains(fmt.Sprint(w.restore()), strings.TrimPrefix(move, "/requests/")), true)
	w.TryEnter("ticket", link).Want(401)
	Staff{Client: w.Client, Token: boss.Token}.Call("GET", "/staff/me", "").Want(401)
	w.Enter("role", "supervisor").Call("GET", move, "").Want(404)
}

func (w *world) addWebhook(name, url string) {
	webhook, err := relay.NewWebhook(name, url, nil)
	NoError(w.t, err)
	_, err = w.stores.Receivers.AddWebhook(w.t.Context(), webhook)
	NoError(w.t, err)
}

func TestARestoreKeepsWhatAFileHasTightened(t *testing.T) {
	t.Parallel()
	w, former := newWorld(t), NewEndpoint(t)
	w.addWebhook("crm", former.URL)
	w.addApp("shop", clients.Powers{IDTokenClaims: []clients.Scope{"phone", "email"}})
	w.addApp("bank", clients.Powers{ACR: "aal2", SessionIdleTTL: clients.Duration(time.Minute)})
	backup := w.backUp()
	w.ordered(events.UpdateWebhook, events.Parameters{"webhook": "crm", "pushTo": "https://crm.test:443", "topics": relay.UsersTopic})
	w.ordered(events.UpdateClient, events.Parameters{"client": "shop", "acr": "aal2", "sessionIdleTtl": "1h", "idTokenClaims": "email"})
	w.ordered(events.UpdateClient, events.Parameters{"client": "bank", "acr": "none", "sessionIdleTtl": "1h"})
	w.goBackTo(backup)
	Equal(t, "the webhook is reported", strings.Contains(fmt.Sprint(w.restore()), "identity apply"), true)
	var left []string
	for _, name := range []string{"shop", "bank"} {
		app, err := w.stores.Clients.Find(t.Context(), name)
		NoError(t, err)
		left = append(left, fmt.Sprint(app.ACR, " ", time.Duration(app.SessionIdleTTL), app.IDTokenClaims))
	}
	Equal(t, "the apps", left, []string{"aal2 1h0m0s [email]", "aal2 1m0s []"})
	webhooks, err := w.stores.Receivers.Webhooks(t.Context())
	NoError(t, err)
	Equal(t, "the webhook", fmt.Sprint(webhooks[0].Paused, webhooks[0].Topics), "true ["+relay.UsersTopic+"]")
}

func TestARestoreBringsBackNoKeyAndNoSecretThatKeysReplaced(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	kept, dropped := w.newKey(), w.newKey()
	w.addSigningApp("bank", false, kept, dropped)
	edge := RelyingParty{ID: "edge", Secret: w.addClient("edge", clients.SessionsRead)}
	backup := w.backUp()
	w.ordered(events.RotateClient, events.Parameters{"client": "bank"})
	w.ordered(events.UpdateClient, events.Parameters{"client": "bank", "keys": kept.Thumbprint(), "fapi": "true"})
	w.ordered(events.UpdateClient, events.Parameters{"client": "edge", "keys": kept.Thumbprint(), "fapi": "true"})
	w.goBackTo(backup)
	w.restore()
	bank, err := w.stores.Clients.Find(t.Context(), "bank")
	Equal(t, "the app", fmt.Sprint(bank.Keys.Thumbprints(), bank.FAPI, err), fmt.Sprint([]string{kept.Thumbprint()}, true, nil))
	_, err = w.stores.Clients.Authenticate(t.Context(), edge.ID, secret.Text(edge.Secret))
	WantError(t, err, fault.Unauthorized)
	_, err = w.stores.Clients.Find(t.Context(), edge.ID) // it only waits for its keys
	NoError(t, err)
}

func TestARestoreRepeatsTheOrdersThatShutSomething(t *testing.T) {
	t.Parallel()
	w, removed := newWorld(t, behindAProxy), NewEndpoint(t)
	deny := func(address string) string {
		body := `{"ipAddress": "` + address + `", "seconds": 86400, "reason": "A wave"}`
		return "/denials/" + As[wire.Denial](w.Admin("POST", "/denials", body).Want(200)).ID.String()
	}
	w.addWebhook("crm", removed.URL)
	gone, moved, replaced := w.addReceiver("gone"), w.addReceiver("moved"), w.addReceiver("replaced")
	w.addApp("shop", clients.Powers{Scopes: []clients.Scope{"phone"}, BackchannelURI: removed.URL})
	w.addClient("narrowed", clients.LedgerRead, clients.SessionsRead)
	lifted := deny("198.51.100.1")
	backup := w.backUp()

	deny("203.0.113.0/24")
	for _, denial := range []string{lifted, deny("198.51.100.2")} {
		w.Admin("DELETE", denial, Object("reason", "Over")).Want(200)
	}
	gone.do("DELETE", "stream?stream_id=STREAM", "").Want(204)
	moved.do("PUT", "stream", `{"stream_id": "STREAM"}`).Want(200)
	w.ordered(events.RemoveWebhook, events.Parameters{"webhook": "crm"})
	w.ordered(events.UpdateClient, events.Parameters{"client": "narrowed", "scopes": "sessions:read users:export"})
	w.ordered(events.UpdateClient, events.Parameters{"client": "shop", "scopes": "email", "backchannel": "https://shop.example:443"})
	w.ordered(events.RemoveClient, events.Parameters{"client": "replaced"})
	w.ordered(events.AddClient, events.Parameters{"client": "replaced"})

	w.goBackTo(backup)
	left := w.restore()
	Equal(t, "the lost logouts are reported", strings.Contains(left["shop"], "end all its sessions"), true)
	Equal(t, "the lifted denial is reported", strings.Contains(fmt.Sprint(left), strings.TrimPrefix(lifted, "/denials/")), true)
	var denied []string
	for _, d := range As[wire.Page[wire.Denial]](w.Admin("GET", "/denials", "").Want(200)).Items {
		denied = append(denied, d.IPAddress)
	}
	Equal(t, "denied", denied, []string{"198.51.100.1", "203.0.113.0/24"})
	w.block(w.NewUser().UserID)
	w.awaitReader(subscription.Relay)
	Equal(t, "receivers", w.count(`select count(*) from receivers`), 1)
	Equal(t, "the moved stream", As[struct{ Status string }](moved.do("GET", "status?stream_id=STREAM", "").Want(200)).Status, "paused")
	Equal(t, "requests", removed.Tries()+gone.Tries()+moved.Tries()+replaced.Tries(), 0)
	narrowed, err := w.stores.Clients.Find(t.Context(), "narrowed")
	NoError(t, err)
	Equal(t, "scopes", narrowed.Scopes, []clients.Scope{clients.SessionsRead})
	shop, err := w.stores.Clients.Find(t.Context(), "shop")
	NoError(t, err)
	Equal(t, "claims", shop.Scopes, []clients.Scope{"email"})
	Equal(t, "findings", len(w.verify("").Flaws), 0)
}

func TestARepeatedDenialHoldsFromAReplicasFirstRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.NewUser()
	backup := w.backUp()
	w.Admin("POST", "/denials", denialOf("deviceId", "his")).Want(200)
	w.awaitReader(subscription.Recorder)
	w.goBackTo(backup)
	w.awaitReadiness(503)
	restore := func(outOfTimeAt string) error {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		return w.stores.NewRestorer().Run(ctx, maintenance.Restore{
			Record: w.stores.NewRecord(w.config.Kafka, issuer), Settle: func() {},
			Progress: func(step string) {
				if step == outOfTimeAt {
					cancel()
				}
			},
			Report: func(recovery.Loss, []maintenance.Leftover) error { return errCut },
		})
	}
	Equal(t, "it says so if it cannot wait", strings.Contains(fmt.Sprint(restore("Opening the service")), "not in force"), true)
	WantError(t, restore(""), errCut)
	Equal(t, "denials, before the service opens", w.count(`select count(*) from denials`), 1)
}

func TestACommandThatABackupHoldsOnlyInItsAuditQueueIsNotLost(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.NewUser()
	w.awaitReader(subscription.Recorder)
	w.stop()
	settle, err := journal.AuditQueue{DB: pgtest.Connect(t, w.databaseURL), Key: w.stores.Keys.Queue, Now: w.now}.Hold(t.Context(),
		events.Actor{Kind: events.Operator}, events.Device{}, events.AdminAccessed{Operation: events.RemoveWebhook}, 0)
	NoError(t, err)
	settle("")
	backup := pgtest.Dump(t, w.databaseURL)
	w.replica = w.addReplica()
	w.ordered(events.TestWebhook, nil)
	w.goBackTo(backup)
	w.NewUser()
	Equal(t, "behind", w.count(`select count(*) from recovery where behind`), 0)
}

func TestAnAppIsToldOfTheEndOfASessionThatTheDatabaseHasLost(t *testing.T) {
	for _, withRestore := range []bool{true, false} {
		t.Run(fmt.Sprint(withRestore), func(t *testing.T) {
			t.Parallel()
			w, backChannel := newWorld(t), NewEndpoint(t)
			shop, d := w.addApp("shop", clients.Powers{BackchannelURI: backChannel.URL}), w.NewUser()
			backup := w.backUp()
			lost := w.enterApp(shop, d)
			if withRestore {
				w.block(w.NewUser().UserID)
			}
			w.awaitReader(subscription.Recorder)
			if w.goBackTo(backup); withRestore {
				w.restore()
			}
			Eventually(t, "the app hears", func() bool { return backChannel.Tries() > 0 })
			Equal(t, "logouts", w.loggedOut(shop, backChannel), []string{lost.FamilyID})
		})
	}
}

func TestARecoveryTopicThatWasMadeAgainIsNotTakenForTheOldOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, forgotten := w.NewUser(), w.NewUser()
	backup := w.backUp()
	offset := len(w.broker.Read(t, recovery.Topic))
	loss := func() recovery.Loss {
		loss, err := w.stores.NewRecord(w.config.Kafka, issuer).Compare(t.Context())
		NoError(t, err)
		return loss
	}
	renewTopic := func() {
		w.awaitReader(subscription.Recorder)
		w.stop()
		w.broker.Delete(t, recovery.Topic)
		w.replica = w.addReplica()
	}
	outgrowOffset := func() {
		for range offset + 2 {
			w.RequestCode(NewPhone())
			w.awaitReader(subscription.Recorder)
		}
	}
	Equal(t, "a gap at first", loss().Gap, false)
	w.block(forgotten.UserID)
	renewTopic()
	w.block(d.UserID)
	outgrowOffset()
	w.goBackTo(backup)
	Equal(t, "the gap, and the block", []bool{loss().Gap, loss().Accounts[w.userID(d.UserID)] != nil}, []bool{true, true})

	w.restore()
	renewTopic()
	outgrowOffset()
	w.goBackTo(backup)
	w.NewUser()
	w.awaitReader(subscription.Recorder)
	Equal(t, "the gap, after a replica has gone on", loss().Gap, true)
}

func TestADatabaseOfFormat3TellsItsTopicFromALaterOneToo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	backup := w.backUp() + `update public.recovery set checked_mark = null, unmarked_until = '` + w.now().Format(time.RFC3339) + `';`
	isGap := func() bool {
		w.goBackTo(backup)
		loss, err := w.stores.NewRecord(w.config.Kafka, issuer).Compare(t.Context())
		NoError(t, err)
		return loss.Gap
	}
	Equal(t, "a gap in its own", isGap(), false)
	offset := len(w.broker.Read(t, recovery.Topic))
	w.stop()
	w.broker.Delete(t, recovery.Topic)
	w.replica = w.addReplica()
	w.block(d.UserID)
	for range offset + 2 {
		w.RequestCode(NewPhone())
		w.awaitReader(subscription.Recorder)
	}
	Equal(t, "a gap in a later one", isGap(), true)
	w.awaitReadiness(503)
}

func TestARecoveryTopicThatForgetsTooSoonIsReported(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	w := newWorld(t)
	w.NewUser()
	w.awaitReader(subscription.Recorder)
	for _, c := range [][3]string{
		{"retention.ms", "86400000", "-1"}, {"retention.bytes", "1000000", "-1"}, {"cleanup.policy", "compact", "delete"},
	} {
		isChecked, err := recovery.CheckTopic(w.config.Kafka)
		Equal(t, "a good topic", fmt.Sprint(isChecked, err), "true <nil>")
		w.broker.Configure(t, recovery.Topic, c[0], c[1])
		_, err = recovery.CheckTopic(w.config.Kafka)
		Equal(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), c[0]+"="+c[1]), true)
		w.broker.Configure(t, recovery.Topic, c[0], c[2])
	}
}

func TestACommandThatEndsReleasesNoAuditThatAReplicaHasTaken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	settle, err := w.stores.AuditQueue().Hold(t.Context(), events.Actor{Kind: events.Operator}, events.Device{},
		events.AdminAccessed{Operation: events.RotateKeys}, time.Hour)
	NoError(t, err)
	w.exec(`update audit_queue set taken_until = now() + interval '2h'`)
	settle("")
	Equal(t, "taken", w.count(`select count(*) from audit_queue where taken_until > now()`), 1)
}
