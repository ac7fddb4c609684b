package process

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"pin.internal/identity/internal/dev/demo"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

// It follows the case in docs/investigating.md.
func TestTheDemosWaveIsTracedAndContained(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	dir := t.TempDir()
	service := startDev(t, dir, devCommand(t, dir, "--demo"))
	service.awaitOutput(demo.Phone)
	run := func(args ...string) *process { return identity(t, service.env, args...).wantExit(0) }
	search := func(flags ...string) string {
		return run(append([]string{"ledger", "search", "--format", "csv"}, flags...)...).stdout.String()
	}
	accounts := func(csv string) int { return strings.Count(csv, "\n") - 1 }

	run("ledger", "timeline", demo.Phone).wantOutput("203.0.113.66", "emulator-5554", "drop@example.net")
	run("ledger", "rank", "--by", "device", "--from", "7d", "--top", "1").wantOutput("emulator-5554")
	run("ledger", "failures", "--from", "7d").wantOutput("user not found", "user locked out")
	wave := search("--device", "emulator-5554")
	Equal(t, "accounts by address, device and email",
		[]int{accounts(search("--ip", "203.0.113.66")), accounts(wave), accounts(search("--email", "drop@example.net"))}, []int{21, 13, 13})
	Equal(t, "accounts that the intruder is back in", strings.Count(wave, ",1,20"), 12)

	lastCells := regexp.MustCompile(`(?m)[^,]*$`)
	Equal(t, "the times by his email", lastCells.FindAllString(search("--email", "drop@example.net"), -1),
		lastCells.FindAllString(wave, -1))

	var findings []string
	Eventually(t, "the wave has its finding", func() bool {
		findings = strings.Split(run("ledger", "findings", "--format", "csv").stdout.String(), "\n")
		return len(findings) > 4 && strings.Contains(findings[2], ",NewDevices,,emulator-5554,13,")
	})
	Equal(t, "the only others are for the stolen tokens and his guesses", strings.Contains(findings[1], ",ReusedTokens,203.0.113.66,,9,") &&
		strings.Contains(findings[3], ",Guessing,,emulator-5554,") && len(findings) == 5, true)
	finding, _, _ := strings.Cut(findings[2], ",")
	wave = run("ledger", "findings", finding, "--format", "csv").stdout.String()
	run("deny", "add", "--device", "emulator-5554", "--for", "7d", "--reason", "Phishing wave", "--yes").
		wantOutput("13 accounts, and has 12 live sessions")
	run("deny", "list").wantOutput("emulator-5554", "Phishing wave")
	run("deny", "remove", "--device", "emulator-5554").wantOutput("Removed 1 denial")
	run("ledger", "findings", finding, "--close", "Reset").wantOutput("Closed")

	run("users", "reset", "--users-file", writeFile(t, "wave.csv", wave), "--reason", "Phishing wave", "--yes").
		wantOutput("13 users reset", "12 rows: undid email pinCode password")
	Equal(t, "accounts that he has lost", strings.Count(search("--device", "emulator-5554"), ",0,20"), 13)
	run("ledger", "timeline", demo.Phone, "--from", "1h").wantOutput("anna@example.org")
	to := NewPhone()
	identity(t, service.env, "users", "move", demo.Phone, to, "--reason", "A new SIM").wantExit(1).wantOutput("nothing was moved")
	run("users", "move", demo.Phone, to, "--reason", "A new SIM", "--yes")
	run("users", "unlock", "--users-file", writeFile(t, "her.txt", to), "--reason", "She mistyped", "--yes").wantOutput("1 user unlocked")
	run("ledger", "timeline", to, "--from", "1h").wantOutput("A new SIM", "She mistyped")
	run("ledger", "verify")
}

func TestFollowResumesWithoutAGapAndShowsOperatorsCommands(t *testing.T) {
	t.Parallel()
	r, cursor := newCluster(t).serve(), filepath.Join(t.TempDir(), "cursor")
	follow := func(until string) (printed string) {
		p := r.run("ledger", "follow", "--cursor-file", cursor)
		p.awaitOutput(until)
		Equal(t, "exit code", p.stop(syscall.SIGINT), 0)
		return p.stdout.String()
	}
	printed := follow(r.NewUser().SessionID)
	r.run("keys", "list").wantExit(0)
	r.run("projections", "rebuild").wantExit(0)
	printed += follow("rebuild-projections")
	Equal(t, "in two runs and in one", printed, func() string { NoError(t, os.Remove(cursor)); return follow("rebuild-projections") }())
	r.run("ledger", "admin-actions").wantExit(0).wantOutput("add-client", "client=pin-admin-system", "list-keys", "read-audit-feed")

	r.run("ledger", "follow", "--cursor-file", writeFile(t, "cursor", "nonsense")).wantExit(1).wantOutput("does not hold a place")
}
