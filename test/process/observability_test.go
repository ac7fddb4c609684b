package process

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"pin.internal/identity/internal/relay"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
	"pin.internal/identity/test/pgtest"
)

// collectTraces takes OTLP over HTTP. Protobuf messages that are run together read as one.
func collectTraces(t *testing.T) (received *Buffer, setting string) {
	received = &Buffer{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			_, _ = received.Write(body)
		}
	}))
	t.Cleanup(server.Close)
	return received, "OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL
}

func TestOneTraceRunsFromTheCallerToTheKafkaHeader(t *testing.T) {
	t.Parallel()
	const traceID, caller = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	received, setting := collectTraces(t)
	c := newCluster(t)
	r := c.serve(setting, "OTEL_SERVICE_NAME=identity-under-test")
	r.SignIn(NewPhone(), Header{Name: "Traceparent", Value: "00-" + traceID + "-" + caller + "-01"})
	c.awaitReaders()
	r.stop(syscall.SIGTERM)
	r.wantOutput(`"msg":"sign-in"`, `"traceId":"`+traceID+`"`)

	var export collector.ExportTraceServiceRequest
	NoError(t, proto.Unmarshal([]byte(received.String()), &export))
	names, parents := map[string]string{}, map[string]string{}
	for _, service := range export.GetResourceSpans() {
		Equal(t, "service.name", service.GetResource().GetAttributes()[0].GetValue().GetStringValue(), "identity-under-test")
		for _, span := range service.GetScopeSpans()[0].GetSpans() {
			if spanID := hex.EncodeToString(span.GetSpanId()); hex.EncodeToString(span.GetTraceId()) == traceID {
				names[spanID], parents[spanID] = span.GetName(), hex.EncodeToString(span.GetParentSpanId())
			}
		}
	}
	var chain []string
	spanID := strings.Split(c.broker.Read(t, relay.SignInsTopic)[0].Headers["traceparent"], "-")[2]
	for ; names[spanID] != ""; spanID = parents[spanID] {
		chain = append(chain, names[spanID])
	}
	Equal(t, "from Kafka back to the caller", append(chain, spanID),
		[]string{"publish " + relay.SignInsTopic, "append", "command", "POST " + ConfirmSignInPath, caller})
}

