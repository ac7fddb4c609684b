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

func TestTheNginxExampleGuardsAnUpstream(t *testing.T) {
	t.Parallel()
	nginx, r := machine.Program(t, "nginx"), newCluster(t).serve()
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header["X-User-Id"], r.Header["X-Session-Id"], r.Header["X_user_id"],
			r.Header["X-Client-Id"], r.Header["X-Scope"], r.Header["X-Probation"])
	}))
	defer upstream.Close()

	example, err := os.ReadFile("../../examples/nginx.conf")
	NoError(t, err)
	dir, address := t.TempDir(), freeAddress(t)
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

	front := r.Client
	front.URL = "http://" + address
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
