package casefile_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	. "pin.internal/identity/test/apitest"
)

const origin = "identity.test/ledger/20260301T090000Z-abcdef"

var noon = time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)

// The lines of one user's file, before its signature.
const (
	header = iota
	registration
	signIn
	revocation
	tip
	report
)

// export is an honest case file of one user, in a log that also has one event of a neighbour.
type export struct {
	t         *testing.T
	key       *ecdsa.PrivateKey
	lines     []casefile.Line
	neighbour []casefile.Line
}

func newExport(t *testing.T) *export {
	owner, session := id.NewUser(), id.SessionOf(id.NewFamily(), 0)
	records := []eventstore.Record{
		stored(t, owner, 0, &events.UserRegistered{}),
		stored(t, owner, 1, &events.UserSignedIn{SessionID: session, Method: events.SMS, ExpiresAt: noon.Add(time.Hour)}),
		stored(t, owner, 2, &events.SessionRevoked{SessionID: session, UserID: owner, Reason: events.AdminBlock}),
		stored(t, id.NewUser(), 0, &events.UserRegistered{}),
	}
	var leaves []string
	for _, record := range records {
		leaves = append(leaves, string(checkpoint.LeafOf(record)))
	}
	tree := NewTree(t, origin).Of(leaves...)
	proven := func(i int64) casefile.Line {
		s, err := events.Decode(records[i])
		NoError(t, err)
		path, err := tlog.ProveRecord(int64(len(leaves)), i, tree)
		NoError(t, err)
		entry := casefile.Describe(user.New(s.Owner), s)
		return casefile.Line{Event: &entry, Proof: &casefile.Proof{Index: i, Leaf: leaves[i], Path: path}}
	}
	return &export{
		t: t, key: newKey(t),
		lines: []casefile.Line{
			{Header: &casefile.Header{
				Format: casefile.Format, Issuer: "https://identity.test", ExportedAt: noon, ExportedBy: id.NewUser(), UserID: owner,
				Note: tree.Sign(noon), CheckpointKey: tree.Key,
			}},
			proven(0), proven(1), proven(2),
			{Tip: new(events.TipAt(records[2]))},
			{Report: &casefile.Report{Intact: true, Events: 3, Streams: 1}},
		},
		neighbour: []casefile.Line{proven(3), {Tip: new(events.TipAt(records[3]))}},
	}
}

// stored makes up the hash of the chain, since a reader of case files has no key to check it with.
func stored(t *testing.T, owner id.User, revision uint64, event events.Event) eventstore.Record {
	envelope := marshal(t, events.Envelope{Version: 1, At: noon, Actor: events.Actor{Kind: events.Owner, ID: owner}})
	return eventstore.Record{
		ID: id.NewEvent(), Stream: events.UserStream(owner), Revision: revision, Type: events.Name(event),
		Metadata: events.JoinMetadata(envelope, []byte(rand.Text())), Data: marshal(t, event),
	}
}

func marshal(t *testing.T, value any) []byte {
	text, err := json.Marshal(value)
	NoError(t, err)
	return text
}

func newKey(t *testing.T) *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	NoError(t, err)
	return key
}

func (e *export) text() string {
	var text bytes.Buffer
	for _, line := range e.lines {
		NoError(e.t, json.NewEncoder(&text).Encode(line))
	}
	return text.String()
}

func (e *export) sign(text string) string {
	digest := sha256.Sum256([]byte(text))
	signature, err := ecdsa.SignASN1(rand.Reader, e.key, digest[:])
	NoError(e.t, err)
	return fmt.Sprintf("%s%s\n", text, marshal(e.t, casefile.Line{Signature: signature}))
}

func (e *export) read(file string) (casefile.File, error) {
	return casefile.Read(strings.NewReader(file), []casefile.PublicKey{{PublicKey: &e.key.PublicKey}}, ignore)
}

func ignore(casefile.Line) error { return nil }