// tour calls every route, and returns each secret and phone number that it used.
func tour(r *replica) (used []string) {
	const pin, password, wrong = "7391846502857130", "correct horse battery", "a wrong password"
	keep := func(d Device) Device {
		used = append(used, d.Access, d.Access[strings.LastIndex(d.Access, ".")+1:], d.Refresh, cmp.Or(d.Token, d.Refresh), d.Phone[2:])
		return d
	}
	code := r.RequestCode(NewPhone())
	r.Confirm(code.Wrong().Form()).Want(400)
	d := keep(r.Refresh(keep(r.Confirm(code.Form("firstName", "Анна")).Device(code.Phone))))
	r.Set(d, "pin-code", Object("pinCode", pin)).Want(204)
	r.Set(d, "password", Object("password", password)).Want(204)
	r.Set(d, "two-factor", `{"enabled": false}`).Want(204)
	r.TryPassword(d.Phone, wrong).Want(400)
	r.Confirm(`{"pinCode": "` + pin + `", "phoneNumber": "` + d.Phone).Want(400)
	r.SignOut(keep(r.TryPin(d.Phone, pin).Device(d.Phone)), "").Want(204)
	other := keep(r.Do("POST", "/api/investors/auth/verify-sign-in-password",
		Object("phoneNumber", d.Phone, "password", password)).Device(d.Phone))
	r.Do("GET", "/"+d.Phone+"?token="+d.Refresh, "").Want(404)

	strong := keep(r.NewUser())
	key := r.AddPasskey(strong, Passkey{Domain: "identity.test", Origin: "https://identity.test"})
	app := r.AddApp(strong, time.Now().Add(15*time.Second), key)
	halfway := r.Confirm(r.RequestCode(strong.Phone).Form()).SecondFactorToken()
	keep(r.TrySecondFactor(halfway, "recoveryCode", app.RecoveryCodes[0]).Device(strong.Phone))
	strong = keep(r.StepUp(r.TryPasskey(key).Device(strong.Phone), Object("recoveryCode", app.RecoveryCodes[1])))
	move := r.RequestMove(strong, NewPhone())
	used = append(used, halfway, app.Secret, app.RecoveryCodes[0], app.RecoveryCodes[1], move.Phone[2:], move.Digits)

	shop := RelyingParty{ID: "shop"}
	shop.Secret = secretOf(r.run("clients", "add", shop.ID, "--redirect-uri", shop.RedirectURI()))
	visitor := NewPhone()
	b := r.NewBrowser().Open(shop.Authorize("login_hint", visitor)).SignIn(visitor)
	inApp := b.Redeem(shop)
	used = append(used, shop.Secret, b.Answer("code"), b.Cookies["__Host-pin_session"], inApp.IDToken, inApp.Refresh, visitor[2:])
	r.Do("GET", "/oauth/userinfo", "", Bearer(inApp.Access)).Want(200)
	r.Do("POST", "/oauth/userinfo", "", Bearer(inApp.Access)).Want(200)
	r.AsApp(shop, "/oauth/par", "response_type", "code", "redirect_uri", shop.RedirectURI(), "login_hint", visitor).Want(201)
	r.AsApp(shop, "/oauth/revoke", "token", inApp.Refresh).Want(200)
	b.Open("/oauth/logout?id_token_hint=" + inApp.IDToken)

	bank := RelyingParty{ID: "bank", Secret: r.addClient("bank", "approvals")}
	paid, bankToken := r.Ask(bank, d.UserID, Payment("1250.50")), r.MachineToken(bank.ID, bank.Secret)
	r.TryGive(d, r.Approvals(d)[0].ID.String(), Object("pinCode", pin)).Want(204)
	approval := As[OAuthAnswer](r.Poll(bank, paid, 0).Want(200))
	r.Spend(bankToken, paid.ID, Payment("1250.50")).Want(200)
	r.Admin("POST", "/users/"+d.UserID+"/caller/verify", "").Want(200)
	r.Admin("GET", "/users/"+d.UserID+"/caller", "").Want(200)
	r.Decline(d, r.Approvals(d)[0].ID.String(), "").Want(204)
	used = append(used, bank.Secret, paid.RequestID, approval.Access, approval.IDToken, "Schmidt", "3704 0044")

	hooks := NewEndpoint(r.T)
	hooks.Answer(500)
	receiver := secretOf(r.run("clients", "add", "siem", "--scope", "signals", "--push-host", hooks.URL))
	siem := r.MachineToken("siem", receiver)
	stream := As[struct {
		ID string `json:"stream_id"`
	}](r.Do("POST", "/ssf/stream", `{"delivery": `+Object("method", "urn:ietf:rfc:8935",
		"endpoint_url", hooks.URL+"/a-secret-path", "authorization_header", "a-secret-header")+"}", Bearer(siem)).Want(201)).ID
	r.Do("POST", "/ssf/verify", Object("stream_id", stream), Bearer(siem)).Want(204)
	r.Do("POST", "/ssf/stream", "", Bearer(siem)).Want(201) // this one falls behind
	used = append(used, receiver, "a-secret-path", "a-secret-header")

	imported := NewPhone()
	used = append(used, imported[2:], ForeignHash[7:])
	machine, invited := r.MachineToken("pin-admin-system", r.AdminSecret), NewPhone()
	counsel, email := r.MachineToken("counsel", r.addClient("counsel", "ledger:hold")), "sought@example.org"
	r.Do("POST", "/oauth/introspect", "token="+d.Access, FormType, Bearer(machine)).Want(200)
	user, ledger := "/api/admin/v1/users/"+d.UserID, "/api/admin/v1/ledger/"
	r.Set(other, "two-factor", `{"enabled": true}`).Want(403)
	var findings []wire.Finding
	Eventually(r.T, "a finding is raised", func() bool { findings = List[wire.Finding](&r.Client, "/findings?"); return findings != nil })
	finding, sought := "/api/admin/v1/findings/"+findings[0].ID.String(), "a-device-that-is-denied"
	denial := As[wire.Denial](r.Admin("POST", "/denials", `{"deviceId": "`+sought+`", "seconds": 60, "reason": "`+d.Phone+`"}`).Want(200))
	enter := func(person string) Staff {
		link := As[wire.Link](r.Admin("POST", "/staff/links", "", Header{Name: "X-Admin-User-Id", Value: person}).Want(200))
		_, ticket, _ := strings.Cut(link.Path, "#")
		s := r.Enter("ticket", ticket)
		used = append(used, ticket, s.Token)
		return s
	}
	agent, boss := enter(r.AdminID), enter(uuid.NewString())
	wish := Wish{Action: "move", Accounts: []Target{{UserID: r.NewUser().UserID}}, PhoneNumber: NewPhone(), Reason: d.Phone}
	boss.Approve(agent.Ask(wish))
	boss.Call("POST", agent.Ask(wish)+"/decline", Object("reason", d.Phone)).Want(200)
	used = append(used, wish.PhoneNumber[2:])
	for _, call := range []struct{ token, route, body string }{
		{agent.Token, "POST /api/admin/v1/requests/preview", wish.String()}, {agent.Token, "GET /api/admin/v1/requests", ""},
		{boss.Token, "DELETE /api/admin/v1/staff/sessions/" + As[struct{ ID string }](agent.Call("GET", "/staff/me", "")).ID,
			Object("reason", d.Phone)},
		{boss.Token, "GET /api/admin/v1/staff/sessions", ""}, {machine, "GET " + user + "/export", ""},
		{boss.Token, "GET " + finding, ""}, {boss.Token, "POST /api/admin/v1/staff/search", Object("name", email)},
		{machine, "GET " + ledger + "users/" + d.UserID + "/case", ""}, {machine, "GET " + ledger + "users/" + d.UserID + "/report", ""},
		{machine, "GET " + finding + "/accounts", ""}, {machine, "POST " + finding + "/close", Object("note", d.Phone)},
		{"", "GET /oauth/keys", ""}, {machine, "PUT " + user + "/claims", `{"claims": {"phone": "` + d.Phone + `"}}`},
		{machine, "GET /api/admin/v1/denials", ""}, {machine, "POST /api/admin/v1/denials/preview", Object("deviceId", sought)},
		{machine, "DELETE /api/admin/v1/denials/" + denial.ID.String(), ""},
		{d.Access, "GET " + MePath, ""}, {d.Access, "PATCH " + MePath, Object("email", email)},
		{d.Access, "POST " + MePath + "/email/confirmation", ""}, {d.Access, "GET " + MePath + "/sessions", ""},
		{d.Access, "DELETE " + MePath + "/email", ""}, {strong.Access, "POST " + MePath + "/phone/confirm", move.Proof()},
		{strong.Access, "GET " + MePath + "/passkeys", ""}, {strong.Access, "PATCH " + MePath + "/passkeys/" + key.ID(),
			Object("name", "Mine")},
		{strong.Access, "DELETE " + MePath + "/passkeys/" + key.ID(), ""},
		{"", "GET /.well-known/apple-app-site-association", ""}, {"", "GET /.well-known/assetlinks.json", ""},
		{strong.Access, "PUT " + MePath + "/strong-sign-in", `{"enabled": false}`}, {strong.Access, "DELETE " + MePath, ""},
		{machine, "POST " + user + "/probation/end", Object("sessionId", other.SessionID)},
		{d.Access, "POST " + MePath + "/sessions/" + other.SessionID + "/trust", ""},
		{d.Access, "POST " + MePath + "/sessions/" + other.SessionID + "/disown", ""},
		{d.Access, "DELETE " + MePath + "/sessions/" + other.SessionID, ""}, {d.Access, "GET /api/internal/v1/forward-auth", ""},
		{machine, "GET /api/internal/v1/sessions/revoked", ""}, {machine, "GET /api/internal/v1/sessions/events", ""},
		{machine, "POST /api/admin/v1/users", Object("phoneNumber", invited)},
		{d.Access, "GET " + MePath + "/export", ""}, {machine, "GET /api/admin/v1/users", ""},
		{machine, "POST /api/admin/v1/users/import", `{"source": "jsonl", "users": [` +
			Object("id", uuid.NewString(), "phone", imported, "passwordHash", ForeignHash) + `]}`},
		{machine, "GET /api/admin/v1/users/export", ""},
		{r.MachineToken("mover", r.addClient("mover", "users:secrets")), "GET /api/admin/v1/users/export/secrets", ""},
		{machine, "POST /api/admin/v1/users/search", Object("phoneNumber", d.Phone)},
		{machine, "GET " + user, ""}, {machine, "GET " + user + "/sessions", ""},
		{machine, "POST " + user + "/sessions/revoke", Object("reason", "called from "+d.Phone)},
		{machine, "POST " + user + "/block", ""}, {machine, "POST " + user + "/unblock", ""},
		{machine, "POST " + user + "/unlock", ""}, {machine, "POST " + user + "/phone", Object("phoneNumber", NewPhone())},
		{counsel, "POST " + user + "/hold", ""}, {counsel, "POST " + user + "/hold/release", ""},
		{machine, "POST " + ledger + "search", Object("email", email)}, {machine, "GET " + ledger + "rankings", ""},
		{machine, "GET " + ledger + "ids?prefix=" + d.UserID, ""},
		{machine, "GET " + ledger + "failed-sign-ins", ""}, {machine, "GET /api/internal/v1/audit/events", ""},
		{machine, "GET " + ledger + "failed-sign-ins/counts?from=2026-01-01T00:00:00Z&to=2026-01-02T00:00:00Z", ""},
		{machine, "POST " + user + "/security/reset", ""}, {machine, "DELETE " + user, ""}, {machine, "POST " + user + "/reopen", ""},
		{machine, "GET " + ledger + "revocations", ""},
		{machine, "GET " + ledger + "revocations/counts?from=2026-01-01T00:00:00Z&to=2026-01-02T00:00:00Z", ""},
		{machine, "GET " + ledger + "admin-actions", ""}, {machine, "GET " + ledger + "users/" + d.UserID + "/timeline", ""},
		{machine, "GET " + ledger + "users/" + d.UserID + "/state", ""}, {machine, "GET " + ledger + "verify", ""},
		{machine, "POST " + ledger + "verify-tips", ""},
		{machine, "GET " + ledger + "export", ""}, {"", "GET /.well-known/jwks.json", ""},
		{"", "GET /.well-known/oauth-authorization-server", ""}, {"", "GET /.well-known/openid-configuration", ""},
		{"", "GET /.well-known/ledger-key.pem", ""}, {"", "GET /openapi.yaml", ""},
		{"", "GET /.well-known/ledger/checkpoint", ""}, {"", "GET /.well-known/ledger/checkpoint-key", ""},
		{"", "GET /.well-known/ledger/consistency?from=1&to=2", ""}, {"", "GET /.well-known/ssf-configuration", ""},
		{siem, "GET /ssf/stream", ""}, {siem, "PATCH /ssf/stream", Object("stream_id", stream)},
		{siem, "POST /ssf/status", Object("stream_id", stream, "status", "enabled")}, {siem, "GET /ssf/status?stream_id=" + stream, ""},
		{siem, "PUT /ssf/stream", Object("stream_id", stream)}, {siem, "POST /ssf/poll/" + stream, `{"returnImmediately": true}`},
		{siem, "DELETE /ssf/stream?stream_id=" + stream, ""},
	} {
		method, path, _ := strings.Cut(call.route, " ")
		if answer := r.Do(method, path, call.body, Bearer(call.token), Header{Name: "X-Admin-User-Id", Value: r.AdminID},
			Key(uuid.NewString())); answer.Status/100 != 2 {
			r.T.Error(answer)
		}
	}
	return append(used, pin, password, wrong, code.Digits, code.Wrong().Digits, machine, r.AdminSecret, invited[2:], email, sought)
}

