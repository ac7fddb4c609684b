package acceptance

import (
	"errors"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	josejwt "github.com/go-jose/go-jose/v4/jwt"
	"golang.org/x/oauth2/clientcredentials"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/keys/keyring"
	. "pin.internal/identity/test/apitest"
)

func (r *replica) jwks() jose.JSONWebKeySet {
	return As[jose.JSONWebKeySet](r.Do("GET", "/.well-known/jwks.json", "").Want(200))
}

// verifyWithJose checks a token with a library other than the one that signed it.
func (w *world) verifyWithJose(token string, keys jose.JSONWebKeySet, audience string) (kid string, err error) {
	parsed, err := josejwt.ParseSigned(token, []jose.SignatureAlgorithm{jose.ES256})
	NoError(w.t, err)
	var claims josejwt.Claims
	if err = parsed.Claims(keys, &claims); err == nil {
		err = claims.Validate(josejwt.Expected{Issuer: issuer, AnyAudience: []string{audience}, Time: w.now()})
	}
	return parsed.Headers[0].KeyID, err
}

func TestOutsideLibrariesGetAndVerifyOurTokens(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	metadata := As[struct {
		Issuer string
		Token  string `json:"token_endpoint"`
	}](w.Do("GET", "/.well-known/oauth-authorization-server", "").Want(200))
	Equal(t, "metadata", []string{metadata.Issuer, metadata.Token}, []string{issuer, issuer + "/oauth/token"})

	config := clientcredentials.Config{ClientID: clients.AdminSystem, ClientSecret: w.AdminSecret, TokenURL: w.URL + "/oauth/token"}
	machine, err := config.Token(t.Context())
	NoError(t, err)
	d := w.NewUser()
	w.Revoke(d.UserID, "", Bearer(machine.AccessToken)).Want(200)

	_, userErr := w.verifyWithJose(d.Access, w.jwks(), "pin")
	_, machineErr := w.verifyWithJose(machine.AccessToken, w.jwks(), "pin")
	if userErr != nil || !errors.Is(machineErr, josejwt.ErrInvalidAudience) {
		t.Errorf("a user's token: %v; a machine's: %v", userErr, machineErr)
	}
}

func TestARotationPublishesWaitsSignsAndRetiresWithNoFailedRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	other, d := w.addReplica(), w.NewUser()
	oldKid := w.jwks().Keys[0].KeyID
	NoError(t, w.stores.Keys.Rotate(t.Context(), 5*time.Minute))
	cached := other.jwks() // by a verifier that will never ask again

	var signers []bool
	for range 21 {
		previous := d
		d = other.Refresh(d)
		kid, err := w.verifyWithJose(d.Access, cached, "pin")
		NoError(t, err)
		signers = append(signers, kid == oldKid)
		w.Me(previous)
		Equal(t, "published keys", len(w.jwks().Keys), 2)
		w.advance(time.Minute)
	}
	Equal(t, "the old key signs at minutes 4 and 5", signers[4:6], []bool{true, false})
	Equal(t, "published keys at minute 21", len(other.jwks().Keys), 1)
	w.Me(d)
}

func TestAnEmergencyRotationDropsTokensButNotSessions(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	other, d := w.addReplica(), w.NewUser()
	g := w.startGateway(other)
	NoError(t, w.stores.Keys.RotateNow(t.Context()))

	next := w.Refresh(d)
	other.Me(next)
	other.Do("GET", MePath, "", Bearer(d.Access)).Want(401)
	Eventually(t, "the gateway takes the new key only", func() bool {
		return through(g, next.Access) == 200 && through(g, d.Access) == 401
	})
	w.SignOut(next, "").Want(204)
	Eventually(t, "the gateway, whose own token died too, hears of it", func() bool { return through(g, next.Access) == 401 })
}

func TestANewMasterKeyKeepsAllDataAndRunningReplicas(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, newKey := w.userWithSecrets(), keyring.NewMasterKey()
	master, err := keyring.ParseMasterKey(newKey)
	NoError(t, err)
	NoError(t, w.stores.Keys.Rewrap(t.Context(), master))

	status, _ := w.ops("/readyz")
	Equal(t, "a running replica is ready", status, 200)
	if _, err := w.openStores(); !errors.Is(err, keyring.ErrWrongMasterKey) {
		t.Errorf("the old key: %v", err)
	}
	w.masterKey = newKey
	w.restart()
	Equal(t, "phone", w.Me(d).PhoneNumber, d.Phone)
	w.Refresh(d)
	w.TryPin(d.Phone, pin).Want(200)
}

func TestAReplicaWithTheOldMasterKeyStillDropsALeakedSigningKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	w.masterKey = keyring.NewMasterKey()
	master, err := keyring.ParseMasterKey(w.masterKey)
	NoError(t, errors.Join(err, w.stores.Keys.Rewrap(t.Context(), master)))
	operator, err := w.openStores()
	NoError(t, err)
	NoError(t, operator.Keys.RotateNow(t.Context()))

	status, _ := w.ops("/readyz")
	Equal(t, "/readyz and published keys", []int{status, len(w.jwks().Keys)}, []int{503, 0})
	w.forwardAuth(d.Access).Want(401)
	w.TryRefresh(d).WantProblem(503, "UNAVAILABLE")
	w.restart()
	w.Refresh(d)
}
