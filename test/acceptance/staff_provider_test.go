package acceptance

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
)

// quirk is how a stand-in for the company's provider answers. Its claims are members of a JSON object.
type quirk struct {
	idToken, userinfo, issuerEnd string
	ahead                        time.Duration
}

func startProvider(t *testing.T, current *atomic.Pointer[quirk]) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	NoError(t, err)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: key}, nil)
	NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		q, issuer := current.Load(), "http://"+r.Host
		w.Header().Set("Content-Type", "application/json")
		switch now := time.Now().Add(q.ahead).Unix(); r.URL.Path {
		case "/keys":
			_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public(), Use: "sig"}}})
		case "/token":
			signed, _ := signer.Sign(fmt.Appendf(nil, `{"iss": %q, "aud": "console", "sub": "7", "nonce": "n", "iat": %d, "exp": %d, %s}`,
				issuer, now, now+30, cmp.Or(q.idToken, `"ver": 1`)))
			token, _ := signed.CompactSerialize()
			fmt.Fprint(w, Object("access_token", "the-providers-secret", "token_type", "Bearer", "id_token", token))
		case "/userinfo":
			fmt.Fprintf(w, "{%s}", cmp.Or(q.userinfo, `"sub": "7"`))
		default:
			fmt.Fprintf(w, `{"issuer": "%s%s", "token_endpoint": "%[1]s/token", "jwks_uri": "%[1]s/keys",
				"userinfo_endpoint": "%[1]s/userinfo", "id_token_signing_alg_values_supported": ["ES256"]}`, issuer, q.issuerEnd)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestStaffSignInWhateverShapeTheirProviderGivesAndARefusalSaysWhy(t *testing.T) {
	t.Parallel()
	var current atomic.Pointer[quirk]
	issuer := startProvider(t, &current)
	roles, err := staff.ParseGroupRoles("desk=support")
	NoError(t, err)
	w := newWorld(t, func(w *world) {
		w.config.Staff = &staff.Provider{Issuer: issuer, ClientID: "console", GroupsClaim: "example.com/access.groups", Roles: roles}
	})
	const flat = `"example.com/access.groups": `
	enter := func(q quirk) *Response {
		current.Store(&q)
		return w.Do("POST", "/console/api/enter", `{"code": "c", "attempt": {"nonce": "n"}}`, Header{Name: "Accept-Language", Value: "en"})
	}
	for name, q := range map[string]quirk{
		"7": {idToken: flat + `"/desk", "Sub": "8", "EXP": "never"`, userinfo: `"email": "8@b.test"`, ahead: 10 * time.Second},
		"anna": {userinfo: `"sub": "7", "preferred_username": "anna", "name": "Анна Иванова", "address": [], ` +
			flat + `["sales", "desk"]`},
		"a@b.test": {idToken: `"email": ["a@b.test", "c@d.test"], "locale": "null", "address": [], "amr": 1, "acr": 0,
			"example.com/access": {"groups": {"desk": {"1": "company.test"}}}`},
	} {
		token := As[struct{ Token string }](enter(q).Want(200)).Token
		session := As[staff.Session](Staff{Client: w.Client, Token: token}.Call("GET", "/staff/me", "").Want(200))
		Equal(t, "who is in", fmt.Sprint(session.Person.Name, session.Roles), name+"[support]")
	}
	found := As[wire.Page[events.Person]](w.Admin("POST", "/staff/search", Object("name", "ИВАНОВА")).Want(200)).Items
	Equal(t, "found by her full name", found[0].Name, "anna")

	for _, refused := range []struct {
		quirk
		says, logs string
	}{
		{quirk{idToken: flat + `{"sales": true, "desk": 0}`}, `named "sales"`, `"groups":["sales"]`},
		{quirk{idToken: flat + `"sales"`, userinfo: "?"}, "userinfo could not be read", "userinfo could not be read"},
		{quirk{idToken: `"teams": ["desk"]`}, "teams", `"teams"`},
		{quirk{idToken: `"_claim_names": {` + flat + `"src1"}`}, "too many groups", "too many groups"},
		{quirk{userinfo: `"sub": "8", ` + flat + `"desk"`}, "someone else", "someone else"},
		{quirk{idToken: flat + `"desk"`, ahead: time.Hour}, "future", "future"},
		{quirk{idToken: flat + `"desk"`, ahead: -time.Hour}, "expired", "expired"},
		{quirk{issuerEnd: "/"}, fmt.Sprintf("%q, but the provider calls itself %q", issuer, issuer+"/"), issuer + "/"},
	} {
		detail := As[Problem](enter(refused.quirk)).Detail
		Equal(t, detail+" says and logs "+refused.says,
			[]bool{strings.Contains(detail, refused.says), strings.Contains(w.logs.String(), refused.logs)}, []bool{true, true})
	}
	Equal(t, "the log has the provider's token", strings.Contains(w.logs.String(), "the-providers-secret"), false)
}
