package process

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

// fetch calls something that is not the service, so that the contract does not apply.
func fetch(t testing.TB, method, url string, headers ...Header) (status int, body string) {
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader("{}"))
	NoError(t, err)
	for _, h := range headers {
		request.Header[h.Name] = []string{h.Value}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	NoError(t, err)
	return response.StatusCode, string(text)
}

func withDPoP(token, proof string, more ...Header) []Header {
	return append(more, Header{Name: "Authorization", Value: "DPoP " + token}, Header{Name: "DPoP", Value: proof})
}

// startNginx runs the example in front of the service and of an upstream that tells what it was sent.
func startNginx(t *testing.T) (_ *replica, front Client) {
	nginx, address := machine.Program(t, "nginx"), freeAddress(t)
	r := newCluster(t).serve("IDENTITY_ISSUER=http://" + address)
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header["X-User-Id"], r.Header["X-Session-Id"], r.Header["X_user_id"],
			r.Header["X-Client-Id"], r.Header["X-Scope"], r.Header["X-Probation"])
	}))
	t.Cleanup(upstream.Close)

	example, err := os.ReadFile("../../examples/nginx.conf")
	NoError(t, err)
	dir := t.TempDir()
	var ownFolders strings.Builder // the built-in ones need root
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		fmt.Fprintf(&ownFolders, "%s_temp_path %s;", kind, filepath.Join(dir, kind))
	}
	NoError(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(strings.NewReplacer(
		"127.0.0.1:8080", r.URL[len("http://"):], "127.0.0.1:9000", upstream.Listener.Addr().String(), "127.0.0.1:8000", address,
		"http {", "http {"+ownFolders.String(),
	).Replace(string(example))), 0o600))
	start(t, exec.Command(nginx, "-p", dir, "-c", "nginx.conf", "-e", "stderr"))
	Eventually(t, "nginx listens", func() bool { return listens(address) })

	front = r.Client
	front.URL = "http://" + address
	return r, front
}

func TestTheNginxExampleGuardsAnUpstream(t *testing.T) {
	t.Parallel()
	r, front := startNginx(t)
	d, forged := front.NewUser(), []Header{}
	for _, name := range []string{"X-User-Id", "X_User_Id", "X-Client-Id", "X-Scope", "X-Probation"} {
		forged = append(forged, Header{Name: name, Value: "forged"})
	}
	status, body := fetch(t, "POST", front.URL+"/orders", append(forged, Bearer(d.Access))...)
	Equal(t, "the upstream sees", fmt.Sprint(status, body),
		fmt.Sprintf("200[%s] [%s] [] [pin-investor-app] [] [false]", d.UserID, d.SessionID))
	status, _ = fetch(t, "GET", front.URL+"/orders", forged...)
	Equal(t, "without a token", status, 401)
	for _, path := range []string{"jwks.json", "openid-configuration", "oauth-authorization-server", "ledger-key.pem"} {
		front.Do("GET", "/.well-known/"+path, "").Want(200)
	}
	front.Do("GET", "/api/internal/v1/sessions/revoked?wait=0", "", Bearer(front.MachineToken("pin-admin-system", r.AdminSecret))).Want(200)

	r.Revoke(d.UserID, "").Want(200)
	status, _ = fetch(t, "GET", front.URL+"/orders", Bearer(d.Access))
	Equal(t, "after the revocation", status, 401)
	front.SignOut(d, "").Want(204)
}

