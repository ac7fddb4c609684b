package acceptance

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/pgtest"
)

// peek reads a signal without checking it, so an endpoint can choose its answer.
func peek(p Pushed) (s signal) {
	payload, _ := base64.RawURLEncoding.DecodeString(strings.Split(string(p.Body), ".")[1])
	_ = json.Unmarshal(payload, &s)
	return s
}

// awaitTaken leaves out the signal about all sessions, which may come before or after that about the last of them.
func (r *receiver) awaitTaken(want ...string) {
	r.t().Helper()
	Eventually(r.t(), fmt.Sprint("it has taken ", want), func() bool {
		var got []string
		for _, p := range r.Taken() {
			got = append(got, strings.Fields(peek(p).String())[0])
		}
		return slices.Equal(slices.DeleteFunc(got, func(kind string) bool { return kind == "all-revoked" }), want)
	})
}

func (r *receiver) failOn(status int, kinds ...string) {
	r.AnswerBy(func(p Pushed) int {
		if slices.Contains(kinds, strings.Fields(peek(p).String())[0]) {
			return status
		}
		return 202
	})
}

func (w *world) enterApp(app RelyingParty, d Device) AppSession {
	b := w.NewBrowser().Open(app.Authorize())
	b.SignIn(d.Phone)
	return b.Redeem(app)
}

func (w *world) loggedOut(app RelyingParty, backChannel *Endpoint) (families []string) {
	w.awaitDeliveries()
	for _, p := range backChannel.Taken() {
		form, err := url.ParseQuery(string(p.Body))
		NoError(w.t, err)
		families = append(families, w.verified(app, form.Get("logout_token")).SID)
	}
	return families
}

func TestALogoutThatAnAppRefusesIsFinalAndCounted(t *testing.T) {
	t.Parallel()
	w, backChannel := newWorld(t), NewEndpoint(t)
	shop, d := w.addApp("shop", clients.Powers{BackchannelURI: backChannel.URL}), w.NewUser()
	backChannel.Answer(400)
	w.enterApp(shop, d)
	w.Revoke(d.UserID, "").Want(200)
	w.awaitDeliveries()
	backChannel.Answer(200)
	later := w.enterApp(shop, d)
	w.Revoke(d.UserID, "").Want(200)
	Equal(t, "logouts, and requests", []any{w.loggedOut(shop, backChannel), backChannel.Tries()}, []any{[]string{later.FamilyID}, 2})
	w.wantMetrics(`identity_messages_given_up_total{receiver="app/shop",why="refused"} 1`)
	_, metrics := w.ops("/metrics")
	Equal(t, "it raises an alert", strings.Contains(metrics, "identity_receiver_missed{"), false)
}

func TestASignalIsGivenUpOnlyForAnErrorThatCannotPass(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	final, passing := w.addReceiver("final"), w.addReceiver("passing")
	final.Say(400, `{"err": "invalid_request"}`)
	passing.Say(400, `{"err": "invalid_key"}`)
	proxied := w.addReceiver("proxied")
	proxied.Say(400, "<h1>Bad Request</h1>")
	w.SignOut(w.NewUser(), "").Want(204)
	Eventually(t, "two are tried again", func() bool { return passing.Tries() > 1 && proxied.Tries() > 1 })
	passing.Answer(202)
	proxied.Answer(202)
	Equal(t, "signals, and tries", []int{len(passing.heard(0)), final.Tries()}, []int{1, 1})
	w.wantMetrics(`identity_receiver_missed{receiver="stream/final/` + final.stream + `",why="refused"} 1`)
}

func TestNoRevocationWaitsBehindASignalThatFailsOrHangs(t *testing.T) {
	for _, status := range []int{500, Hang} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, func(w *world) { w.config.HangsAfter = 0 })
			r, d := w.addReceiver("siem"), w.NewUser()
			r.failOn(status, "credential-change")
			w.Set(d, "pin-code", Object("pinCode", pin)).Want(204)
			w.block(d.UserID)
			w.act(d.UserID, "unblock")
			r.awaitTaken("account-disabled", "session-revoked")
			Eventually(t, "account-enabled is held", func() bool { return w.count(`select count(*) from deliveries where held`) == 1 })
			Equal(t, "tries that have ended", status == Hang && w.count(`select count(*) from deliveries where failures > 0`) > 0, false)
		})
	}
}

