package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	signednote "golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/platform/typed"
)

// ErrNotWitnessed has an exit code of its own, so that cron can tell an outage from a fork.
var ErrNotWitnessed = errors.New("nothing was witnessed")

var errSpoiled = errors.New("the checkpoint does not match its signature, so the file is damaged")

// verifierKey is given as itself, or as a file that holds it.
type verifierKey string

func (k *verifierKey) UnmarshalText(text []byte) error {
	return (*terminal.NonEmpty)(k).UnmarshalText(text)
}

func (k verifierKey) read() (string, error) {
	text, err := settings.ReadSmallFile(string(k))
	if err != nil {
		text = []byte(k)
	}
	key := strings.Trim(string(text), "\ufeff \r\n")
	if _, err := signednote.NewVerifier(key); err != nil {
		return "", fmt.Errorf("%.80q is neither the line that `identity ledger key --checkpoints` prints, nor a file with it", k)
	}
	return key, nil
}

type witnessLedger struct {
	Key   verifierKey       `required:"" placeholder:"KEY" help:"What ledger key --checkpoints printed, or a file with it."`
	State terminal.NonEmpty `required:"" placeholder:"FILE" help:"Where the last checkpoint is kept."`
	Init  bool              `help:"Create that file, on the first run alone."`
}

func (*witnessLedger) Help() string {
	return "Exits with 1 on a fork, a rollback or another key, and with 2 if it could not check or the tree has stopped."
}

func (w *witnessLedger) Run(ctx context.Context, parent *ledgerCommand) error {
	path := string(w.State)
	key, err := w.Key.read()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotWitnessed, err)
	}
	earlier, err := readCheckpoint(path)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && !w.Init:
		return fmt.Errorf("%w: %s is missing: put it back, or give --init if this is the first run", ErrNotWitnessed, path)
	case !missing && w.Init:
		return fmt.Errorf("%w: %s exists, and --init is only for the first run", ErrNotWitnessed, path)
	case !missing && err != nil:
		return fmt.Errorf("%w: %w", ErrNotWitnessed, err)
	}
	if earlier.IsSpoiledUnder(key) {
		return fmt.Errorf("%w: %s: %w", ErrNotWitnessed, path, errSpoiled)
	}
	note, err := fetchWellKnown(ctx, parent.API.URL, "ledger/checkpoint")
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotWitnessed, err)
	}
	latest, conflict, err := compareCheckpoints(ctx, parent.API.URL, earlier, string(note))
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotWitnessed, err)
	}
	if conflict == nil && !latest.IsSignedBy(key) {
		conflict = &checkpoint.Conflict{Kind: "key",
			Detail: "another key signed the checkpoint: ask the operator whether the keys were replaced"}
	}
	if conflict != nil {
		return keepEvidence(path, earlier, latest, conflict)
	}
	// The day's copy shows later which passkeys the log had by then.
	dated := filepath.Join(filepath.Dir(path), time.Now().UTC().Format(time.DateOnly)+"."+filepath.Base(path))
	for _, name := range []string{path, dated} {
		if err := renameio.WriteFile(name, []byte(latest.Note), 0o644); err != nil {
			return fmt.Errorf("%w: %w", ErrNotWitnessed, err)
		}
	}
	if latest.IsStale(time.Now()) {
		return fmt.Errorf("%w: the checkpoint is stale: it vouches for nothing after %s", ErrNotWitnessed,
			terminal.LocalTime(latest.CompleteAt))
	}
	fmt.Printf("Witnessed %s: %s, of which %d are new.\n", latest.Origin, typed.Counted(int(latest.N), "event"), latest.N-earlier.N)
	return nil
}

// keepEvidence leaves the state as it is, and saves the first checkpoint that conflicted with it in this way.
func keepEvidence(state string, earlier, latest checkpoint.Checkpoint, conflict *checkpoint.Conflict) error {
	evidence := fmt.Sprintf("%s.%s-after-%d", state, conflict.Kind, earlier.N)
	_, err := os.Lstat(evidence)
	if errors.Is(err, fs.ErrNotExist) {
		err = renameio.WriteFile(evidence, []byte(latest.Note), 0o644)
	}
	return errors.Join(fmt.Errorf("%s. Keep %s and %s as evidence", conflict.Detail, state, evidence), err)
}

// readCheckpoint forgives what mail and editors do to line ends.
func readCheckpoint(path string) (checkpoint.Checkpoint, error) {
	file, err := os.Open(path)
	if err != nil {
		return checkpoint.Checkpoint{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 64<<10))
	if err != nil {
		return checkpoint.Checkpoint{}, err
	}
	c, err := checkpoint.Parse(strings.Trim(strings.ReplaceAll(string(settings.AsUTF8(text)), "\r\n", "\n"), " \n") + "\n")
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return c, err
}

// compareCheckpoints says how the service's checkpoint conflicts with an earlier one, if there is one.
func compareCheckpoints(
	ctx context.Context, serviceURL string, earlier checkpoint.Checkpoint, note string,
) (latest checkpoint.Checkpoint, _ *checkpoint.Conflict, err error) {
	if latest, err = checkpoint.Parse(note); err != nil || earlier.Note == "" {
		return latest, nil, err
	}
	var text []byte
	var answer struct{ Proof tlog.TreeProof }
	if latest.Origin == earlier.Origin && 0 < earlier.N && earlier.N < latest.N {
		if text, err = fetchWellKnown(ctx, serviceURL, fmt.Sprintf("ledger/consistency?from=%d&to=%d", earlier.N, latest.N)); err == nil {
			err = json.Unmarshal(text, &answer)
		}
	}
	return latest, earlier.ConflictWith(latest, answer.Proof), err
}
