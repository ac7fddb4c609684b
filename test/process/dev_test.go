package process

import (
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pin.internal/identity/internal/keys/keyring"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

type devStack struct {
	*process
	Client
	env []string
}

func devCommand(t testing.TB, dir string, args ...string) *exec.Cmd {
	return command(t, nil, "identity", append([]string{
		"dev", "--data-dir", dir, "--listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0", "--kafka-listen", "127.0.0.1:0",
	}, args...)...)
}

func startDev(t testing.TB, dir string, cmd *exec.Cmd) *devStack {
	d := &devStack{process: start(t, cmd)}
	d.awaitOutput("PIN Identity is ready.")
	file, err := os.ReadFile(filepath.Join(dir, "env"))
	NoError(t, err)
	d.env = strings.Fields(string(file))
	d.Client = Client{T: t, URL: d.setting("URL"), AdminSecret: d.setting("CLIENT_SECRET"), AdminID: d.setting("ADMIN_USER_ID")}
	return d
}

func (d *devStack) setting(name string) string {
	for _, line := range d.env {
		if value, found := strings.CutPrefix(line, "IDENTITY_"+name+"="); found {
			return value
		}
	}
	d.T.Fatalf("the env file lacks %s", name)
	return ""
}

func listens(address string) bool {
	conn, err := net.Dial("tcp", address)
	return err == nil && conn.Close() == nil
}

func TestTheWalkthroughRunsOnDev(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"curl", "jq", "kcat"} {
		machine.Program(t, tool)
	}
	dir := t.TempDir()
	dev := startDev(t, dir, devCommand(t, dir))
	script := exec.Command("../../examples/walkthrough.sh")
	script.Env = []string{"PATH=" + os.Getenv("PATH"), "IDENTITY_DATA_DIR=" + dir}
	start(t, script).wantExit(0).wantOutput(`"revokedSessionsCount": 1`, `"code": "IDENTITY_REFRESH_INVALID"`, `"signInMethod": "Sms"`)
	dev.wantOutput("Код для входа в PIN: ")
}

func TestDevKeepsItsDataThroughKill9AndLeavesNothingAfterCtrlC(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "a closed folder", "data")
	dev := startDev(t, dir, devCommand(t, dir))
	kept, revoked := dev.NewUser(), dev.NewUser()
	dev.Revoke(revoked.UserID, "").Want(200)
	start(t, devCommand(t, dir)).wantExit(1).wantOutput("another `identity dev` is using")

	dev.stop(syscall.SIGKILL)
	dev = startDev(t, dir, devCommand(t, dir))
	dev.Me(kept)
	dev.Refresh(kept)
	dev.WantSignedOut(revoked)
	Equal(t, "sessions", len(dev.Sessions(kept.UserID, "")), 2)

	Equal(t, "exit code", dev.stop(syscall.SIGINT), 0)
	database, err := url.Parse(dev.setting("DATABASE_URL"))
	NoError(t, err)
	Equal(t, "Postgres and Kafka listen", []bool{listens(database.Host), listens(dev.setting("KAFKA_BROKERS"))}, []bool{false, false})
}

func TestDevRefusesWhatCouldLoseOrExposeData(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	start(t, devCommand(t, dir, "--listen", "0.0.0.0:0")).wantExit(1).wantOutput("not a loopback address")
	startDev(t, dir, devCommand(t, dir)).stop(syscall.SIGINT)

	version := filepath.Join(dir, "postgres", "data", "PG_VERSION")
	NoError(t, os.WriteFile(version, []byte("99\n"), 0o600))
	start(t, devCommand(t, dir)).wantExit(1).wantOutput("needs Postgres 99")
	NoError(t, os.Remove(filepath.Join(dir, "dev.json")))
	start(t, devCommand(t, dir)).wantExit(1).wantOutput("but no dev.json")
	_, err := os.Stat(version)
	NoError(t, err)
}