// check signs the lines as they are now, as the holder of the key can, and reads the file.
func (e *export) check() (casefile.File, error) { return e.read(e.sign(e.text())) }

func (e *export) drop(line int) { e.lines = slices.Delete(e.lines, line, line+1) }

func (e *export) insert(at int, lines ...casefile.Line) {
	e.lines = slices.Insert(e.lines, at, lines...)
}

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one that says %q", err, words)
	}
}

func TestASignedFileVerifiesAndSaysWhatItDoesNotProve(t *testing.T) {
	file, err := newExport(t).check()
	NoError(t, err)
	Equal(t, "events with a proof, and without", []int{file.Proven, file.Unproven}, []int{3, 0})
	Equal(t, "the verdict", file.Verdict(), "Intact: 3 events in 1 stream. Not proved: "+
		"that these are all of the user's events in the tree, which only the whole log shows; "+
		"addresses, devices and free text, which rest on the signature alone.")
}

func TestAFileThatWasChangedAfterItWasSignedIsRefused(t *testing.T) {
	e := newExport(t)
	signed := e.sign(e.text())
	lines := strings.SplitAfter(signed, "\n")
	for name, changed := range map[string]string{
		"edited":              strings.Replace(signed, "https://identity.test", "https://other.test", 1),
		"without a line":      strings.Replace(signed, lines[revocation], "", 1),
		"with a line added":   signed + lines[revocation],
		"with a second field": strings.Replace(signed, `{"signature":`, `{"note":"trust me","signature":`, 1),
		"signed by another":   newExport(t).sign(e.text()),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := e.read(changed)
			WantError(t, err, casefile.ErrBadSignature)
		})
	}
	_, err := e.read(e.text())
	wantRefusal(t, err, "ends before its signature")
}

func TestTheKeyThatSignsAFileCannotMakeItSayWhatItsProofsDoNot(t *testing.T) {
	const unlikeItsProof = "does not say what its proof does"
	for name, c := range map[string]struct {
		forge func(*export)
		want  string
	}{
		"another reason":  {func(e *export) { e.lines[revocation].Event.RevokedReason = events.UserLogout }, unlikeItsProof},
		"another summary": {func(e *export) { e.lines[revocation].Event.Summary = "Session revoked: UserLogout" }, unlikeItsProof},
		"another time":    {func(e *export) { e.lines[revocation].Event.OccurredAt = noon.Add(time.Second) }, unlikeItsProof},
		"another actor":   {func(e *export) { e.lines[revocation].Event.Actor.ID = id.NewUser() }, unlikeItsProof},
		"another leaf": {func(e *export) {
			proof := e.lines[revocation].Proof
			proof.Leaf = strings.Replace(proof.Leaf, "AdminBlock", "UserLogout", 1)
		}, "does not lead to the checkpoint"},
		"another checkpoint": {func(e *export) {
			h := e.lines[header].Header
			h.Note = strings.Replace(h.Note, "\n4\n", "\n3\n", 1)
		}, "not signed by that key"},
		"another user":        {func(e *export) { e.lines[header].Header.UserID = id.NewUser() }, "another person's"},
		"a neighbour's event": {func(e *export) { e.insert(tip, e.neighbour[0]) }, "another person's"},
		"another tip":         {func(e *export) { e.lines[tip].Tip.Hash = []byte("other") }, "the tip is not that of the events"},
		"an event twice":      {func(e *export) { e.insert(tip, e.lines[revocation]) }, "is repeated"},
		"a header twice":      {func(e *export) { e.insert(registration, e.lines[header]) }, "out of place"},
		"no first event":      {func(e *export) { e.drop(registration) }, "an event is missing"},
		"no middle event":     {func(e *export) { e.drop(signIn) }, "an event is missing"},
		"no last event":       {func(e *export) { e.drop(revocation) }, "the tip is not that of the events"},
		"no proof":            {func(e *export) { e.lines[revocation].Proof = nil }, "has no proof"},
		"no tip":              {func(e *export) { e.drop(tip) }, "has no tip"},
		"no report":           {func(e *export) { e.drop(report) }, "out of place"},
		"another count":       {func(e *export) { e.lines[report].Report.Events = 4 }, "counts other events"},
		"a hidden flaw":       {func(e *export) { e.lines[report].Report.Flaws = []casefile.Flaw{{Problem: "edited"}} }, "has flaws"},
	} {
		t.Run(name, func(t *testing.T) {
			e := newExport(t)
			c.forge(e)
			_, err := e.check()
			wantRefusal(t, err, c.want)
		})
	}
}

