package acceptance

import (
	"crypto/ecdsa"
	cryptorand "crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pin.internal/identity/internal/ledger/casefile"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

// signedAgain is what an operator can do with the key of case files.
func (w *world) signedAgain(lines []string) (casefile.File, error) {
	text := strings.Join(lines, "\n") + "\n"
	digest := sha256.Sum256([]byte(text))
	signature, signErr := ecdsa.SignASN1(cryptorand.Reader, w.stores.Keys.Current().Exports, digest[:])
	last, err := json.Marshal(casefile.Line{Signature: signature})
	NoError(w.t, errors.Join(signErr, err))
	return w.checkCaseFile(fmt.Appendf(nil, "%s%s\n", text, last))
}

func unsignedLines(file []byte) []string {
	lines := strings.Split(strings.TrimSpace(string(file)), "\n")
	return lines[:len(lines)-1]
}

func TestTheKeyThatSignsACaseFileCannotMakeItsProofsSayAnythingElse(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	w := newWorld(t)
	d, other := w.NewUser(), w.NewUser()
	w.Revoke(d.UserID, "").Want(200)
	lines := unsignedLines(w.export(d.UserID))
	_, err := w.signedAgain(lines)
	NoError(t, err)
	for _, lie := range [][3]string{
		{`"revokedReason":"AdminBlock"`, `"revokedReason":"UserLogout"`, "does not say what its proof does"},
		{`"revokedReason":"AdminBlock"`, `"revokedReason":"UserLogout","RevokedReason":"AdminBlock"`, "not as this release"},
		{`Session revoked: AdminBlock`, `Session revoked: UserLogout`, "does not say what its proof does"},
		{`"revision":3,.*"type":"(\w+)","summary".*},"proof"`, `"revision":3,"occurredAt":"0001-01-01T00:00:00Z","type":"$1",` +
			`"summary":"Unreadable","actor":{"kind":""},"origin":{"recorded":false}},"proof"`, "does not say what its proof does"},
		{`("revokedReason":"AdminBlock".*),"proof":.*`, `$1}`, "has no proof"},
		{`\\"AdminBlock\\"`, `\"UserLogout\"`, "does not lead to the checkpoint"},
		{`"userId":"` + d.UserID, `"userId":"` + other.UserID, "another person's"},
		{`{"header".*`, "$0\n$0", "out of place"},
		{`/ledger/2`, `/ledger/1`, "not signed"},
	} {
		changed := regexp.MustCompile(lie[0]).ReplaceAllString(strings.Join(lines, "\n"), lie[1])
		if _, err := w.signedAgain([]string{changed}); err == nil || !strings.Contains(err.Error(), lie[2]) {
			t.Errorf("%s: %v", lie[1], err)
		}
	}
}

var (
	jsonMember = regexp.MustCompile(`"\w+":("(\\.|[^"\\])*"|[\w.]+)`)
	// namedAsUnproved is what the verdict says rests on the signature alone.
	namedAsUnproved = regexp.MustCompile(
		`,"(origin|device)":{[^}]*}|,"comment":"(\\.|[^"\\])*"|,"proof":.*|(Name|Email) (set|removed)| from a new [a-z ]+`)
)

// shownBy is what a reader of any kind takes from a file's text, in whatever order its streams come.
func shownBy(lines []string) (shown []string) {
	for _, line := range lines {
		if strings.Contains(line, `"event":`) || strings.Contains(line, `"tip":`) {
			shown = append(shown, namedAsUnproved.ReplaceAllString(line, ""))
		}
	}
	slices.Sort(shown)
	return shown
}

func TestNoChangeToAnyLineOfACaseFilePassesWithAnotherAnswer(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	w, random := newWorld(t), rand.New(rand.NewPCG(26, 1))
	d := w.everyKindOfEvent()
	w.SignOut(w.NewUser(), "").Want(204)
	for _, userID := range []string{d.UserID, ""} {
		lines := unsignedLines(w.export(userID))
		honest, err := w.signedAgain(lines)
		NoError(t, err)
		for i, line := range lines {
			members := jsonMember.FindAllString(line, -1)
			member, other := members[random.IntN(len(members))], random.IntN(len(lines))
			name, value, _ := strings.Cut(member, ":")
			garbled := []byte(value)
			garbled[random.IntN(len(garbled))] = "1aA"[random.IntN(3)]
			with := func(replacement string) []string { return []string{strings.Replace(line, member, replacement, 1)} }
			for _, instead := range [][]string{
				{}, {line, line}, {lines[other]}, {line, lines[other]}, {regexp.MustCompile(`,"proof":.*`).ReplaceAllString(line, "}")},
				with(name + ":" + string(garbled)), with(name + ":" + string(garbled) + "," + strings.ToUpper(name) + ":" + value),
			} {
				changed := slices.Concat(lines[:i], instead, lines[i+1:])
				file, err := w.signedAgain(changed)
				if err == nil && file.Intact && (!slices.Equal(shownBy(changed), shownBy(lines)) || file.Tree != honest.Tree ||
					file.Events != honest.Events || len(file.Unproved) < len(honest.Unproved)) {
					t.Fatalf("line %d passed as %.600q", i+1, instead)
				}
			}
		}
	}
}
