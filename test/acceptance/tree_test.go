package acceptance

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/subscription"
	. "pin.internal/identity/test/apitest"
)

func (w *world) checkCaseFile(file []byte) (ledger.CaseFile, error) {
	keys, err := ledger.ParsePublicKeys(w.Do("GET", "/.well-known/ledger-key.pem", "").Want(200).Body)
	NoError(w.t, err)
	return ledger.ReadCaseFile(bytes.NewReader(file), keys, func(ledger.Line) error { return nil })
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
			Equal(t, "findings", len(report.Findings), 1)
			Equal(t, "the stream", report.Findings[0].Stream, "user-"+victim.UserID)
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
			Equal(t, "findings and proofs", []int{len(file.Findings), file.Proven, file.Unproven}, []int{0, file.Events, 0})
			w.erase(d.UserID)
		}
	})
}

func TestTheKeyThatSignsACaseFileCannotMakeItsProofsSayAnythingElse(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, other := w.NewUser(), w.NewUser()
	w.Revoke(d.UserID, "").Want(200)
	file := string(w.export(d.UserID))
	lines := file[:strings.LastIndex(file, `{"signature"`)]
	resigned := func(old, replacement string) error {
		changed := strings.Replace(lines, old, replacement, 1)
		digest := sha256.Sum256([]byte(changed))
		signature, signErr := ecdsa.SignASN1(rand.Reader, w.stores.Keys.Current().Exports, digest[:])
		last, err := json.Marshal(ledger.Line{Signature: signature})
		NoError(t, errors.Join(signErr, err))
		_, err = w.checkCaseFile(fmt.Appendf(nil, "%s%s\n", changed, last))
		return err
	}
	NoError(t, resigned(`"summary":"Registered"`, `"summary":"Born"`))
	for _, lie := range [][3]string{
		{`"revokedReason":"AdminBlock"`, `"revokedReason":"UserLogout"`, "does not say what its proof does"},
		{`"id":"` + w.AdminID, `"id":"` + d.UserID, "does not say what its proof does"},
		{`"occurredAt":"2`, `"occurredAt":"1`, "does not say what its proof does"},
		{`"summary":"Registered"`, `"summary":"Unreadable"`, "does not say what its proof does"},
		{`\"AdminBlock\"`, `\"UserLogout\"`, "does not lead to the checkpoint"},
		{`"userId":"` + d.UserID, `"userId":"` + other.UserID, "another person's"},
		{`/ledger/2`, `/ledger/1`, "not signed"},
	} {
		if err := resigned(lie[0], lie[1]); err == nil || !strings.Contains(err.Error(), lie[2]) {
			t.Errorf("%s: %v", lie[1], err)
		}
	}
}
