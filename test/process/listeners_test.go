package process

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/kafkatest"
	"pin.internal/identity/test/machine"
)

// selfSigned writes cert.pem and key.pem for loopback into a folder, and returns a pool that trusts them alone.
func selfSigned(t *testing.T, dir string) *x509.CertPool {
	openssl := exec.Command(machine.Program(t, "openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
		"-subj", "/CN=identity.test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", dir+"/key.pem", "-out", dir+"/cert.pem")
	NoError(t, openssl.Run())
	pem, err := os.ReadFile(dir + "/cert.pem")
	NoError(t, err)
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(pem)
	return pool
}

func TestAdminRoutesAndProfilesCanLeaveTheirListeners(t *testing.T) {
	t.Parallel()
	admin, profiles := freeAddress(t), freeAddress(t)
	r := newCluster(t).serve("IDENTITY_ADMIN_LISTEN="+admin, "IDENTITY_PROFILES_LISTEN="+profiles)
	private := r.Client
	private.URL = "http://" + admin
	r.AskForToken("pin-admin-system", r.AdminSecret).Want(400)
	private.Revoke(r.NewUser().UserID, "").Want(200)

	for path, want := range map[string][]int{
		"/api/admin/v1/users": {404, 401, 404, 404}, "/api/internal/v1/forward-auth": {404, 401, 404, 404},
		"/oauth/token": {405, 405, 404, 404}, "/oauth/introspect": {404, 405, 404, 404}, "/sign-in": {200, 404, 404, 404},
		"/api/investors/me": {401, 404, 404, 404}, "/.well-known/jwks.json": {200, 200, 404, 404},
		"/metrics": {404, 404, 200, 404}, "/debug/pprof/heap": {404, 404, 404, 200},
	} {
		var got []int
		for _, base := range []string{r.URL, private.URL, r.opsURL, "http://" + profiles} {
			status, _ := fetch(t, "GET", base+path)
			got = append(got, status)
		}
		Equal(t, path+" on the API, admin, ops and profiles", got, want)
	}
	if metadata := string(r.Do("GET", "/.well-known/openid-configuration", "").Want(200).Body); strings.Contains(metadata, "introspect") {
		t.Error("the metadata names an endpoint that is not there:", metadata)
	}
}

func TestTheListenersFollowTheirCertificateAndKafkaIsShownOne(t *testing.T) {
	t.Parallel()
	own, client, brokers, admin := t.TempDir(), t.TempDir(), t.TempDir(), freeAddress(t)
	first := selfSigned(t, own)
	selfSigned(t, brokers)
	brokersPair, err := tls.LoadX509KeyPair(brokers+"/cert.pem", brokers+"/key.pem")
	NoError(t, err)
	r := newCluster(t).serve("IDENTITY_TLS_CERT_FILE="+own+"/cert.pem", "IDENTITY_TLS_KEY_FILE="+own+"/key.pem", "IDENTITY_OPS_TLS=on",
		"IDENTITY_ADMIN_LISTEN="+admin,
		"IDENTITY_KAFKA_BROKERS="+kafkatest.MutualFake(t, brokersPair, selfSigned(t, client)).Kafka.Brokers[0],
		"IDENTITY_KAFKA_TLS=on", "IDENTITY_KAFKA_CA_FILE="+brokers+"/cert.pem",
		"IDENTITY_KAFKA_CERT_FILE="+client+"/cert.pem", "IDENTITY_KAFKA_KEY_FILE="+client+"/key.pem")
	answerTo := func(trusted *x509.CertPool) (answered []bool) {
		https := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, DisableKeepAlives: true}}
		for _, address := range []string{r.URL[len("http://"):], admin, r.opsURL[len("http://"):]} {
			response, err := https.Get("https://" + address + "/healthz")
			if answered = append(answered, err == nil); err == nil {
				response.Body.Close()
			}
		}
		return answered
	}
	all := []bool{true, true, true}
	Equal(t, "the first certificate", answerTo(first), all)
	for _, suite := range tls.CipherSuites() {
		if strings.Contains(suite.Name, "ECDSA_WITH_AES") {
			conn, err := tls.Dial("tcp", admin, &tls.Config{RootCAs: first, MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{suite.ID}})
			if Equal(t, suite.Name+" is refused", err != nil, strings.Contains(suite.Name, "CBC")); err == nil {
				conn.Close()
			}
		}
	}
	NoError(t, os.WriteFile(own+"/key.pem", nil, 0o600))
	Equal(t, "the first, in the middle of a renewal", answerTo(first), all)
	Equal(t, "the second", answerTo(selfSigned(t, own)), all)
	Equal(t, "the first, afterwards", answerTo(first), make([]bool, 3))

	Eventually(t, "the relay has made its topics", func() bool { return r.run("status").stop(0) == 0 })
	r.run("status", "--kafka-cert-file=", "--kafka-key-file=").wantExit(1).wantOutput("BAD  Kafka")
}
