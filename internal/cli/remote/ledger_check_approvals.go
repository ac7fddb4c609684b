package remote

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/ledger/checkpoint"
)

// witnessed returns the checkpoint that a witness has kept, once a proof has tied it to the file's. Without the flag it returns nil.
func (c *checkCaseFile) witnessed(own checkpoint.Checkpoint) (*checkpoint.Checkpoint, error) {
	if c.Witnessed == "" {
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
	switch needsProof := kept.Origin == own.Origin && 0 < earlier.N && earlier.N < later.N; {
	case needsProof && c.Consistency == "":
		return nil, fmt.Errorf("--witnessed needs --consistency, with a file of what the service answers at "+
			"/.well-known/ledger/consistency?from=%d&to=%d", earlier.N, later.N)
	case needsProof:
		text, err := settings.ReadSmallFile(string(c.Consistency))
		if err = cmp.Or(err, json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &answer)); err != nil {
			return nil, fmt.Errorf("%s is not a proof of consistency: %w", c.Consistency, err)
		}
	}
	if conflict := earlier.ConflictWith(later, answer.Proof); conflict != nil {
		return nil, fmt.Errorf("nothing shows that it is of the log that the witness saw, from %d to %d events: %s",
			earlier.N, later.N, conflict.Detail)
	}
	return &kept, nil
}

// printApprovals sorts them by what each rests on. Given a witness, a key that it has not seen counts for nothing.
func printApprovals(all []*casefile.Approval, witness *checkpoint.Checkpoint) {
	var signed, asserted []string
	for _, a := range all {
		lines := fmt.Sprintf("  %s\n    Asked for by %q, given at %s, and %s. Approval %s.\n",
			cmp.Or(a.Statement.Act().Words(), "The file does not hold its details."), a.Client, terminal.LocalTime(a.GivenAt),
			spending(a), a.ID)
		switch {
		case a.Key == nil && a.Method == events.Passkey:
			asserted = append(asserted, lines+"    The service says that a passkey gave it, but the file holds no signature.\n")
		case a.Key == nil:
			asserted = append(asserted, lines+fmt.Sprintf("    The service says that she gave her %s.\n", casefile.MethodName(a.Method)))
		case witness != nil && a.Key.Index >= witness.N:
			asserted = append(asserted, lines+describeKey(a)+" The witness has not seen that key.\n")
		default:
			signed = append(signed, lines+describeKey(a)+"\n")
		}
	}
	if len(all) == 0 {
		return
	}
	fmt.Printf("\nApprovals that the customer's own passkey signed: %d.\n%s", len(signed), strings.Join(signed, ""))
	if len(signed) > 0 && witness != nil {
		fmt.Printf("The witness had seen those keys by %s, so nobody can have put them into the log since.\n",
			terminal.LocalTime(witness.CompleteAt))
	} else if len(signed) > 0 {
		fmt.Println("Only a witness shows that the operator has not put those keys into the log afterwards: give --witnessed.")
	}
	fmt.Printf("\nApprovals that rest only on the service's word: %d.\n%s", len(asserted), strings.Join(asserted, ""))
	fmt.Println("\nNo signature proves that the page or app showed her those words, or who held the passkey.")
}

func spending(a *casefile.Approval) string {
	if a.SpentAt.IsZero() {
		return "not spent"
	}
	return "spent at " + terminal.LocalTime(a.SpentAt)
}

func describeKey(a *casefile.Approval) string {
	return fmt.Sprintf("    Signed on %q by the key %.12s, which event %s put into the log at %s.",
		a.Origin, a.Key.Digest, a.Key.Event, terminal.LocalTime(a.Key.At))
}
