package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/keys/keyring"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
	"pin.internal/identity/test/pgtest"
)

// oneMaven keeps two builds from downloading the same files into Maven's cache at once.
var oneMaven sync.Mutex

func buildWithMaven(t *testing.T, dir string) {
	machine.Program(t, "mvn")
	oneMaven.Lock()
	defer oneMaven.Unlock()
	NoError(t, runIn(dir, nil, "mvn", "--batch-mode", "--quiet", "package"))
}

// recipes prepare the programs of examples/verifiers, in a copy of that folder.
var recipes = map[string]func(t *testing.T, dir string) *exec.Cmd{
	"jose": func(t *testing.T, dir string) *exec.Cmd {
		modules := filepath.Join(dir, "node_modules")
		NoError(t, errors.Join(os.RemoveAll(modules), os.Symlink(filepath.Join(sdkFolder(t), "node_modules"), modules)))
		return exec.Command("node", "verify.mjs")
	},
	"PyJWT": func(t *testing.T, _ string) *exec.Cmd {
		return exec.Command(machine.Python(t, "jwt.jwks_client, cryptography"), "verify.py")
	},
	"Spring": func(t *testing.T, dir string) *exec.Cmd {
		buildWithMaven(t, filepath.Join(dir, "spring"))
		return exec.Command("java", "-XX:TieredStopAtLevel=1", "-jar", "spring/target/greeter-1.jar")
	},
}

func TestEachVerifierRecipeTakesANewTokenAndNoOtherKind(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	data := t.TempDir()
	dev := startDev(t, data, devCommand(t, data))
	master, err := keyring.ParseMasterKey(secret.Text(dev.setting("MASTER_KEY")))
	NoError(t, err)
	keys, err := keyring.Open(t.Context(), pgtest.Connect(t, dev.setting("DATABASE_URL")), master, time.Now)
	NoError(t, err)
	d, other, machineToken := dev.NewUser(), dev.NewUser(), dev.MachineToken(clients.AdminSystem, dev.AdminSecret)
	key := NewKey()
	bound := dev.Holding(key).NewUser()
	resigned := func(typ string, change func(*accesstoken.Claims)) string {
		claims, signer := Claims(d.Access), keys.Signer()
		change(&claims)
		token := jwt.NewWithClaims(jwt.SigningMethodES256, claims)
		token.Header["typ"], token.Header["kid"] = typ, signer.ID
		signed, _ := token.SignedString(signer.Private) // the first of them must be accepted, which shows that this works
		return signed
	}
	in := func(wait time.Duration) *jwt.NumericDate { return jwt.NewNumericDate(time.Now().Add(wait)) }

	for name, prepare := range recipes {
		t.Run(name, func(t *testing.T) {
			dir, address := t.TempDir(), freeAddress(t)
			NoError(t, os.CopyFS(dir, os.DirFS("../../examples/verifiers")))
			cmd := prepare(t, dir)
			cmd.Dir = dir
			cmd.Env = append(os.Environ(), "IDENTITY_ISSUER="+dev.URL, "PORT="+strings.TrimPrefix(address, "127.0.0.1:"))
			verifier := start(t, cmd)
			Eventually(t, "it listens", func() bool { return listens(address) || verifier.hasExited() })
			greeting := func(token string) string { return fmt.Sprint(fetch(t, "GET", "http://"+address, Bearer(token))) }

			Equal(t, "a real token", greeting(d.Access), "200Hello, "+d.UserID)
			ahead := resigned("at+jwt", func(c *accesstoken.Claims) { c.IssuedAt, c.NotBefore = in(4*time.Second), in(4*time.Second) })
			Equal(t, "from a replica whose clock is ahead", greeting(ahead), "200Hello, "+d.UserID)
			expired := resigned("at+jwt", func(c *accesstoken.Claims) { c.IssuedAt, c.ExpiresAt = in(-time.Hour), in(-6*time.Second) })
			for kind, token := range map[string]string{
				"not yet valid":       resigned("at+jwt", func(c *accesstoken.Claims) { c.NotBefore = in(50 * time.Second) }),
				"expired":             expired,
				"another issuer's":    resigned("at+jwt", func(c *accesstoken.Claims) { c.Issuer = "https://other.test" }),
				"another type":        resigned("JWT", func(*accesstoken.Claims) {}),
				"another's signature": d.Access[:strings.LastIndex(d.Access, ".")] + other.Access[strings.LastIndex(other.Access, "."):],
				"a machine's":         machineToken,
				"a refresh token":     d.Refresh,
				"bound to a key":      bound.Access,
			} {
				Equal(t, kind, greeting(token), "401")
			}

			url := "http://" + address + "/"
			signedBy := func(k *Signer) string {
				return fmt.Sprint(fetch(t, "GET", url, withDPoP(bound.Access, k.Proof("GET", url, bound.Access))...))
			}
			Equal(t, "a bound token with another key", signedBy(NewKey()), "401")
			checksDPoP := name == "Spring"
			Equal(t, "with its own key", signedBy(key), map[bool]string{true: "200Hello, " + bound.UserID, false: "401"}[checksDPoP])
		})
	}
}
