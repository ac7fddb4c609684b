package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
)

func watched(w *world) {
	behindAProxy(w)
	w.config.Findings = true
}

// findings waits for the detector, and words what it has raised.
func (w *world) findings(query string) (all []wire.Finding, words []string) {
	w.awaitReader(subscription.Detector)
	all = List[wire.Finding](w.Client, "/findings?limit=1&"+query)
	for _, f := range all {
		words = append(words, fmt.Sprint(f.Status, " ", f.Rule, " ", f.Source.IPAddress+f.Source.DeviceID, " ", f.Accounts))
	}
	slices.Sort(words)
	return all, words
}

func (w *world) wantFindings(what string, want ...string) []wire.Finding {
	w.t.Helper()
	all, words := w.findings("")
	Equal(w.t, what, words, want)
	return all
}

// crowd has each at home in a network of their own.
func (w *world) crowd(n int) (all []Device) {
	for i := range n {
		all = append(all, w.From(fmt.Sprintf("198.18.%d.1", i)).SignIn(NewPhone()))
	}
	return all
}

func TestAWaveOfGuessesRaisesOneFindingThatGrowsAndCanBeClosed(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		crowd, his := w.crowd(12), forwardedFor("203.0.113.9")
		guess := func(at ...Device) {
			for _, d := range at {
				w.Confirm(w.RequestCode(d.Phone).Wrong().Form(), his).Want(400)
			}
		}
		lucky := crowd[11]
		w.From("198.18.11.1").Set(lucky, "pin-code", Object("pinCode", pin)).Want(204)
		w.advance(time.Minute)
		began := w.now()
		guess(crowd[:9]...)
		guess(crowd[0])
		w.wantFindings("nine accounts")
		w.advance(time.Hour)
		w.restart()
		guess(crowd[9])
		finding := w.wantFindings("the tenth", "Open Guessing 203.0.113.9 10")[0]
		Equal(t, "its first time", *finding.FirstSeenAt, began)
		w.TryPin(lucky.Phone, pin, forwardedFor("203.0.113.10")).Want(200)
		w.wantFindings("a right guess from next door", "Open Guessing 203.0.113.0/24 11")
		w.wantMetrics(`identity_findings_open{rule="Guessing"} 1`)

		path := "/findings/" + finding.ID.String()
		accounts := List[wire.Match](w.Client, path+"/accounts?limit=4")
		opened := slices.DeleteFunc(slices.Clone(accounts), func(m wire.Match) bool { return m.UndoSince == nil })
		Equal(t, "accounts, and the one to undo", []any{len(accounts), len(opened), opened[0].UserID.String(), *opened[0].UndoSince},
			[]any{11, 1, lucky.UserID, w.now()})
		tells := func(r *Response) bool { return strings.Contains(r.Want(200).String(), "Finding") }
		lucky = w.TryPin(lucky.Phone, pin, lucky.Known()).Device(lucky.Phone)
		Equal(t, "the timeline and her export", []bool{tells(w.Admin("GET", "/ledger/users/"+lucky.UserID+"/timeline", "")),
			tells(w.Do("GET", MePath+"/export", "", Bearer(lucky.Access)))}, []bool{true, false})

		w.Admin("POST", path+"/close", Object("note", "Denied")).Want(200)
		Equal(t, "the note", *As[wire.Finding](w.Admin("POST", path+"/close", Object("note", "Again")).Want(200)).Note, "Denied")
		guess(crowd[:9]...)
		w.wantFindings("nine more", "Closed Guessing 203.0.113.0/24 11")
		guess(crowd[10])
		w.wantFindings("a new wave", "Closed Guessing 203.0.113.0/24 11", "Open Guessing 203.0.113.9 10")
		Equal(t, "verify", w.verify("").Flaws, nil)
	}, watched)
}

func TestAFindingOutlastsNewKeysAndErasureTakesItsSourceAndNote(t *testing.T) {
	t.Parallel()
	w := newWorld(t, watched)
	crowd, his := w.crowd(3), deviceID("his-phone")
	tryToMove := func(d Device) {
		intruder := w.SignIn(d.Phone, his)
		w.Do("GET", MePath+"/export", "", Bearer(intruder.Access), his).Want(403)
		w.Do("POST", MePath+"/phone/request", Object("phoneNumber", NewPhone()), Bearer(intruder.Access)).Want(403)
	}
	tryToMove(crowd[0])
	w.wantFindings("at once", "Open ChangeOnProbation his-phone 1")
	NoError(t, w.rotateKeys(t.Context(), false, func() {}, w.replica))
	w.advance(time.Second)
	tryToMove(crowd[1])
	finding := w.wantFindings("under new keys", "Open ChangeOnProbation his-phone 2")[0]
	w.Admin("POST", "/findings/"+finding.ID.String()+"/close", Object("note", "Anna's ex")).Want(200)

	w.erase(crowd[0].UserID)
	Equal(t, "the note", w.wantFindings("one is erased", "Closed ChangeOnProbation his-phone 1")[0].Note, nil)
	w.erase(crowd[1].UserID)
	w.wantFindings("both are", "Closed ChangeOnProbation  0")
	Equal(t, "its accounts", List[wire.Match](w.Client, "/findings/"+finding.ID.String()+"/accounts?"), nil)
	Equal(t, "verify", w.verify("").Flaws, nil)
}

func TestStolenTokensLeadToTheThiefEvenIfTheOwnersShowTheOldOnes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, watched)
	robbed, thief, script := w.crowd(5), forwardedFor("203.0.113.9"), Header{Name: "User-Agent", Value: "curl"}
	w.advance(time.Minute)
	stolenAt := w.now()
	for _, d := range robbed {
		w.Do("PATCH", MePath, Object("firstName", "Eve"), Bearer(w.Refresh(d, thief, script).Access), thief, script).Want(200)
	}
	w.advance(time.Hour)
	for i, d := range robbed {
		w.TryRefresh(d, forwardedFor(fmt.Sprintf("198.18.%d.1", i))).Want(401)
	}
	found := w.wantFindings("five", "Open ReusedTokens 203.0.113.9 5")[0]
	accounts := List[wire.Match](w.Client, "/findings/"+found.ID.String()+"/accounts?")
	Equal(t, "accounts", len(accounts), 5)
	for _, m := range accounts {
		Equal(t, "his changes, long before the reuse", m.Changes, 1)
		Equal(t, "from when to undo", m.UndoSince, &stolenAt)
	}
}

func TestNewDevicesAreNoFindingWhereManyAreAtHomeUnlessTheyComeInABurst(t *testing.T) {
	t.Parallel()
	w, carrier := newWorld(t, watched), forwardedFor("100.64.0.1")
	crowd := w.crowd(120)
	for _, d := range crowd {
		w.Refresh(d, carrier)
	}
	w.advance(2 * day)
	for _, d := range crowd[:11] {
		w.advance(time.Hour)
		w.SignIn(d.Phone, carrier)
		w.SignIn(d.Phone, forwardedFor("203.0.113.9"), deviceID("his"))
	}
	w.wantFindings("slowly", "Open NewDevices 203.0.113.9 11", "Open NewDevices his 11")
	w.advance(2 * day)
	for _, d := range crowd[20:30] {
		w.SignIn(d.Phone, carrier)
	}
	w.wantFindings("at once", "Open NewDevices 100.64.0.1 10", "Open NewDevices 203.0.113.9 11", "Open NewDevices his 11")
}