func TestNoSecretReachesLogsTracesMetricsKafkaOrTheDatabase(t *testing.T) {
	t.Parallel()
	traces, setting := collectTraces(t)
	url := pgtest.EmptyDatabase(t)
	c := newClusterOn(t, url)
	r := c.serve(append(mailTo("smtp://mailer:a-mail-password@"+freeAddress(t)), setting)...)
	secrets := append(tour(r), "a-mail-password")
	c.awaitReaders()
	Eventually(t, "the notices have left", func() bool {
		return c.count(`select count(*) from deliveries where receiver like 'topic/%'`) == 0
	})
	_, metrics := fetch(t, "GET", r.opsURL+"/metrics")
	r.stop(syscall.SIGTERM)

	contract, err := Contract()
	NoError(t, err)
	for path, item := range contract.Paths.Map() {
		for method := range item.Operations() {
			if !regexp.MustCompile(`route="(` + method + ` )?` + regexp.QuoteMeta(path) + `"`).MatchString(metrics) {
				t.Errorf("the tour leaves out %s %s", method, path)
			}
		}
	}
	var kafka strings.Builder
	for _, message := range slices.Concat(
		c.broker.Read(t, relay.SignInsTopic), c.broker.Read(t, relay.UsersTopic), c.broker.Read(t, relay.SecurityTopic),
	) {
		fmt.Fprintln(&kafka, message.Key, message.Headers, string(message.Value))
	}
	for place, text := range map[string]string{
		"logs": r.output(), "traces": traces.String(), "metrics": metrics, "Kafka": kafka.String(), "the database": pgtest.Dump(t, url),
	} {
		Equal(t, place+" were captured", len(text) > 500, true)
		for _, secret := range secrets {
			pattern := regexp.QuoteMeta(secret) + "|" + hex.EncodeToString([]byte(secret))
			if len(secret) == 6 { // six digits also turn up by chance, inside ids and times
				pattern = `[^\w.]` + secret + `\W`
			}
			if regexp.MustCompile(pattern).MatchString(text) {
				t.Errorf("%s hold %q", place, secret)
			}
		}
	}
}

