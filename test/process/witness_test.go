package process

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

// witness is an auditor, who has none of the service's settings.
type witness struct {
	r          *replica
	key, state string
}

func (r *replica) newWitness() witness {
	key := r.run("ledger", "key", "--checkpoints").wantExit(0).stdout.String()
	return witness{r, strings.TrimSpace(key), filepath.Join(r.T.TempDir(), "checkpoint")}
}

func (w witness) look(flags ...string) *process {
	return identity(w.r.T, nil, append([]string{"ledger", "witness", "--url", w.r.URL, "--key", w.key, "--state", w.state}, flags...)...)
}

func (c *cluster) setting(name string) string {
	return c.env[slices.IndexFunc(c.env, func(s string) bool { return strings.HasPrefix(s, name+"=") })][len(name)+1:]
}

// rewrite is what the holder of the database and the master key can do: any log, with good chains, and a new tree under the old name.
func (c *cluster) rewrite(change func([]events.Stored) []events.Stored) {
	ctx := c.t.Context()
	stores := c.openStores(time.Now)
	defer stores.Close()
	all, readErr := stores.Events.ReadAll(ctx, eventstore.Position{})
	head, headErr := stores.Tree.Head(ctx)
	_, err := c.db.Exec(ctx, `truncate events, tiles, snapshots, deliveries; update readers set position = default`)
	NoError(c.t, errors.Join(readErr, headErr, err))

	var history []events.Stored
	for _, record := range all.Records {
		stored, err := events.Decode(record)
		history = append(history, stored)
		NoError(c.t, err)
	}
	tips := map[string]events.Tip{}
	for _, s := range change(history) {
		tip := tips[s.Stream]
		tip.Stream = s.Stream
		records, tip, err := events.Chain{Keys: stores.Keys}.Extend(tip, s.Envelope, events.Keys{}, []events.Event{s.Event})
		tips[s.Stream] = tip
		NoError(c.t, errors.Join(err, stores.Events.Append(ctx, records)))
	}

	private, _, keyErr := note.GenerateKey(bytes.NewReader(ed25519.PrivateKey.Seed(stores.Keys.Current().Checkpoints)), head.Origin)
	signer, signerErr := note.NewSigner(private)
	empty, _ := tlog.TreeHash(0, nil)
	signed, signErr := note.Sign(&note.Note{Text: fmt.Sprintf("%s\n0\n%s\n", head.Origin, empty)}, signer)
	_, err = c.db.Exec(ctx, `update trees set position = default, checkpoint = $1`, signed)
	NoError(c.t, errors.Join(keyErr, signerErr, signErr, err, stores.ReadModels.Rebuild(ctx, func(float64) {})))
}

func TestAWitnessCatchesEveryRewriteByTheHolderOfTheMasterKey(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	revocation := func(history []events.Stored) int {
		return slices.IndexFunc(history, func(s events.Stored) bool { return events.Name(s.Event) == "SessionRevokedEvent" })
	}
	for name, change := range map[string]func([]events.Stored) []events.Stored{
		"edit": func(h []events.Stored) []events.Stored {
			h[revocation(h)].Event.(*events.SessionRevoked).Reason = events.UserLogout
			return h
		},
		"insert": func(h []events.Stored) []events.Stored {
			planted := h[revocation(h)]
			planted.Event = &events.TwoFactorSet{}
			return slices.Insert(h, revocation(h), planted)
		},
		"drop":    func(h []events.Stored) []events.Stored { return slices.Delete(h, revocation(h), revocation(h)+1) },
		"reorder": func(h []events.Stored) []events.Stored { slices.Reverse(h[revocation(h):]); return h },
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			r := c.serve()
			r.Revoke(r.NewUser().UserID, "").Want(200)
			c.awaitReaders()
			w := r.newWitness()
			w.look("--init").wantExit(0)
			kept, err := os.ReadFile(w.state)
			NoError(t, err)

			r.stop(syscall.SIGTERM)
			w.look().wantExit(2)
			c.rewrite(change)
			r.restart()
			r.run("ledger", "verify").wantExit(0) // the service itself cannot tell
			c.awaitReaders()
			w.look().wantExit(1).wantOutput("a fork", "as evidence")
			r.run("ledger", "verify", "--against", w.state).wantExit(1).wantOutput("a fork")

			still, stateErr := os.ReadFile(w.state)
			conflicting, err := os.ReadFile(w.state + ".fork-after-" + strings.Split(string(kept), "\n")[1])
			NoError(t, errors.Join(stateErr, err))
			Equal(t, "both are kept", []bool{bytes.Equal(still, kept), bytes.HasPrefix(conflicting, kept[:30])}, []bool{true, true})
		})
	}
}