func TestAnAccountIsNeverEnabledByASignalThatWasOvertaken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r, d := w.addReceiver("siem"), w.NewUser()
	r.failOn(500, "account-enabled")
	w.block(d.UserID)
	w.act(d.UserID, "unblock")
	w.block(d.UserID)
	r.awaitTaken("account-disabled", "session-revoked", "account-disabled")
	r.Answer(202)
	r.awaitTaken("account-disabled", "session-revoked", "account-disabled", "account-disabled")
	r.AnswerBy(func(Pushed) int { // as a block does that goes past a slow request
		w.exec(`update deliveries set overtaken = true`)
		return 202
	})
	w.act(d.UserID, "unblock")
	last := r.heard(6)
	Equal(t, "one that arrives late is made up for", fmt.Sprint(last), "[account-enabled account-disabled]")
	Equal(t, "the two have one id", last[0].JTI == last[1].JTI, false)
}

func TestAWaitThatAReceiverAskedForEndsWhenItIsChanged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.addReceiver("siem")
	r.Say(503, "", "Retry-After", "3600")
	w.SignOut(w.NewUser(), "").Want(204)
	Eventually(t, "it says why", func() bool { return w.count(`select count(*) from deliveries where problem like '%wait 1h0m0s'`) == 1 })
	r.Answer(202)
	r.do("PATCH", "stream", Object("stream_id", "STREAM", "description", "Mended")).Want(200)
	r.awaitTaken("session-revoked")
}

const onlyStatuses = `{"stream_id": "STREAM",
	"events_requested": ["` + relay.AccountDisabledSignal + `", "` + relay.AccountEnabledSignal + `"]}`

func TestALateAcknowledgementOfAnOvertakenSignalLeavesNoAccountEnabled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r, userID := w.addReceiver("siem"), w.block(w.invite(NewPhone()).Result().UserID).UserID
	r.awaitTaken("account-disabled")
	w.awaitDeliveries()
	r.do("PUT", "stream", onlyStatuses).Want(200)
	w.act(userID, "unblock")
	w.block(userID)
	w.awaitReader(subscription.Relay)
	poll := func(ack ...string) (s signal) {
		body, err := json.Marshal(map[string][]string{"ack": ack})
		NoError(t, err)
		w.exec(`update deliveries set retry_at = now()`)
		return r.open(slices.Collect(maps.Values(As[struct{ Sets map[string]string }](r.do("POST", "poll/STREAM", string(body))).Sets))[0])
	}
	enabled, _, _, disabled := poll(), poll(), poll(), poll()
	Equal(t, "one is put off", w.count(`select count(*) from deliveries where retry_at > now() + interval '5s'`), 1)
	amends := poll(disabled.JTI, enabled.JTI)
	Equal(t, "the signals", fmt.Sprint(enabled, disabled, amends), "account-enabled account-disabled account-disabled")
	Equal(t, "an id comes twice", amends.JTI == enabled.JTI || amends.JTI == disabled.JTI, false)
}

// The transaction stands for a poll that is just holding a signal, behind one that another poll acknowledges.
func TestPollsSideBySideLeaveNoSignalHeldForEver(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.addReceiver("siem")
	r.do("PUT", "stream", onlyStatuses).Want(200)
	w.act(w.block(w.invite(NewPhone()).Result().UserID).UserID, "unblock")
	w.awaitReader(subscription.Relay)
	first := slices.Collect(maps.Keys(As[struct{ Sets map[string]string }](r.do("POST", "poll/STREAM", "")).Sets))[0]
	holding, err := pgtest.Connect(t, w.databaseURL).Pool.Begin(t.Context())
	NoError(t, err)
	_, err = holding.Exec(t.Context(), `update deliveries set held = true where message_id <> $1
		and pg_advisory_xact_lock('deliveries'::regclass::oid::int, hashtext(receiver)) is not null`, first)
	NoError(t, err)
	var polling sync.WaitGroup
	polling.Go(func() { r.do("POST", "poll/STREAM", `{"maxEvents": 0, "ack": ["`+first+`"]}`).Want(200) })
	Eventually(t, "one has waited or ended", func() bool {
		return w.count(`select count(*) from deliveries`) == 1 ||
			w.count(`select count(*) from pg_locks where classid = 'deliveries'::regclass and not granted`) > 0
	})
	NoError(t, holding.Commit(t.Context()))
	polling.Wait()
	Equal(t, "held", w.count(`select count(*) from deliveries where held`), 0)
}

