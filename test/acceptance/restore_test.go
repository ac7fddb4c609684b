package acceptance

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore/esdb/esdbtest"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/internal/user"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/kafkatest"
	"pin.internal/identity/test/machine"
	"pin.internal/identity/test/pgtest"
)

func (w *world) backUp() string {
	w.awaitReader(subscription.Recorder)
	return pgtest.Dump(w.t, w.databaseURL)
}

// goBackTo moves the deployment to a database that is loaded from a backup.
func (w *world) goBackTo(backup string) {
	w.stop()
	w.databaseURL = pgtest.EmptyDatabase(w.t)
	load := exec.Command(pgtest.Tool(w.t, "psql"), "-q", "-v", "ON_ERROR_STOP=1", w.databaseURL)
	load.Stdin = strings.NewReader(backup)
	NoError(w.t, load.Run())
	w.replica = w.addReplica()
}

func (w *world) awaitReadiness(want int) {
	Eventually(w.t, fmt.Sprint("/readyz answers ", want), func() bool {
		status, _ := w.ops("/readyz")
		return status == want
	})
}

var errCut = errors.New("the restore was cut short")

// restore is cut short once just before its end, and returns what is left for people, by user or client.
func (w *world) restore() map[string]string {
	needs := map[string]string{}
	for _, outcome := range []error{errCut, nil} {
		WantError(w.t, w.stores.NewRestorer().Run(w.t.Context(), maintenance.Restore{
			Record: w.stores.NewRecord(w.config.Kafka, issuer), Settle: func() {}, Progress: func(string) {},
			Report: func(_ recovery.Loss, leftovers []maintenance.Leftover) error {
				clear(needs)
				for _, left := range leftovers {
					needs[cmp.Or(left.Client, left.User.String())] += left.Need
				}
				return outcome
			},
		}), outcome)
	}
	w.awaitReadiness(200)
	Eventually(w.t, "the replica has the new key", func() bool { return w.AskForToken(clients.AdminSystem, w.AdminSecret).Status == 200 })
	return needs
}

func TestARestoreRepeatsEveryKindOfLostChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	act := func(d Device, action string) { w.Admin("POST", "/users/"+d.UserID+"/"+action, "").Want(200) }
	hold := func(d Device, action string) {
		w.Admin("POST", "/users/"+d.UserID+"/"+action, Object("reason", "case"), Bearer(w.tokenWith(clients.LedgerHold))).Want(200)
	}
	bystander, repinned, moved, withApp, recovered := w.NewUser(), w.userWithSecrets(), w.NewUser(), w.NewUser(), w.NewUser()
	closed, blocked, pardoned, unblocked, reset := w.NewUser(), w.NewUser(), w.NewUser(), w.NewUser(), w.userWithSecrets()
	held, erased, releasedAndErased := w.NewUser(), w.NewUser(), w.NewUser()
	app := w.AddApp(recovered, w.now())
	act(unblocked, "block")
	hold(releasedAndErased, "hold")
	backup := w.backUp()

	w.Set(repinned, "pin-code", Object("pinCode", "481937")).Want(204)
	newNumber := NewPhone()
	w.Admin("POST", "/users/"+moved.UserID+"/phone", Object("phoneNumber", newNumber)).Want(200)
	w.AddApp(withApp, w.now())
	w.TrySecondFactor(w.Confirm(w.RequestCode(recovered.Phone).Form()).SecondFactorToken(), "recoveryCode", app.RecoveryCodes[0]).Want(200)
	w.Admin("DELETE", "/users/"+closed.UserID, "").Want(200)
	act(blocked, "block")
	act(pardoned, "block")
	act(pardoned, "unblock")
	act(unblocked, "unblock")
	act(reset, "security/reset")
	hold(held, "hold")
	hold(releasedAndErased, "hold/release")
	newcomer, newBlocked, newErased := w.userWithSecrets(), w.NewUser(), w.NewUser()
	act(newBlocked, "block")
	for _, d := range []Device{erased, releasedAndErased, newErased} {
		w.erase(d.UserID)
	}
	heir := w.SignIn(erased.Phone)
	w.RequestCode(NewPhone())
	w.awaitReader(subscription.Recorder)

	for range 2 { // the second time, the first restore is lost too
		w.goBackTo(backup)
		w.AskForCode(bystander.Phone).WantProblem(503, "UNAVAILABLE")
		w.AskForToken(clients.AdminSystem, w.AdminSecret).Want(503)
		w.Do("GET", "/.well-known/jwks.json", "").Want(200)
		w.wantMetrics("identity_unfit 1")
		Equal(t, "what is left", w.restore(), map[string]string{
			repinned.UserID: string(user.NeedsIdentifying), withApp.UserID: string(user.NeedsIdentifying),
			recovered.UserID: string(user.NeedsIdentifying), unblocked.UserID: string(user.NeedsUnblock),
		})
		w.awaitReader(subscription.Recorder)
	}
	for want, devices := range map[string][]Device{
		"Blocked":  {repinned, withApp, recovered, blocked, unblocked, newBlocked},
		"Archived": {closed}, "Active": {bystander, moved, pardoned, reset, held, newcomer, heir},
	} {
		for _, d := range devices {
			profile := As[Profile](w.Admin("GET", "/users/"+d.UserID, "").Want(200))
			Equal(t, "the status, and whether an old PIN works", fmt.Sprint(profile.Status, profile.HasPinCode), fmt.Sprint(want, false))
			w.WantSignedOut(d)
		}
	}
	w.Admin("DELETE", "/users/"+held.UserID+"?mode=erase", "").WantProblem(409, "IDENTITY_LEGAL_HOLD")
	Equal(t, "whose the numbers are", []string{w.SignIn(newNumber).UserID, w.SignIn(newcomer.Phone).UserID, w.SignIn(erased.Phone).UserID},
		[]string{moved.UserID, newcomer.UserID, heir.UserID})
	for _, d := range []Device{erased, releasedAndErased, newErased} {
		Equal(t, "keys of the erased", w.count(`select count(*) from vault where user_id = '`+d.UserID+`'`), 0)
	}
	Equal(t, "findings", w.verify("").Flaws, []casefile.Flaw{})
	for _, message := range w.broker.Read(t, recovery.Topic) {
		Equal(t, "in the clear", bytes.Contains(message.Value, []byte(newNumber[2:])) || json.Valid(message.Value), false)
	}
}

