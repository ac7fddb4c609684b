package acceptance

import (
	"crypto/x509"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"pin.internal/identity/gateway"
	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events/subscription"
	. "pin.internal/identity/test/apitest"
)

func (w *world) startGateway(on *replica, changes ...func(*gateway.Config)) *gateway.Gateway {
	name := "gateway-" + uuid.NewString()
	config := gateway.Config{
		URL: on.URL, Issuer: issuer, ClientID: name, ClientSecret: w.addClient(name, clients.SessionsRead), Now: w.now, Log: w.config.Log,
	}
	for _, change := range changes {
		change(&config)
	}
	g, err := gateway.Start(w.t.Context(), config)
	NoError(w.t, err)
	Eventually(w.t, "the gateway is ready", func() bool { return isClosed(g.Ready()) })
	return g
}

func through(g *gateway.Gateway, token string) int {
	request, answer := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+token)
	g.Middleware(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(answer, request)
	return answer.Code
}

func (w *world) forwardAuth(token string) *Response {
	return w.Do("POST", "/api/internal/v1/forward-auth", "", Bearer(token))
}

func (w *world) introspect(token string) bool {
	return As[struct{ Active bool }](w.Do("POST", "/oauth/introspect", "token="+url.QueryEscape(token),
		FormType, Basic(clients.AdminSystem, w.AdminSecret)).Want(200)).Active
}

func TestRevokeSessions_AC7_TheGatewayRefusesALiveTokenOfARevokedSession(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		g, d, bystander := w.startGateway(w.addReplica()), w.NewUser(), w.NewUser()
		Equal(t, "before", through(g, d.Access), 200)
		w.Revoke(d.UserID, "").Want(200)
		Eventually(t, "the gateway refuses", func() bool { return through(g, d.Access) == 401 })
		Equal(t, "a bystander", through(g, bystander.Access), 200)
		Equal(t, "a gateway that starts later", through(w.startGateway(w.replica), d.Access), 401)
	})
}

func TestEveryReasonReachesEveryCheckForOldTokensToo(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		g := w.startGateway(w.replica)
		for reason, end := range map[string]func(old, current Device){
			"UserLogout":     func(_, d Device) { w.SignOut(d, "") },
			"UserRevokedAll": func(_, d Device) { w.SignOut(d, `{"allDevices": true}`) },
			"AdminBlock":     func(_, d Device) { w.block(d.UserID) },
			"SecurityReset":  func(_, d Device) { w.act(d.UserID, "security/reset") },
			"UserDeleted":    func(_, d Device) { w.erase(d.UserID) },
			"TokenReuse": func(old, _ Device) {
				for d, n := old, 0; n < 7; n++ {
					d = w.Refresh(d)
				}
				w.WantSignedOut(old)
			},
			"CredentialsChanged": func(_, d Device) {
				other := w.SignIn(d.Phone)
				w.endProbation(other).Want(200)
				w.Set(other, "pin-code", Object("pinCode", pin))
				w.Set(other, "pin-code", Object("pinCode", pin))
			},
			"SessionLimit": func(_, d Device) {
				for range 100 {
					w.SignIn(d.Phone)
				}
			},
		} {
			old := w.NewUser()
			current := w.Refresh(old)
			live := w.forwardAuth(old.Access).Want(200).Header
			Equal(t, "forwarded", []string{live.Get("X-User-Id"), live.Get("X-Session-Id")}, []string{old.UserID, old.SessionID})
			Equal(t, "active", w.introspect(old.Access), true)

			end(old, current)
			Equal(t, "reason", w.revocations(old.UserID)[0].Reason, reason)
			for _, d := range []Device{old, current} {
				w.forwardAuth(d.Access).WantProblem(401, "UNAUTHORIZED")
				Equal(t, "active after "+reason, w.introspect(d.Access), false)
				Eventually(t, "the gateway refuses after "+reason, func() bool {
					_, err := g.Verify(t.Context(), d.Access)
					return errors.Is(err, gateway.ErrRevoked)
				})
			}
		}
	})
}

