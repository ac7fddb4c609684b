package process

import (
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"

	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

// The test starts dev in place of the first block, and runs the others in one shell. It signs in where the reader would use a browser.
func TestTheTutorialsCommandsPrintWhatItShows(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"curl", "jq", "openssl"} {
		machine.Program(t, tool)
	}
	page, err := os.ReadFile("../../docs/tutorial.md")
	NoError(t, err)
	blocks := map[string][]string{}
	for _, block := range regexp.MustCompile("(?s)```(sh|text)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks[block[1]] = append(blocks[block[1]], block[2])
	}

	dir := t.TempDir()
	dev := startDev(t, dir, devCommand(t, dir))
	_, port, _ := net.SplitHostPort(freeAddress(t))
	script := "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n" + strings.Join(blocks["sh"][1:], "")
	shell := command(t, []string{"IDENTITY_DATA_DIR=" + dir, "GREETER_PORT=" + port, "PATH=" + binDir + ":" + os.Getenv("PATH")},
		machine.Program(t, "bash"), "-euo", "pipefail", "-c", script)
	shell.Dir = "../.."
	keyboard, err := shell.StdinPipe()
	NoError(t, err)
	reader := start(t, shell)

	reader.awaitOutput("code_challenge=")
	address := regexp.MustCompile(`/oauth/authorize\S+`).FindString(reader.output())
	dev.URL = strings.Replace(dev.URL, "127.0.0.1", "localhost", 1) // where dev sends a browser, for the sake of passkeys
	_, err = fmt.Fprintln(keyboard, dev.NewBrowser().Open(address).SignIn("+79123456789").At)
	NoError(t, err)
	reader.wantExit(0)

	for line := range strings.Lines(strings.Join(blocks["text"], "")) {
		shown := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(line)), "…", ".*")
		if !regexp.MustCompile(shown).MatchString(reader.output()) {
			t.Errorf("the tutorial shows %q, which was not printed", line)
		}
	}
}