func TestTheNginxExampleTakesABoundTokenOnlyWithADPoPProofOfThatRequest(t *testing.T) {
	t.Parallel()
	_, front := startNginx(t)
	key, orders := NewKey(), front.URL+"/orders"
	token := front.Holding(key).NewUser().Access
	signed := func(method, url string, more ...Header) []Header {
		return withDPoP(token, key.Proof(method, url, token), more...)
	}
	forwarded := func(name, value string) Header { return Header{Name: "X-Forwarded-" + name, Value: value} }
	send := func(method, url string, headers []Header) (status int, _ http.Header) {
		request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
		NoError(t, err)
		for _, h := range headers {
			request.Header.Set(h.Name, h.Value)
		}
		request.Host = request.Header.Get("Host")
		response, err := http.DefaultClient.Do(request)
		NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode, response.Header
	}
	passes := func(method, url string, headers []Header) {
		t.Helper()
		status, _ := send(method, url, headers)
		Equal(t, method+" "+url, status, 200)
	}
	isRefused := func(what string, headers []Header, code string) (nonce string) {
		t.Helper()
		status, answer := send("GET", orders, headers)
		challenge, _, _ := strings.Cut(answer.Get("WWW-Authenticate"), ",")
		Equal(t, what, fmt.Sprint(status, " ", challenge), fmt.Sprintf("401 DPoP error=%q", code))
		return answer.Get("DPoP-Nonce")
	}

	used := signed("GET", orders)
	passes("GET", orders, used)
	passes("POST", orders+"/a%20b?side=buy", signed("POST", orders+"/a%20b"))
	isRefused("as a bearer token", []Header{Bearer(token)}, "invalid_token")
	isRefused("with another key", withDPoP(token, NewKey().Proof("GET", orders, token)), "invalid_token")
	for what, headers := range map[string][]Header{
		"replayed":                  used,
		"for another method":        signed("POST", orders, forwarded("Method", "POST")),
		"for another path":          signed("GET", front.URL+"/news", forwarded("Uri", "/news")),
		"for another site":          signed("GET", "http://other.test/orders", forwarded("Host", "other.test")),
		"for another site, by Host": signed("GET", "http://other.test/orders", Header{Name: "Host", Value: "other.test"}),
	} {
		isRefused(what, headers, "invalid_dpop_proof")
	}

	slow := Claim("iat", time.Now().Add(-time.Hour).Unix())
	nonce := isRefused("from a slow clock", withDPoP(token, key.Proof("GET", orders, token, slow)), "use_dpop_nonce")
	passes("GET", orders, withDPoP(token, key.Proof("GET", orders, token, slow, Claim("nonce", nonce))))
}

func TestTheGatewayExampleGreetsUntilTheRevocation(t *testing.T) {
	t.Parallel()
	r, address := newCluster(t).serve(), freeAddress(t)
	start(t, command(t, r.env, "gateway", "-listen", address))
	d := r.NewUser()
	Eventually(t, "it greets", func() bool {
		_, body := fetch(t, "GET", "http://"+address, Bearer(d.Access))
		return body == "Hello, "+d.UserID+"\n"
	})
	r.SignOut(d, "").Want(204)
	Eventually(t, "it refuses", func() bool {
		status, _ := fetch(t, "GET", "http://"+address, Bearer(d.Access))
		return status == 401
	})
}

func TestTheConsumerExampleDropsDuplicatesAndReportsNewDevices(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	r, phone := c.serve(), NewPhone()
	userID := r.SignIn(phone).UserID
	c.awaitReaders()

	original := c.broker.Read(t, relay.SignInsTopic)[0]
	producer, err := kgo.NewClient(kgo.SeedBrokers(c.broker.Kafka.Brokers...))
	NoError(t, err)
	defer producer.Close()
	NoError(t, producer.ProduceSync(t.Context(),
		&kgo.Record{Topic: relay.SignInsTopic, Key: []byte(userID), Value: original.Value}).FirstErr())
	for _, device := range []string{"phone", "phone", "tablet"} {
		r.SignIn(phone, Header{Name: "X-Device-Id", Value: device})
	}

	consumer := start(t, command(t, r.env, "consumer"))
	consumer.awaitOutput("tablet")
	report := "user " + userID + " signed in on a new device: unknown "
	Equal(t, "reports", consumer.stdout.String(), report+"\"\"\n"+report+"\"phone\"\n"+report+"\"tablet\"\n")
}