func TestALineThatTwoReadersOfJSONCouldReadDifferentlyIsRefused(t *testing.T) {
	e := newExport(t)
	twice := strings.Replace(e.text(), `"revokedReason":"AdminBlock"`, `"revokedReason":"UserLogout","RevokedReason":"AdminBlock"`, 1)
	_, err := e.read(e.sign(twice))
	wantRefusal(t, err, "not as this release")
}

func TestAFileOfTheWholeLogMustHoldEveryEventOfItsCheckpoint(t *testing.T) {
	e := newExport(t)
	e.lines[header].Header.UserID = id.User{}
	_, err := e.check()
	wantRefusal(t, err, "3 of the checkpoint's 4 events")

	*e.lines[report].Report = casefile.Report{Intact: true, Events: 4, Streams: 2}
	e.insert(report, e.neighbour...)
	file, err := e.check()
	NoError(t, err)
	Equal(t, "events and streams", []int{file.Events, file.Streams}, []int{4, 2})
}

func TestAFileOfADamagedLogCanBeReadIfItsReportSaysSo(t *testing.T) {
	e := newExport(t)
	e.lines[report].Report.AddLast(casefile.Flaw{Problem: "event 1 is missing"})
	e.drop(signIn)
	file, err := e.check()
	NoError(t, err)
	Equal(t, "the verdict", file.Verdict(), "NOT intact.")
}

func TestTheVerdictNamesWhatTheCheckpointDoesNotReachThoughTheReportIsSilent(t *testing.T) {
	for want, change := range map[string]func(*casefile.Header){
		"what happened after 2026-03-03T12:00:00Z, when the tree stopped": func(h *casefile.Header) {
			h.ExportedAt = noon.Add(time.Hour)
		},
		"anything beyond the service's own word, as there is no checkpoint": func(h *casefile.Header) { h.Note, h.CheckpointKey = "", "" },
	} {
		e := newExport(t)
		if change(e.lines[header].Header); e.lines[header].Header.Note == "" {
			e.lines[registration].Proof, e.lines[signIn].Proof, e.lines[revocation].Proof = nil, nil, nil
		}
		file, err := e.check()
		NoError(t, err)
		Equal(t, "the first thing that is not proved", file.Unproved[0], want)
	}
}

func TestAFileSaysWhetherItsKeyWasWithdrawn(t *testing.T) {
	current, leaked, retired := newExport(t), newExport(t), newExport(t)
	public := func(e *export) []byte {
		der, err := x509.MarshalPKIXPublicKey(&e.key.PublicKey)
		NoError(t, err)
		return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})
	}
	text := slices.Concat(public(current), []byte(casefile.WithdrawnLine+"\n"), public(leaked), public(retired))
	keys, err := casefile.ParsePublicKeys(text)
	NoError(t, err)

	var withdrawn []bool
	for _, e := range []*export{current, leaked, retired} {
		file, err := casefile.Read(strings.NewReader(e.sign(e.text())), keys, ignore)
		NoError(t, err)
		withdrawn = append(withdrawn, file.SignedBy.Withdrawn)
	}
	Equal(t, "withdrawn", withdrawn, []bool{false, true, false})
}