func TestDevWorksForAnOrdinaryUser(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	home, err := os.MkdirTemp("", "identity-home-")
	NoError(t, err)
	t.Cleanup(func() { NoError(t, os.RemoveAll(home)) })
	cmd := devCommand(t, "data")
	cmd.Dir = home
	if os.Geteuid() == 0 {
		const nobody = 65534
		NoError(t, os.Chown(home, nobody, nobody))
		cmd.Env = append(cmd.Env, "HOME="+home, "XDG_CACHE_HOME=")
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	dev := startDev(t, filepath.Join(home, "data"), cmd)
	Equal(t, "status", dev.Me(dev.NewUser()).Status, "Active")
}

func TestDevKeepsItsDataWhereTheShellsTildeIs(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	cmd := devCommand(t, "~/trial")
	cache, err := os.UserCacheDir() // so that a downloaded Postgres is found again
	NoError(t, err)
	cmd.Env = append(cmd.Env, "HOME="+home, "XDG_CACHE_HOME="+cache)
	startDev(t, filepath.Join(home, "trial"), cmd).wantOutput(home)
}

func TestDevsEnvFileRunsEveryOtherCommand(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	dir := t.TempDir()
	dev := startDev(t, dir, devCommand(t, dir))
	run := func(args ...string) *process { return identity(t, dev.env, args...) }
	d := dev.NewUser()

	second := dev.Client
	second.URL = "http://" + freeAddress(t)
	run("serve", "--listen", second.URL[len("http://"):], "--ops-listen", "127.0.0.1:0").awaitOutput("listening")
	second.Do("GET", "/dev/sms?phoneNumber="+d.Phone, "").Want(404)
	Equal(t, "the cookie is Secure",
		strings.HasSuffix(second.Do("POST", RefreshPath, "", Cookie(d.Refresh)).Header.Get("Set-Cookie"), "; Secure"), true)

	password := secretOf(run("clients", "add", "edge", "--scope", "sessions:read"))
	dev.AskForToken("edge", password).Want(200)
	run("clients", "add", "edge", "--scope", "sessions:read").wantExit(1).wantOutput("exists")
	run("clients", "add", "idle", "--scope", "").wantExit(1).wantOutput("needs a scope")
	run("clients", "list").wantExit(0).wantOutput(`"clientId": "edge"`)
	dev.AskForToken("edge", secretOf(run("clients", "rotate", "edge"))).Want(200)
	run("clients", "remove", "edge").wantExit(0)

	run("migrate").wantExit(0)
	run("projections", "rebuild").wantExit(0).wantOutput("100%", "rebuilt")
	run("keys", "rotate").wantExit(0).wantOutput("published", "signing")
	second.Me(d)
	run("keys", "rotate", "--emergency").wantExit(0)
	second.Do("GET", MePath, "", Bearer(d.Access)).Want(401)
	run("keys", "rotate-master", "--new-master-key", dev.setting("MASTER_KEY")).wantExit(1).wantOutput("is the current one")
	run("keys", "rotate-master", "--new-master-key", keyring.NewMasterKey().Reveal()).wantExit(0)
	run("keys", "list").wantExit(1).wantOutput("IDENTITY_MASTER_KEY is not the key")
}

func TestDevWaitsForTheRestoreThatItsDatabaseNeeds(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	dir := t.TempDir()
	dev := startDev(t, dir, devCommand(t, dir))
	d := dev.NewUser()
	psql(t, dev.setting("DATABASE_URL"), `update recovery set behind = true`)
	dev.stop(syscall.SIGINT)

	waiting := start(t, devCommand(t, dir))
	waiting.awaitOutput("identity restore\n")
	file, err := os.ReadFile(filepath.Join(dir, "env"))
	NoError(t, err)
	start(t, command(t, strings.Fields(string(file)), "identity", "restore", "--yes", "-o", filepath.Join(dir, "left.csv"))).wantExit(0)
	waiting.awaitOutput("PIN Identity is ready.")
	dev.WantSignedOut(d)
}
