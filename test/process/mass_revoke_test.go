package process

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/uuid"

	. "pin.internal/identity/test/apitest"
)

func writeFile(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func usersFile(t testing.TB, devices []Device) string {
	var lines strings.Builder
	for _, d := range devices {
		lines.WriteString(d.UserID + "\n")
	}
	return writeFile(t, "users.txt", lines.String())
}

func TestMassRevocationAsksFirstAndReportsEachLine(t *testing.T) {
	t.Parallel()
	r, dir, nobody := newCluster(t).serve(), t.TempDir(), uuid.NewString()
	first, second := r.NewUser(), r.NewUser()
	file := writeFile(t, "users.csv", "Leak of 3 March\n\nName;User ID\nAnna;"+first.UserID+"\nBoris;=cmd()\nVera;"+nobody+
		"\nGleb;"+strings.ToUpper(second.UserID)+"\nAnna;"+first.UserID+"\n")
	revoke := func(typed string, flags ...string) *process {
		cmd := command(t, r.env, "identity",
			append([]string{"sessions", "revoke", "--users-file", file, "--reason", "leak", "--results-dir", dir}, flags...)...)
		cmd.Stdin = strings.NewReader(typed)
		return start(t, cmd).wantExit(1)
	}

	revoke("", "--dry-run", "--yes").wantOutput(`Read 3 users from column 2 ("User ID"). Duplicates: 1. Bad rows: 1.`, "dry run",
		nobody+": no such user")
	revoke("").wantOutput("not confirmed")
	revoke("no\n").wantOutput("not confirmed")
	first, second = r.Refresh(first), r.Refresh(second)

	revoke("y\n", "--parallel", "1").
		wantOutput(`line 5: "=cmd()" is not a user id`, "line 6: "+nobody+": no such user", "Revoked 2 sessions of 2 users.")
	r.WantSignedOut(first, second)
	written, err := filepath.Glob(filepath.Join(dir, "revocation-*.csv"))
	NoError(t, err)
	results, err := os.ReadFile(written[0])
	NoError(t, err)
	Equal(t, "results", strings.Split(string(results), "\n"), []string{
		"line,userId,result,revokedSessions,detail", `5,,bad-row,0,"""'=cmd()"" is not a user id or a phone number"`,
		"4," + first.UserID + ",revoked,1,", "6," + nobody + ",unknown-user,0,no such user", "7," + second.UserID + ",revoked,1,", "",
	})
}

func TestAKilledMassRevocationResumesWithoutDoingAnythingTwice(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	r, dir := c.serve(), t.TempDir()
	devices := AtOnce(30, func(int) Device { return r.NewUser() })
	args := []string{"sessions", "revoke", "--users-file", usersFile(t, devices), "--reason", "leak", "--results-dir", dir, "--yes",
		"--parallel", "1"}

	// The tenth revocation lands, and the command dies before it hears so.
	target, err := url.Parse(r.URL)
	NoError(t, err)
	var answers atomic.Int64
	proxy, victim := httputil.NewSingleHostReverseProxy(target), make(chan *process, 1)
	proxy.ModifyResponse = func(response *http.Response) error {
		if strings.HasSuffix(response.Request.URL.Path, "/revoke") && answers.Add(1) == 10 {
			(<-victim).stop(syscall.SIGKILL)
		}
		return nil
	}
	front := httptest.NewServer(proxy)
	defer front.Close()
	killed := r.run(append(args, "--url", front.URL)...)
	victim <- killed
	run := regexp.MustCompile(`--resume (\S+)`).FindStringSubmatch(killed.wantExit(-1).output())[1]

	back := r.SignIn(devices[9].Phone)
	r.run(append(args, "--resume", run)...).wantExit(0).wantOutput("Revoked 30 sessions of 30 users.")
	r.WantSignedOut(devices...)
	back = r.Refresh(back)
	Equal(t, "audited changes", c.count(`select count(*) from events where type = 'AdminActedEvent'`), 30)

	r.run(args...).wantExit(0).wantOutput("Revoked 1 session of 30 users.")
	r.WantSignedOut(back)
}

func TestAListOfSessionsRevokesOnlyTheirDevices(t *testing.T) {
	t.Parallel()
	r := newCluster(t).serve()
	named := r.NewUser()
	other := r.SignIn(named.Phone)
	args := []string{"sessions", "revoke", "--reason", "leak", "--yes", "--users-file",
		writeFile(t, "sessions.csv", "userId,sessionId\n"+named.UserID+","+named.SessionID+"\n")}
	named = r.Refresh(named)
	r.run(args...).wantExit(0).wantOutput("Revoked 1 session of 1 user.")
	r.WantSignedOut(named)
	other = r.Refresh(other)
	r.run(append(args, "--all-sessions")...).wantExit(0)
	r.WantSignedOut(other)
}

func TestTheUsersCommandsTakePhonesAndSpareWhoeverIsHeld(t *testing.T) {
	t.Parallel()
	r := newCluster(t).serve()
	held, other := r.NewUser(), r.NewUser()
	both := writeFile(t, "phones.csv", "Имя;Телефон\nАнна;8"+held.Phone[2:]+"\nБорис;"+other.Phone+"\n")
	users := func(action, file string, flags ...string) *process {
		return r.run(append([]string{"users", action, "--users-file", file, "--reason", "case 7", "--yes"}, flags...)...)
	}
	users("block", both).wantExit(0).wantOutput("2 users blocked, 2 sessions revoked.")
	users("unblock", both).wantExit(0)
	users("hold", both).wantExit(1).wantOutput("FORBIDDEN")
	users("hold", usersFile(t, []Device{held}), "--client-id", "counsel", "--client-secret",
		r.addClient("counsel", "ledger:hold")).wantExit(0)
	users("erase", both, "--dry-run").wantExit(1).wantOutput("under a legal hold", "It would be for 1 user.")
	users("erase", both).wantExit(1).wantOutput("line 2: "+held.UserID+": under a legal hold", "1 user erased")
	Equal(t, "the same accounts", []bool{r.SignIn(held.Phone).UserID == held.UserID, r.SignIn(other.Phone).UserID == other.UserID},
		[]bool{true, false})
}