func TestTheDashboardAndAlertsAreValidAndUseOnlyExportedMetrics(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	promtool, c := machine.Program(t, "promtool"), newCluster(t)
	r := c.serve(mailTo("smtp://" + freeAddress(t))...)
	tour(r)
	c.count(`insert into given_up values ('app/shop', 'expired', 1, now(), '') returning 1`)
	_, metrics := fetch(t, "GET", r.opsURL+"/metrics")
	alerts, alertsErr := os.ReadFile("../../deploy/alerts.yml")
	file, err := os.ReadFile("../../deploy/identity-overview.json")
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	NoError(t, errors.Join(alertsErr, err, json.Unmarshal(file, &dashboard)))

	// As recording rules, promtool checks the panels' queries too.
	queries := []string{"groups:\n- name: panels\n  rules:"}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries,
				fmt.Sprintf("  - {record: panel%d, expr: %q}", len(queries), strings.ReplaceAll(target.Expr, "$__rate_interval", "1m")))
		}
	}
	start(t, exec.Command(promtool, "check", "rules", "../../deploy/alerts.yml", writeFile(t, "panels.yml", strings.Join(queries, "\n")))).
		wantExit(0)
	start(t, exec.Command(promtool, "test", "rules", "../../deploy/alerts_test.yml")).wantExit(0)
	for _, name := range regexp.MustCompile(`identity_\w+`).FindAllString(string(alerts)+string(file), -1) {
		if !regexp.MustCompile(`\n` + name + `[{ ]`).MatchString(metrics) {
			t.Errorf("the service does not export %s", name)
		}
	}
}