func TestForwardAuthAndIntrospectionNeedNoProjector(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.stopReader(subscription.Projector)
		other, d := w.addReplica(), w.NewUser()
		w.Do("DELETE", "/api/internal/v1/forward-auth/orders/7", "", Bearer(d.Access)).Want(200)
		other.SignOut(d, "").Want(204)
		w.forwardAuth(d.Access).Want(401)
		Equal(t, "active", w.introspect(d.Access), false)

		w.Do("POST", "/oauth/introspect", "token=x", FormType).Want(401)
		w.Do("POST", "/oauth/introspect", "token=x", FormType, Bearer(w.tokenWith(clients.LedgerRead))).Want(403)
		w.Do("POST", "/oauth/introspect", "", FormType, Bearer(w.tokenWith(clients.SessionsRead))).Want(400)
	})
}

func TestForgedAndMisusedTokensAreRefusedEverywhere(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	g, d, key := w.startGateway(w.replica), w.NewUser(), w.stores.Keys.Signer()
	publicKey, err := x509.MarshalPKIXPublicKey(&key.Private.PublicKey)
	NoError(t, err)
	unsigned := func(method jwt.SigningMethod) *jwt.Token {
		token := jwt.NewWithClaims(method, Claims(d.Access))
		token.Header["typ"], token.Header["kid"] = "at+jwt", key.ID
		return token
	}
	none, noneErr := unsigned(jwt.SigningMethodNone).SignedString(jwt.UnsafeAllowNoneSignatureType)
	hs256, hsErr := unsigned(jwt.SigningMethodHS256).SignedString(publicKey)
	NoError(t, errors.Join(noneErr, hsErr))
	changed := func(change func(*accesstoken.Claims, *jwt.Token)) string { return w.resign(d.Access, change) }
	parts, othersParts := strings.Split(d.Access, "."), strings.Split(w.NewUser().Access, ".")

	Equal(t, "the control", through(g, changed(func(*accesstoken.Claims, *jwt.Token) {})), 200)
	for name, token := range map[string]string{
		"alg none":         none,
		"HS256":            hs256,
		"another's claims": parts[0] + "." + othersParts[1] + "." + parts[2],
		"wrong iss":        changed(func(c *accesstoken.Claims, _ *jwt.Token) { c.Issuer = "https://evil.test" }),
		"wrong aud":        changed(func(c *accesstoken.Claims, _ *jwt.Token) { c.Audience = jwt.ClaimStrings{"other"} }),
		"wrong typ":        changed(func(_ *accesstoken.Claims, t *jwt.Token) { t.Header["typ"] = "JWT" }),
		"unknown kid":      changed(func(_ *accesstoken.Claims, t *jwt.Token) { t.Header["kid"] = "other" }),
		"expired":          changed(func(c *accesstoken.Claims, _ *jwt.Token) { c.ExpiresAt = jwt.NewNumericDate(w.now()) }),
		"no exp":           changed(func(c *accesstoken.Claims, _ *jwt.Token) { c.ExpiresAt = nil }),
		"not yet valid": changed(func(c *accesstoken.Claims, _ *jwt.Token) {
			c.NotBefore = jwt.NewNumericDate(w.now().Add(time.Minute))
		}),
		"a machine's token": w.tokenWith(clients.SessionsRead),
		"a refresh token":   d.Refresh,
	} {
		Equal(t, name, []int{through(g, token), w.forwardAuth(token).Status, w.Do("GET", MePath, "", Bearer(token)).Status},
			[]int{401, 401, 401})
		Equal(t, name+" is active", w.introspect(token), false)
	}
	promoted := changed(func(c *accesstoken.Claims, _ *jwt.Token) { c.Scope, c.ClientID = "admin", clients.AdminSystem })
	w.Revoke(d.UserID, "", Bearer(promoted)).Want(403)
}
