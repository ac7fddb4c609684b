package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/test/apitest"
)

const treeName = "identity.test/ledger/20260301T090000Z-abcdef"

// watch is a witness, and a service that shows it whatever the test likes.
type watch struct {
	t          *testing.T
	tree       apitest.Tree
	url, state string
	shown      atomic.Pointer[shownTree]
}

type shownTree struct {
	apitest.Tree
	note string
}

// newWatch has not yet looked at the service, which has the leaves a, b and c.
func newWatch(t *testing.T) *watch {
	w := &watch{t: t, tree: apitest.NewTree(t, treeName), state: filepath.Join(t.TempDir(), "checkpoint")}
	w.show(w.tree.Of("a", "b", "c"))
	routes := http.NewServeMux()
	routes.HandleFunc("GET /.well-known/ledger/checkpoint", func(out http.ResponseWriter, _ *http.Request) {
		_, _ = out.Write([]byte(w.shown.Load().note))
	})
	routes.HandleFunc("GET /.well-known/ledger/consistency", func(out http.ResponseWriter, r *http.Request) {
		from, _ := strconv.ParseInt(r.FormValue("from"), 10, 64)
		to, _ := strconv.ParseInt(r.FormValue("to"), 10, 64)
		if proof, err := tlog.ProveTree(to, from, w.shown.Load()); err != nil {
			out.WriteHeader(http.StatusServiceUnavailable)
		} else {
			_ = json.NewEncoder(out).Encode(map[string]any{"proof": proof})
		}
	})
	service := httptest.NewServer(routes)
	t.Cleanup(service.Close)
	w.url = service.URL
	return w
}

// begunWatch has witnessed the leaves a, b and c.
func begunWatch(t *testing.T) *watch {
	w := newWatch(t)
	apitest.NoError(t, w.run(true))
	return w
}

func (w *watch) show(tree apitest.Tree) (note string) {
	note = tree.Sign(time.Now())
	w.shown.Store(&shownTree{tree, note})
	return note
}

func (w *watch) run(first bool) error {
	witness := witnessLedger{Key: verifierKey(w.tree.Key), State: terminal.NonEmpty(w.state), Init: first}
	return witness.Run(w.t.Context(), &ledgerCommand{API: apiSettings{URL: w.url}})
}

func (w *watch) look() error { return w.run(false) }

// files returns all that the witness has kept, by name.
func (w *watch) files() map[string]string {
	paths, err := filepath.Glob(w.state + "*")
	apitest.NoError(w.t, err)
	kept := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		apitest.NoError(w.t, err)
		kept[filepath.Base(path)] = string(text)
	}
	return kept
}

func (w *watch) kept() string { return w.files()["checkpoint"] }

func (w *watch) wantAlarm(err error, words string) {
	w.t.Helper()
	if errors.Is(err, ErrNotWitnessed) || !strings.Contains(fmt.Sprint(err), words) {
		w.t.Errorf("got the error %v, want an alarm that says %q", err, words)
	}
}

func (w *watch) wantUnchecked(err error, words string) {
	w.t.Helper()
	if !errors.Is(err, ErrNotWitnessed) || !strings.Contains(err.Error(), words) {
		w.t.Errorf("got the error %v, want ErrNotWitnessed with %q", err, words)
	}
}

func TestAWitnessFollowsALogThatOnlyGrows(t *testing.T) {
	w := begunWatch(t)
	for _, leaves := range []string{"a b c", "a b c d", "a b c d e f g h i"} {
		latest := w.show(w.tree.Of(strings.Fields(leaves)...))
		apitest.NoError(t, w.look())
		apitest.Equal(t, "the files", w.files(), map[string]string{"checkpoint": latest})
		days, _ := filepath.Glob(filepath.Join(filepath.Dir(w.state), "????-??-??.checkpoint"))
		copied, err := readCheckpoint(days[len(days)-1])
		apitest.Equal(t, "the day's copy", fmt.Sprint(copied.Note, err), fmt.Sprint(latest, nil))
	}
}

