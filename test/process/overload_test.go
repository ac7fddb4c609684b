package process

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

func TestABurstOfPasswordsIsShedWhileRefreshAndRevokeAnswer(t *testing.T) {
	machine.OnlyIfLong(t)
	const password = "correct horse battery"
	r := newCluster(t).serve("GOMAXPROCS=2")
	target, d := r.NewUser(), r.NewUser()
	r.Set(target, "password", Object("password", password)).Want(204)

	burst := make(chan []*Response, 1)
	go func() { burst <- AtOnce(500, func(int) *Response { return r.TryPassword(target.Phone, password) }) }()
	rounds := 0
	for ; len(burst) == 0; rounds++ {
		r.Revoke(r.Refresh(d).UserID, "").Want(200)
		d = r.SignIn(d.Phone)
	}
	tally := Tally(<-burst)
	if tally["200"] == 0 || tally["UNAVAILABLE"] == 0 || len(tally) != 2 || rounds < 2 {
		t.Errorf("answers %v, with %d rounds of refresh and revoke meanwhile", tally, rounds)
	}

	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.cmd.Process.Pid))
	if err != nil {
		t.Skip("PEAK MEMORY NOT CHECKED: it needs Linux's /proc")
	}
	peakKiB, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status)[1]))
	t.Log(tally, "at a peak of", peakKiB>>10, "MiB")
	// The peak depends on when garbage is collected, and each hash is 19 MiB. Without a queue it would be gigabytes.
	if err != nil || peakKiB >= 320<<10 {
		t.Error("want under 320 MiB", err)
	}
}

func TestSlowClientsAreCutOff(t *testing.T) {
	t.Parallel()
	r, head := newCluster(t).serve(), "POST "+RefreshPath+" HTTP/1.1\r\nHost: identity\r\n"
	unfinished := []string{"", head, head + "Content-Length: 100\r\n\r\n{"}
	for i, err := range AtOnce(len(unfinished), func(i int) error {
		conn, err := net.Dial("tcp", r.URL[len("http://"):])
		if err != nil {
			return err
		}
		defer conn.Close()
		fmt.Fprint(conn, unfinished[i])
		_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
		_, err = io.ReadAll(conn)
		return err
	}) {
		if err != nil {
			t.Errorf("after %q: %v", unfinished[i], err)
		}
	}
}

func TestSchemathesisFindsNoServerError(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	schemathesis, r := machine.Program(t, "schemathesis"), newCluster(t).serve()
	const endsItsSession = "^(POST /api/v1/auth/sign-out|DELETE /api/investors/me)$"
	link := As[wire.Link](r.Admin("POST", "/staff/links", "").Want(200))
	staff := r.Enter("ticket", strings.TrimPrefix(link.Path, "/console/enter#"))
	for _, pass := range []struct{ token, only, except string }{
		{r.NewUser().Access, " /api/(investors|v1)/", endsItsSession},
		{r.NewUser().Access, "^POST /api/v1/auth/sign-out$", "^$"},
		{r.NewUser().Access, "^DELETE /api/investors/me$", "^$"},
		{r.MachineToken("siem", r.addClient("siem", "signals")), " /ssf/", "^$"},
		{r.MachineToken("pin-admin-system", r.AdminSecret), " /(api/admin|api/internal|oauth|.well-known)/", "^$"},
		// The admin's scope opens none of these.
		{r.MachineToken("counsel", r.addClient("counsel", "ledger:hold")), " /api/admin/.*/hold", "^$"},
		{r.MachineToken("mover", r.addClient("mover", "users:secrets")), " /api/admin/.*/secrets", "^$"},
		{staff.Token, " /api/admin/v1/(requests|staff/me)", "^$"},
	} {
		// Long polls must not wait, and the user must exist for requests to get far.
		// Left to itself, it would end its own session, which it finds in the list.
		other := r.NewUser()
		config := writeFile(t, "schemathesis.toml", fmt.Sprintf(`[parameters]
			"query.wait" = 0
			"path.passkeyId" = "AAAA"
			"path.streamId" = "00000000-0000-4000-8000-000000000001"
			"path.sessionId" = %q
			"path.userId" = %q`, other.SessionID, other.UserID))
		cmd := exec.Command(schemathesis, "--config-file", config, "run", r.URL+"/openapi.yaml", "--include-name-regex", pass.only,
			"--exclude-name-regex", pass.except,
			"--header", "Authorization: Bearer "+pass.token, "--checks",
			"not_a_server_error,status_code_conformance,response_schema_conformance",
			"--phases", "fuzzing", "--max-examples", "8", "--seed", "1", "--generation-database", "none")
		cmd.Dir = t.TempDir()
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	contract, err := Contract()
	NoError(t, err)
	_, metrics := fetch(t, "GET", r.opsURL+"/metrics")
	for path, item := range contract.Paths.Map() {
		for method := range item.Operations() {
			admitted := regexp.MustCompile(`route="` + regexp.QuoteMeta(method+" "+path) + `",status="(2..|40[^13]|4[1-9].)"`)
			reached := regexp.MustCompile(`route="` + regexp.QuoteMeta(method+" "+path) + `",status="403"`) // it needs a recent proof
			if strings.HasPrefix(path, "/api/admin/") && !admitted.MatchString(metrics) ||
				strings.HasPrefix(path, MePath) && !admitted.MatchString(metrics) && !reached.MatchString(metrics) {
				t.Errorf("%s %s let no request in", method, path)
			}
		}
	}
	Equal(t, "the log tells of a panic", regexp.MustCompile(`(?i)panic`).MatchString(r.output()), false)
}
