package remote

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/platform/table"
)

// witnessed returns the checkpoint that a witness has kept, once a proof has tied it to the file's. Without the flag it returns nil.
func (c *checkCaseFile) witnessed(own checkpoint.Checkpoint) (*checkpoint.Checkpoint, error) {
	if c.Witnessed == "" && c.Consistency != "" {
		return nil, errors.New("--consistency needs --witnessed")
	} else if c.Witnessed == "" {
		return nil, nil
	}
	kept, err := readCheckpoint(string(c.Witnessed))
	if err != nil {
		return nil, err
	}
	earlier, later := kept, own
	if own.N < kept.N {
		earlier, later = own, kept
	}
	var answer struct{ Proof tlog.TreeProof }
	if c.Consistency != "" {
		text, err := settings.ReadSmallFile(string(c.Consistency))
		if err != nil {
			return nil, err
		}
		_ = json.Unmarshal(settings.AsUTF8(text), &answer) // anything else proves nothing
	}
	switch conflict := earlier.ConflictWith(later, answer.Proof); {
	case conflict == nil:
		return &kept, nil
	case kept.Origin != own.Origin || kept.N == own.N:
		return nil, errors.New("it is not of the log that the witness saw: " + conflict.Detail)
	}
	return nil, fmt.Errorf("nothing ties it to the witness's checkpoint. Unless the log was rewritten, --consistency does, "+
		"with a file of the service's answer to /.well-known/ledger/consistency?from=%d&to=%d", earlier.N, later.N)
}

// printApprovals sorts them by what each rests on. Given a witness, a key that it has not seen counts for nothing.
func printApprovals(all []*casefile.Approval, witness *checkpoint.Checkpoint) {
	var signed, asserted []string
	for _, a := range all {
		lines := append(storyOf(a), basisOf(a, witness)...)
		for i, line := range lines {
			lines[i] = table.Printable(line) // a forger chooses parts of it
		}
		text := "  " + strings.Join(lines, "\n    ") + "\n"
		if a.Key != nil && (witness == nil || a.Key.Index < witness.N) {
			signed = append(signed, text)
		} else {
			asserted = append(asserted, text)
		}
	}
	if len(all) == 0 {
		return
	}
	fmt.Printf("\nApprovals that the customer's own passkey signed: %d.\n%s", len(signed), strings.Join(signed, ""))
	if len(signed) > 0 && witness == nil {
		fmt.Println("Only a witness shows that the operator has not put those keys into the log afterwards: give --witnessed.")
	}
	fmt.Printf("\nApprovals that rest only on the service's word: %d.\n%s", len(asserted), strings.Join(asserted, ""))
	fmt.Println("\nNo signature proves that the page or app showed her those words, or who held the passkey.")
	fmt.Println("When an approval was given, and what became of it, is the service's word.")
}

// storyOf says what the approval is for, and what the file shows to have become of it.
func storyOf(a *casefile.Approval) []string {
	story := fmt.Sprintf("Approval %s, of the client %s.", a.ID, a.Client)
	steps := []string{dated("Given", a.GivenAt), cmp.Or(dated("Spent", a.SpentAt), "The file shows no spending."),
		dated("Taken back", a.DeclinedAt), dated("Cancelled", a.CancelledAt), dated("She said that she did not ask for it", a.ReportedAt)}
	return []string{
		cmp.Or(a.Statement.Words(), "The file does not hold its details") + ".", story,
		strings.Join(slices.DeleteFunc(steps, func(step string) bool { return step == "" }), " "),
	}
}

func dated(what string, at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return what + " at " + terminal.LocalTime(at) + "."
}

// basisOf says what shows that she gave it.
func basisOf(a *casefile.Approval, witness *checkpoint.Checkpoint) []string {
	if a.Key == nil && a.Method == events.Passkey {
		return []string{"The service says that a passkey gave it, but the file holds no signature."}
	} else if a.Key == nil {
		return []string{"The service says that she gave her " + casefile.MethodName(a.Method) + "."}
	}
	lines := []string{fmt.Sprintf("Signed on %q by the key %.12s of event %s, which the service dates %s.",
		a.Origin, a.Key.Digest, a.Key.Event, terminal.LocalTime(a.Key.At))}
	if !a.Key.RemovedAt.IsZero() {
		how := map[bool]string{false: "That key was removed", true: "An admin's reset or undo removed that key"}[a.Key.ByReset]
		lines = append(lines, dated(how, a.Key.RemovedAt))
	}
	switch {
	case witness == nil:
		return lines
	case a.Key.Index >= witness.N:
		return append(lines, "The witness has not seen that key.")
	case a.Index < witness.N:
		return append(lines, "The witness's checkpoint is later than this approval, so the key may have been added for it.")
	}
	return append(lines, dated("The witness saw that key before this approval,", witness.CompleteAt))
}
