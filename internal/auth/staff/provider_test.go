package staff_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/oauth2"

	"pin.internal/identity/internal/auth/staff"
	. "pin.internal/identity/test/apitest"
)

type object = map[string]any

// answers is how a stand-in for the company's provider departs from a valid sign-in of the subject 7.
type answers struct {
	idToken, userinfo object
	signsWithOtherKey bool
	issuerEnd         string
}

func newKey(t *testing.T) *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	NoError(t, err)
	return key
}

func startProvider(t *testing.T, a answers) *staff.Provider {
	published := newKey(t)
	signing := published
	if a.signsWithOtherKey {
		signing = newKey(t)
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: signing}, nil)
	NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		issuer, now := "http://"+r.Host, time.Now()
		var body any
		switch r.URL.Path {
		case "/keys":
			body = jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: published.Public(), Use: "sig"}}}
		case "/token":
			claims := object{"iss": issuer, "aud": "console", "sub": "7", "nonce": "n", "iat": now.Unix(), "exp": now.Add(time.Hour).Unix()}
			maps.Copy(claims, a.idToken)
			payload, _ := json.Marshal(claims)
			signed, _ := signer.Sign(payload)
			token, _ := signed.CompactSerialize()
			body = object{"access_token": "opaque", "token_type": "Bearer", "id_token": token}
		case "/userinfo":
			claims := object{"sub": "7"}
			maps.Copy(claims, a.userinfo)
			body = claims
		default:
			body = object{
				"issuer": issuer + a.issuerEnd, "authorization_endpoint": issuer + "/authorize", "token_endpoint": issuer + "/token",
				"jwks_uri": issuer + "/keys", "userinfo_endpoint": issuer + "/userinfo",
				"id_token_signing_alg_values_supported": []string{"ES256"},
			}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body)
	}))
	t.Cleanup(server.Close)
	return &staff.Provider{
		Issuer: server.URL, ClientID: "console", GroupsClaim: "access.groups",
		Roles: staff.GroupRoles{"desk": {staff.Support}, "leads": {staff.Supervisor}},
	}
}

func finish(t *testing.T, a answers) (staff.Session, error) {
	session, _, err := startProvider(t, a).Finish(t.Context(), staff.Attempt{Nonce: "n"}, "code")
	return session, err
}

func TestEachAttemptSendsItsOwnStateNonceAndChallenge(t *testing.T) {
	t.Parallel()
	provider, secrets := startProvider(t, answers{}), map[string]bool{}
	for range 2 {
		address, attempt, err := provider.Begin(t.Context(), "https://console.test/back")
		NoError(t, err)
		to, err := url.Parse(address)
		NoError(t, err)
		q := to.Query()
		Equal(t, "the parameters", []string{q.Get("state"), q.Get("nonce"), q.Get("code_challenge")},
			[]string{attempt.State, attempt.Nonce, oauth2.S256ChallengeFromVerifier(attempt.Verifier)})
		secrets[attempt.State], secrets[attempt.Nonce], secrets[attempt.Verifier] = true, true, true
	}
	Equal(t, "different secrets", len(secrets), 6)
}

func TestAnIDTokenCountsOnlyIfTheProviderSignedItForThisAttempt(t *testing.T) {
	t.Parallel()
	for says, a := range map[string]answers{
		"signature": {signsWithOtherKey: true},
		"nonce":     {idToken: object{"nonce": "another"}},
		"audience":  {idToken: object{"aud": "wiki"}},
		"issuer":    {idToken: object{"iss": "https://other.test"}},
		"subject":   {idToken: object{"sub": ""}},
		"expired":   {idToken: object{"exp": time.Now().Add(-time.Hour).Unix()}},
		"future":    {idToken: object{"iat": time.Now().Add(time.Hour).Unix()}},
	} {
		session, err := finish(t, a)
		if why, refused := errors.AsType[staff.NotVouched](err); !refused || !strings.Contains(string(why), says) {
			t.Errorf("got the error %v, want a refusal that says %q", err, says)
		}
		Equal(t, "the session", session, staff.Session{})
	}
}

func TestAProviderThatNamesAnotherIssuerIsRefused(t *testing.T) {
	t.Parallel()
	provider := startProvider(t, answers{issuerEnd: "/"})
	_, _, err := provider.Finish(t.Context(), staff.Attempt{Nonce: "n"}, "code")
	WantError(t, err, staff.OtherIssuer{Setting: provider.Issuer, Provider: provider.Issuer + "/"})
}

func TestRolesComeFromTheGroupsOfThePersonWhoSignedIn(t *testing.T) {
	t.Parallel()
	support, both := []staff.Role{staff.Support}, []staff.Role{staff.Supervisor, staff.Support}
	for name, c := range map[string]struct {
		answers
		want []staff.Role
	}{
		"one name":      {answers{idToken: object{"access.groups": "desk"}}, support},
		"a nested list": {answers{idToken: object{"access": object{"groups": []string{"sales", "desk"}}}}, support},
		"a map":         {answers{idToken: object{"access.groups": object{"desk": true, "leads": false}}}, support},
		"another claim": {answers{idToken: object{"teams": "desk"}}, nil},
		"userinfo too":  {answers{idToken: object{"access.groups": "desk"}, userinfo: object{"access.groups": "leads"}}, both},
		"someone else's userinfo": {
			answers{idToken: object{"access.groups": "desk"}, userinfo: object{"sub": "8", "access.groups": "leads"}}, support,
		},
	} {
		session, err := finish(t, c.answers)
		NoError(t, err)
		Equal(t, name, session.Roles, c.want)
		Equal(t, "the powers of "+name, session.Powers, staff.PowersOf(c.want...))
	}
}