func TestAWitnessCannotCheckATreeThatHasStopped(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	c := newCluster(t)
	r := c.serve()
	c.awaitReaders()
	c.stallTheTree(r)
	w, stores := r.newWitness(), c.openStores(time.Now)
	defer stores.Close()
	long, stop := time.Now().Add(-time.Hour), make(chan error)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { stop <- stores.Tree.Grow(ctx, "", func() time.Time { return long }) }()
	Eventually(t, "the last checkpoint is an hour old", func() bool {
		head, err := stores.Tree.Head(ctx)
		return err == nil && head.IsStale(time.Now())
	})
	cancel()
	WantError(t, <-stop, context.Canceled)
	w.look("--init").wantExit(2).wantOutput("stale")
	r.run("ledger", "verify").wantExit(0).wantOutput("Not proved: 1 later event", "when the tree stopped")
}

// stallTheTree takes its lease for good.
func (c *cluster) stallTheTree(r *replica) {
	_, err := c.db.Exec(c.t.Context(), `update readers set holder = 'thief', renewed_at = 'infinity' where name = 'tree'`)
	NoError(c.t, err)
	r.awaitOutput(`has lost its lease","reader":"tree"`)
}

func TestSQLAloneCannotHideAWitnessedRevocation(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	c := newCluster(t)
	r := c.serve()
	d := r.NewUser()
	r.SignOut(d, "").Want(204)
	c.awaitReaders()
	w := r.newWitness()
	w.look("--init").wantExit(0)
	r.stop(syscall.SIGTERM)
	_, err := c.db.Exec(t.Context(), `delete from events where type = 'SessionRevokedEvent';
		update readers set holder = 'thief', renewed_at = 'infinity' where name = 'tree';
		update trees set position = default; update tiles set hints = overlay(hints placing '\x02' from 1) where level = 0`)
	NoError(t, err)
	r.run("projections", "rebuild").wantExit(0)
	r.restart()
	for _, whose := range [][]string{nil, {d.UserID}} {
		r.run(append([]string{"ledger", "verify", "--against", w.state}, whose...)...).wantExit(1).wantOutput("NOT intact")
	}
}

func TestAWitnessAndOldCaseFilesOutliveARotationOfEveryKey(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	c := newCluster(t)
	r := c.serve()
	d, caseFile := r.NewUser(), filepath.Join(t.TempDir(), "case.jsonl")
	c.awaitReaders()
	r.run("ledger", "export", d.UserID, "-o", caseFile).wantExit(0)
	check := func() *process {
		keys := writeFile(t, "keys.pem", r.run("ledger", "key").wantExit(0).stdout.String())
		return r.run("ledger", "check", caseFile, "--public-key", keys).wantExit(0)
	}
	w := r.newWitness()
	w.look().wantExit(2).wantOutput("is missing", "--init")
	w.look("--init").wantExit(0)
	w.look("--init").wantExit(2).wantOutput("only for the first run")
	kept, err := os.ReadFile(w.state)
	NoError(t, err)
	spoiled := witness{r, w.key, writeFile(t, "spoiled", regexp.MustCompile(`\n\d+\n`).ReplaceAllString(string(kept), "\n1\n"))}
	spoiled.look().wantExit(2).wantOutput("the file is damaged")
	r.run("ledger", "verify", "--against", spoiled.state).wantExit(1).wantOutput("the file is damaged")
	witness{r, w.key, writeFile(t, "mailed", "\ufeff"+strings.ReplaceAll(string(kept), "\n", "\r\n"))}.look().wantExit(0)

	r.run("keys", "rotate", "--all").wantExit(0).wantOutput("Rewrapping the vault", "generation 2")
	d = r.Refresh(d)
	w.look().wantExit(0)
	check().wantOutput("3 events. Without a proof: 0")

	r.run("keys", "rotate", "--all", "--emergency").wantExit(0)
	r.WantSignedOut(d)
	r.SignIn(d.Phone)
	c.awaitReaders()
	w.look().wantExit(1).wantOutput("keys were replaced")
	w.key = r.newWitness().key
	w.look().wantExit(0)
	check().wantOutput("may have leaked")
	r.run("ledger", "verify", "--against", caseFile).wantExit(0)
	r.run("status").wantExit(0).wantOutput("generation 3")
}