func TestOnlyALossOfThisDeploymentsOwnStopsAReplica(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	backup := w.backUp()
	w.SignIn(w.Refresh(d).Phone)
	w.RequestCode(NewPhone())
	w.awaitReader(subscription.Recorder)

	neighbour := newWorld(t, func(other *world) { other.broker = w.broker })
	neighbour.SignOut(neighbour.NewUser(), "").Want(204)
	neighbour.awaitReader(subscription.Recorder)
	w.config.Tokens.Issuer = "https://staging.identity.test"
	w.goBackTo(backup)
	w.Revoke(d.UserID, "").Want(200)
	w.awaitReader(subscription.Recorder)
	w.broker.Write(t, recovery.Topic, []byte(`{"epoch":1,"changes":[{"kind":"blocked","stream":"user-`+d.UserID+`"}]}`))

	w.config.Tokens.Issuer = issuer
	w.goBackTo(backup)
	w.SignOut(w.Refresh(d), "").Want(204)
	w.awaitReader(subscription.Recorder)
	said := w.broker.Read(t, recovery.Topic)
	w.goBackTo(backup)
	w.restore()
	for _, message := range said {
		w.broker.Write(t, recovery.Topic, message.Value)
	}
	w.restart()
	w.SignIn(d.Phone)
}

func TestAReplicaStartsWithoutKafkaAndLooksWhenItIsBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.broker = kafkatest.Fake(t) })
	d := w.NewUser()
	backup := w.backUp()
	w.SignOut(d, "").Want(204)
	w.awaitReader(subscription.Recorder)
	w.broker.Stop()
	w.goBackTo(backup)
	w.NewUser()
	w.broker.Start()
	w.awaitReadiness(503)
	w.restore()
	w.WantSignedOut(d)
}

func TestWithEventStoreDBALossOfPostgresAloneIsNoticed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.eventStoreURL = esdbtest.URL(t) })
	kept := w.userWithSecrets()
	backup := w.backUp()
	w.Set(kept, "pin-code", Object("pinCode", "481937")).Want(204)
	keyless := w.NewUser()
	w.awaitReader(subscription.Recorder)
	w.goBackTo(backup)
	w.awaitReadiness(503)
	needs := w.restore()
	Equal(t, "what is left", needs, map[string]string{keyless.UserID: string(user.NeedsMending)})
}
