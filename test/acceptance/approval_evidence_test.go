package acceptance

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/ledger/casefile"
	. "pin.internal/identity/test/apitest"
)

func TestACaseFileProvesWhichApprovalsHerOwnKeySigned(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bank, d := w.addPayer("bank"), w.userWithSecrets()
	key, signed := w.AddPasskey(d, authenticator), bank.ask(d)
	w.TryGive(d, signed.ID, w.Signed(d, signed.ID, key)).Want(204)
	bank.spend(signed.ID).Want(200)
	w.Decline(d, bank.given(d).ID, "").Want(204)
	bank.ask(d)

	const words = `Pay 1250.50 EUR to \"Anna Schmidt\", account \"DE89 3704 0044 0532 0130 00\". Asked for by \"The Bank\"`
	for _, shown := range []*Response{w.Admin("GET", "/ledger/users/"+d.UserID+"/timeline", ""),
		w.Do("GET", MePath+"/export", "", Bearer(d.Access))} {
		Equal(t, "events that say what they are about", strings.Count(string(shown.Want(200).Body), words), 7)
	}
	Equal(t, "the report", strings.Count(w.Admin("GET", "/ledger/users/"+d.UserID+"/report", "").Want(200).String(), "Anna Schmidt") >= 7,
		true)
	Equal(t, "the details are stored in the clear", strings.Contains(w.everythingStored(), "Schmidt"), false)

	lines := unsignedLines(w.export(d.UserID))
	file, err := w.signedAgain(lines)
	NoError(t, err)
	Equal(t, "what the file proves", proved(file), []string{"1250.50 Passkey signed:true spent:true",
		"1250.50 PinCode signed:false spent:false"})

	Equal(t, "when she took the second back", file.Approvals[1].DeclinedAt, w.now())

	hisKey := regexp.MustCompile(`"publicKey":"(.*?)"`).FindStringSubmatch(w.signedByAnother(bank))[0]
	for _, lie := range [][3]string{
		{`\\"amount\\":\\"1250`, `\"amount\":\"9250`, "another statement"}, {`Pay 1250`, `Pay 9250`, "described otherwise"},
		{`"publicKey":".*?"`, hisKey, "a key that the account did not have"}, {`"signature":"M...`, `"signature":"AAAA`, "does not hold"},
		{`,"evidence":{"statement":.*`, `}`, "described otherwise"},
	} {
		changed := regexp.MustCompile(lie[0]).ReplaceAllLiteralString(strings.Join(lines, "\n"), lie[1])
		if _, err := w.signedAgain([]string{changed}); err == nil || !strings.Contains(err.Error(), lie[2]) {
			t.Errorf("%s: %v", lie[1], err)
		}
	}

	w.erase(d.UserID)
	erased := w.export(d.UserID)
	file, err = w.checkCaseFile(erased)
	NoError(t, err)
	Equal(t, "after an erasure", proved(file), []string{" Passkey signed:false spent:true", " PinCode signed:false spent:false"})
	Equal(t, "the details are left", bytes.Contains(erased, []byte("Schmidt")), false)
}

func proved(file casefile.File) (all []string) {
	for _, a := range file.Approvals {
		all = append(all, fmt.Sprintf("%s %s signed:%t spent:%t", a.Statement.Act().Amount, a.Method, a.Key != nil, !a.SpentAt.IsZero()))
	}
	return all
}

// signedByAnother returns the case file of someone else who has signed an approval.
func (w *world) signedByAnother(bank payer) string {
	d := w.NewUser()
	key, asked := w.AddPasskey(d, authenticator), bank.ask(d)
	w.TryGive(d, asked.ID, w.Signed(d, asked.ID, key)).Want(204)
	return string(w.export(d.UserID))
}

func TestAPasskeyThatAnUndoHasKeptStillSignsAndKeepsItsFirstDate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bank, d := w.addPayer("bank"), w.NewUser()
	key, addedAt := w.AddPasskey(d, authenticator), w.now()
	w.advance(time.Hour)
	w.Admin("POST", "/users/"+d.UserID+"/security/reset", Object("undoSince", w.now().Format(time.RFC3339))).Want(200)
	d = w.TryPasskey(key).Device(d.Phone)
	asked := bank.ask(d)
	w.TryGive(d, asked.ID, w.Signed(d, asked.ID, key)).Want(204)
	file, err := w.checkCaseFile(w.export(d.UserID))
	NoError(t, err)
	Equal(t, "since when the log has the key", []time.Time{file.Approvals[0].Key.At, file.Approvals[0].Key.RemovedAt},
		[]time.Time{addedAt, {}})

	w.act(d.UserID, "security/reset")
	file, err = w.checkCaseFile(w.export(d.UserID))
	Equal(t, "after a reset", fmt.Sprint(err, file.Approvals[0].Key.RemovedAt, file.Approvals[0].Key.ByReset),
		fmt.Sprint(nil, w.now(), true))
}
