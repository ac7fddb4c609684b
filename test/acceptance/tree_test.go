package acceptance

import (
	"bytes"
	"strings"
	"testing"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/ledger/casefile"
	. "pin.internal/identity/test/apitest"
)

func (w *world) checkCaseFile(file []byte) (casefile.File, error) {
	keys, err := casefile.ParsePublicKeys(w.Do("GET", "/.well-known/ledger-key.pem", "").Want(200).Body)
	NoError(w.t, err)
	return casefile.Read(bytes.NewReader(file), keys, func(casefile.Line) error { return nil })
}

func (w *world) export(userID string) []byte {
	w.awaitReader(subscription.Tree)
	return w.Admin("GET", strings.TrimSuffix("/ledger/export?userId="+userID, "?userId="), "").Want(200).Body
}

func TestVerifyFindsACutTailAndADeletedStreamEvenAfterARebuild(t *testing.T) {
	t.Parallel()
	for name, which := range map[string]string{"a cut tail": "revision >= 3", "a deleted stream": "true"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			bystander, victim := w.NewUser(), w.NewUser()
			w.Revoke(victim.UserID, "").Want(200)
			w.awaitReader(subscription.Tree)
			w.exec(`delete from events where stream = 'user-` + victim.UserID + `' and ` + which)
			w.Refresh(bystander)
			NoError(t, w.rebuild(t.Context(), func(float64) {}))
			w.restart()

			report := w.verify("")
			Equal(t, "findings", len(report.Flaws), 1)
			Equal(t, "the stream", report.Flaws[0].Stream, "user-"+victim.UserID)
			Equal(t, "a bystander is intact", w.verify("userId="+bystander.UserID).Intact, true)
		})
	}
}

func TestEveryEventOfACaseFileIsProvenAndAnErasureChangesNoProof(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d := w.everyKindOfEvent()
		w.Admin("POST", "/users/"+d.UserID+"/hold/release", "", Bearer(w.tokenWith(clients.LedgerHold))).Want(200)
		for _, userID := range []string{d.UserID, "", d.UserID} {
			file, err := w.checkCaseFile(w.export(userID))
			NoError(t, err)
			Equal(t, "findings and proofs", []int{len(file.Flaws), file.Proven, file.Unproven}, []int{0, file.Events, 0})
			w.erase(d.UserID)
		}
	})
}