func TestAWitnessRefusesARewrittenShrunkOrRestartedLogAndKeepsBothCheckpoints(t *testing.T) {
	ours := func(tree apitest.Tree) apitest.Tree { return tree }
	named := func(origin string) func(apitest.Tree) apitest.Tree {
		return func(apitest.Tree) apitest.Tree { return apitest.NewTree(t, origin) }
	}
	for name, c := range map[string]struct {
		signer              func(apitest.Tree) apitest.Tree
		leaves, kind, words string
	}{
		"rewritten":           {ours, "a x c", "fork", "a fork"},
		"rewritten and grown": {ours, "a x c d", "fork", "a fork"},
		"shrunk":              {ours, "a b", "rollback", "had 3 events, and now has 2"},
		"restarted":           {named(treeName + "2"), "a b c d", "restart", "was given up"},
		"under another key":   {named(treeName), "a b c d", "key", "another key signed"},
	} {
		t.Run(name, func(t *testing.T) {
			w := begunWatch(t)
			earlier, latest := w.kept(), w.show(c.signer(w.tree).Of(strings.Fields(c.leaves)...))
			w.wantAlarm(w.look(), c.words)
			apitest.Equal(t, "the files", w.files(), map[string]string{"checkpoint": earlier, "checkpoint." + c.kind + "-after-3": latest})
		})
	}
}

func TestAWitnessGoesOnRefusingAForkAndKeepsItsFirstEvidence(t *testing.T) {
	w := begunWatch(t)
	earlier, first := w.kept(), w.show(w.tree.Of("a", "x", "c"))
	w.wantAlarm(w.look(), "a fork")
	w.show(w.tree.Of("a", "x", "c", "d"))
	w.wantAlarm(w.look(), "a fork")
	apitest.Equal(t, "the files", w.files(), map[string]string{"checkpoint": earlier, "checkpoint.fork-after-3": first})
}

func TestAWitnessDoesNotBeginWithACheckpointOfAnotherKey(t *testing.T) {
	w := newWatch(t)
	w.show(apitest.NewTree(t, treeName).Of("a"))
	w.wantAlarm(w.run(true), "another key signed")
	apitest.Equal(t, "the state", w.kept(), "")
}

func TestAWitnessBeginsOnlyWhenToldToAndOnlyOnce(t *testing.T) {
	w := newWatch(t)
	w.wantUnchecked(w.look(), "is missing")
	apitest.Equal(t, "the files", w.files(), nil)

	apitest.NoError(t, w.run(true))
	before := w.files()
	w.show(w.tree.Of("x"))
	w.wantUnchecked(w.run(true), "only for the first run")
	apitest.Equal(t, "the files", w.files(), before)
}

func TestAWitnessDoesNotTakeAnOutageForAFork(t *testing.T) {
	w := begunWatch(t)
	before := w.files()
	for words, shown := range map[string]*shownTree{
		"not a checkpoint":        {note: "<html>Back soon</html>"},
		"503 Service Unavailable": {note: w.tree.Of("a", "b", "c", "d").Sign(time.Now())}, // it has no hashes for the proof
	} {
		w.shown.Store(shown)
		w.wantUnchecked(w.look(), words)
		apitest.Equal(t, "the files", w.files(), before)
	}
}

func TestAWitnessDoesNotVouchForATreeThatHasStopped(t *testing.T) {
	w := begunWatch(t)
	grown := w.tree.Of("a", "b", "c", "d")
	old := grown.Sign(time.Now().Add(-time.Hour))
	w.shown.Store(&shownTree{grown, old})
	w.wantUnchecked(w.look(), "stale")
	apitest.Equal(t, "the files", w.files(), map[string]string{"checkpoint": old})
}

func TestAWitnessTellsADamagedStateFileFromOneThatWasMailed(t *testing.T) {
	w := begunWatch(t)
	kept := w.kept()
	apitest.NoError(t, os.WriteFile(w.state, []byte(strings.Replace(kept, "\n3\n", "\n2\n", 1)), 0o600))
	w.wantUnchecked(w.look(), "the file is damaged")

	apitest.NoError(t, os.WriteFile(w.state, []byte("\ufeff"+strings.ReplaceAll(kept, "\n", "\r\n")), 0o600))
	apitest.NoError(t, w.look())
	apitest.Equal(t, "the files", w.files(), map[string]string{"checkpoint": kept})
}