func TestSignalsKeepTheirOrderThroughAnOutage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r, d := w.addReceiver("siem"), w.NewUser()
	r.Answer(503)
	w.Set(d, "pin-code", Object("pinCode", pin)).Want(204)
	Eventually(t, "its pause has grown", func() bool { return w.count(`select count(*) from deliveries where failures > 2`) == 1 })
	w.block(d.UserID)
	Eventually(t, "all have failed", func() bool { return w.count(`select count(*) from deliveries where failures > 0`) == 4 })
	r.Answer(202)
	r.awaitTaken("credential-change", "account-disabled", "session-revoked")
}

func TestARevocationGoesPastAPolledSignalThatIsNeverAcknowledged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r, d := w.addReceiver("siem"), w.NewUser()
	r.do("PUT", "stream", `{"stream_id": "STREAM"}`).Want(200)
	w.Set(d, "pin-code", Object("pinCode", pin)).Want(204)
	w.block(d.UserID)
	w.awaitReader(subscription.Relay)
	var got, ack []string
	for range 7 {
		body, err := json.Marshal(map[string][]string{"ack": ack})
		NoError(t, err)
		sets := As[struct{ Sets map[string]string }](r.do("POST", "poll/STREAM", string(body)).Want(200)).Sets
		s := r.open(slices.Collect(maps.Values(sets))[0])
		if got = append(got, strings.Fields(s.String())[0]); !strings.HasPrefix(s.String(), "credential-change") {
			ack = []string{s.JTI}
		}
	}
	const ignored = "credential-change"
	slices.Sort(got[4:6])
	Equal(t, "the polls", got, []string{ignored, ignored, ignored, "account-disabled", "all-revoked", "session-revoked", ignored})
}

func TestOnlyOldMessagesWaitForTheArchive(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	pushed, polled, d := w.addReceiver("pushed"), w.addReceiver("polled"), w.NewUser()
	polled.do("PUT", "stream", `{"stream_id": "STREAM"}`).Want(200)
	pushed.setStatus("paused")
	w.Revoke(d.UserID, "").Want(200)
	d = w.SignIn(d.Phone)
	w.SignOut(w.NewUser(), "").Want(204) // the last event of a stream stays in Postgres, but its proof does not
	w.archiveAll()
	plugIn := w.unplugArchive()
	w.restart()
	pushed.setStatus("enabled")
	w.block(d.UserID)
	pushed.awaitTaken("account-disabled", "session-revoked")
	for _, token := range As[struct{ Sets map[string]string }](polled.do("POST", "poll/STREAM", "").Want(200)).Sets {
		Equal(t, "the polled signal", polled.open(token).String(), "account-disabled")
	}
	behind, err := w.stores.Receivers.Behind(t.Context())
	NoError(t, err)
	Equal(t, "who is blamed", []relay.Trouble{behind[0].Trouble, behind[1].Trouble}, []relay.Trouble{relay.NoArchive, relay.NoArchive})
	plugIn()
	pushed.awaitTaken("account-disabled", "session-revoked", "session-revoked", "session-revoked")
}

func TestARevocationDoesNotWaitForAnArchiveThatHangs(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.HangsAfter = 0 })
	r, d := w.addReceiver("siem"), w.NewUser()
	r.setStatus("paused")
	for range 5 {
		w.Revoke(w.SignIn(d.Phone).UserID, "").Want(200)
	}
	w.archiveAll()
	files, err := filepath.Glob(w.archiveDir + "/events/*")
	NoError(t, errors.Join(err, os.Remove(files[0]), exec.Command("mkfifo", files[0]).Run()))
	w.restart()
	t.Cleanup(func() { // lets the readers go
		pipe, err := os.OpenFile(files[0], os.O_RDWR, 0)
		NoError(t, errors.Join(err, os.Remove(files[0]), pipe.Close()))
	})
	r.setStatus("enabled")
	w.block(d.UserID)
	r.awaitTaken("account-disabled")
}

func TestAnArchivedRevocationGoesPastAnArchivedSignalThatHangs(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.HangsAfter = 0 })
	r, d := w.addReceiver("siem"), w.NewUser()
	r.setStatus("paused")
	w.Set(d, "pin-code", Object("pinCode", pin)).Want(204)
	w.Revoke(d.UserID, "").Want(200)
	w.archiveAll()
	r.failOn(Hang, "credential-change")
	r.setStatus("enabled")
	r.awaitTaken("session-revoked")
}

func TestParallelRequestsDoNotPassTheLimitOfStreams(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.addReceiver("siem")
	token := Bearer(w.MachineToken(r.name, r.secret))
	Equal(t, "the answers", Tally(AtOnce(30, func(int) *Response { return w.Do("POST", "/ssf/stream", "", token) })),
		map[string]int{"201": 9, "ValidationError": 21})
}
