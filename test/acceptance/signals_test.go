package acceptance

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
)

// receiver is a client with one stream, which is pushed to its endpoint.
type receiver struct {
	*Endpoint
	w                    *world
	name, secret, stream string
}

type streamConfiguration struct {
	ID        string   `json:"stream_id"`
	Delivered []string `json:"events_delivered"`
	Delivery  map[string]string
}

func pushTo(url string) string {
	return `"delivery": ` + Object("method", "urn:ietf:rfc:8935", "endpoint_url", url, "authorization_header", "Bearer the receiver's own")
}

func (w *world) addReceiver(name string) *receiver {
	r := &receiver{Endpoint: NewEndpoint(w.t), w: w, name: name}
	secret, err := w.stores.Clients.Add(w.t.Context(), name,
		clients.Powers{Scopes: []clients.Scope{clients.Signals}, PushHosts: []string{r.URL, "Receiver.test"}})
	NoError(w.t, err)
	r.secret = secret.Reveal()
	r.stream = As[streamConfiguration](r.do("POST", "stream", "{"+pushTo(r.URL)+"}").Want(201)).ID
	return r
}

// do puts the stream's id where the path or the body has STREAM.
func (r *receiver) do(method, path, body string) *Response {
	r.w.t.Helper()
	fill := strings.NewReplacer("STREAM", r.stream).Replace
	return r.w.Do(method, "/ssf/"+fill(path), fill(body), Bearer(r.w.MachineToken(r.name, r.secret)))
}

func (r *receiver) setStatus(status string) {
	r.do("POST", "status", Object("stream_id", "STREAM", "status", status)).Want(200)
}

type signal struct {
	JTI     string
	Subject struct {
		Sub           string
		User, Session struct{ Sub, ID string }
		Tenant        struct{ ID string }
	} `json:"sub_id"`
	Events map[string]struct {
		Reason     struct{ En string } `json:"reason_admin"`
		Initiator  string              `json:"initiating_entity"`
		Credential string              `json:"credential_type"`
		Change     string              `json:"change_type"`
		State      string
	}
	payload string
}

func (s signal) String() string {
	kind := slices.Collect(maps.Keys(s.Events))[0]
	e := s.Events[kind]
	if kind == relay.SessionRevokedSignal && s.Subject.Sub != "" {
		kind = "all-revoked"
	}
	return strings.Join(strings.Fields(fmt.Sprintln(path.Base(kind), e.Credential, e.Change, e.Reason.En, e.Initiator, e.State)), " ")
}

// open checks a token with a library that did not make it.
func (r *receiver) open(token string) (s signal) {
	parsed, err := jose.ParseSignedCompact(token, []jose.SignatureAlgorithm{jose.RS256})
	NoError(r.t(), err)
	Equal(r.t(), "typ", parsed.Signatures[0].Header.ExtraHeaders[jose.HeaderType], "secevent+jwt")
	payload, err := parsed.Verify(As[jose.JSONWebKeySet](r.w.Do("GET", "/oauth/keys", "").Want(200)))
	NoError(r.t(), err)
	NoError(r.t(), json.Unmarshal(payload, &s))
	s.payload = string(payload)
	return s
}

func (r *receiver) t() *testing.T { return r.w.t }

func (w *world) awaitDeliveries() {
	w.awaitReader(subscription.Relay)
	Eventually(w.t, "all is delivered", func() bool { return w.count(`select count(*) from deliveries`) == 0 })
}

// heard returns the signals that were pushed after so many others.
func (r *receiver) heard(after int) (all []signal) {
	r.w.awaitDeliveries()
	for _, p := range r.Taken()[after:] {
		Equal(r.t(), "the headers", []string{p.Header.Get("Content-Type"), p.Header.Get("Authorization")},
			[]string{"application/secevent+jwt", "Bearer the receiver's own"})
		all = append(all, r.open(string(p.Body)))
	}
	return all
}

func sameJSON(t *testing.T, what, got, want string) {
	t.Helper()
	var a, b any
	NoError(t, json.Unmarshal([]byte(got), &a))
	NoError(t, json.Unmarshal([]byte(want), &b))
	Equal(t, what, a, b)
}

// The expected documents have the members of the examples in SSF 1.0, CAEP 1.0 and RISC 1.0.
func TestSignalsHaveTheFormsOfTheSpecifications(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		sameJSON(t, "the metadata", string(w.Do("GET", "/.well-known/ssf-configuration", "").Want(200).Body), strings.ReplaceAll(`{
			"spec_version": "1_0", "issuer": "ISS", "jwks_uri": "ISS/oauth/keys", "configuration_endpoint": "ISS/ssf/stream",
			"status_endpoint": "ISS/ssf/status", "verification_endpoint": "ISS/ssf/verify", "default_subjects": "ALL",
			"delivery_methods_supported": ["urn:ietf:rfc:8935", "urn:ietf:rfc:8936"],
			"authorization_schemes": [{"spec_urn": "urn:ietf:rfc:6749"}]}`, "ISS", issuer))
		r, d := w.addReceiver("siem"), w.NewUser()
		w.Set(d, "pin-code", Object("pinCode", pin)).Want(204)
		w.Admin("POST", "/users/"+d.UserID+"/block", Object("reason", "Anna called")).Want(200)
		w.awaitDeliveries()
		r.do("POST", "verify", Object("stream_id", "STREAM", "state", " a state")).Want(204)
		fill := strings.NewReplacer("USER", Object("format", "iss_sub", "iss", issuer, "sub", d.UserID), "NOW", fmt.Sprint(w.now().Unix()),
			"FID", d.FamilyID, "STREAM", r.stream, "TYPES", "https://schemas.openid.net/secevent").Replace
		heard := r.heard(0)
		if heard[2].Subject.Sub != "" { // two signals of one event come in either order
			heard[2], heard[3] = heard[3], heard[2]
		}
		for i, want := range []string{
			`"sub_id": USER, "events": {"TYPES/caep/event-type/credential-change": {"credential_type": "pin", "change_type": "update",
				"initiating_entity": "user", "reason_admin": {"en": "PinCodeSet"}, "event_timestamp": NOW}}`,
			`"sub_id": USER, "events": {"TYPES/risc/event-type/account-disabled": {}}`,
			`"sub_id": {"format": "complex", "user": USER, "session": {"format": "opaque", "id": "FID"}},
				"events": {"TYPES/caep/event-type/session-revoked":
					{"initiating_entity": "admin", "reason_admin": {"en": "AdminBlock"}, "event_timestamp": NOW}}`,
			`"sub_id": USER, "events": {"TYPES/caep/event-type/session-revoked":
				{"initiating_entity": "admin", "reason_admin": {"en": "AdminBlock"}, "event_timestamp": NOW}}`,
			`"sub_id": {"format": "opaque", "id": "STREAM"}, "events": {"TYPES/ssf/event-type/verification": {"state": " a state"}}`,
		} {
			var cause struct{ TXN string }
			NoError(t, json.Unmarshal([]byte(heard[i].payload), &cause))
			want = fmt.Sprintf(`{"iss": %q, "aud": ["siem"], "iat": NOW, "jti": %q, "txn": %q, %s}`, issuer, heard[i].JTI, cause.TXN, want)
			sameJSON(t, "a signal", heard[i].payload, fill(want))
		}
		w.Do("GET", MePath, "", Bearer(string(r.Taken()[0].Body))).Want(401)
	})
}

func TestEveryEndOfASessionAndEveryChangeOfACredentialIsSignalled(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	r, all := w.addReceiver("siem"), w.devices(4)
	d := all[0]
	want := func(signals ...string) {
		t.Helper()
		var got []string
		before := r.Tries()
		r.setStatus("enabled")
		for _, s := range r.heard(before) {
			Equal(t, "whose it is", s.Subject.Sub+s.Subject.User.Sub, d.UserID)
			got = append(got, s.String())
		}
		Equal(t, "the signals", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(signals)))
		r.setStatus("paused")
	}
	want()
	w.SignOut(all[1], "").Want(204)
	w.Refresh(all[2])
	w.advance(time.Minute)
	w.TryRefresh(all[2]).Want(401)
	w.SignIn(d.Phone, all[3].Known())
	w.AddApp(d, w.now(), w.AddPasskey(d, authenticator))
	want("session-revoked UserLogout user", "session-revoked TokenReuse policy", "session-revoked SessionLimit policy",
		"credential-change fido2-platform create PasskeyAdded user", "credential-change app update TotpSet user",
		"session-revoked CredentialsChanged user")

	w.act(d.UserID, "security/reset")
	w.SignOut(w.SignIn(d.Phone), `{"allDevices": true}`).Want(204)
	want("credential-change pin revoke SecurityReset admin", "credential-change password revoke SecurityReset admin",
		"credential-change app revoke SecurityReset admin", "credential-change fido2-platform revoke SecurityReset admin",
		"session-revoked SecurityReset admin", "session-revoked UserRevokedAll user",
		"all-revoked SecurityReset admin", "all-revoked UserRevokedAll user")

	w.Revoke(d.UserID, "").Want(200)
	want("all-revoked AdminBlock admin") // though no session was left here

	w.SignIn(d.Phone)
	NoError(t, w.rotateKeys(t.Context(), true, func() {}))
	want("session-revoked AdminBlock admin", "all-revoked AdminBlock admin")

	number := NewPhone()
	w.Admin("POST", "/users/"+d.UserID+"/phone", Object("phoneNumber", number)).Want(200)
	w.archive(d.UserID)
	w.act(d.UserID, "reopen")
	w.SignIn(number)
	w.erase(d.UserID)
	want("credential-change phone-sms update PhoneChanged admin", "account-disabled", "all-revoked UserDeleted admin", "account-enabled",
		"session-revoked UserDeleted admin", "all-revoked UserDeleted admin", "account-purged")
}

func TestAReceiverMayUseTheScopesOfTheProfile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.addReceiver("siem")
	tokenWith := func(scope string) Header {
		answer := w.AsApp(RelyingParty{ID: r.name, Secret: r.secret}, "/oauth/token", "grant_type", "client_credentials", "scope", scope)
		return Bearer(As[OAuthAnswer](answer.Want(200)).Access)
	}
	own, err := w.stores.Clients.Add(t.Context(), "own", clients.Powers{Scopes: []clients.Scope{"ssf.manage"}, Audiences: []string{"own"}})
	NoError(t, err)
	w.Do("POST", "/ssf/stream", "{}", Bearer(w.MachineToken("own", own.Reveal()))).Want(401) // the operator's own scope of that name
	polled := As[streamConfiguration](w.Do("POST", "/ssf/stream", "{}", tokenWith("ssf.manage")).Want(201)).ID
	w.Do("GET", "/ssf/stream", "", tokenWith("ssf.manage")).Want(200)
	w.Do("GET", "/ssf/status?stream_id="+polled, "", tokenWith("ssf.read")).Want(200)
	w.Do("POST", "/ssf/poll/"+polled, `{"returnImmediately": true}`, tokenWith("ssf.read")).Want(200)
	for _, lacking := range []Header{tokenWith("ssf.read"), Bearer(w.tokenWith(clients.LedgerRead)), Bearer(w.NewUser().Access)} {
		Equal(t, "the challenge", w.Do("DELETE", "/ssf/stream?stream_id="+polled, "", lacking).Want(403).Header.Get("WWW-Authenticate"),
			`Bearer error="insufficient_scope", scope="ssf.manage"`)
	}
}

func TestARestoreTellsReceiversThatEverySessionHasEnded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r, known := w.addReceiver("siem"), w.NewUser()
	backup := w.backUp()
	w.NewUser()
	r.do("PATCH", "stream", `{"stream_id": "STREAM", "description": "Ours"}`).Want(200)
	w.awaitReader(subscription.Recorder)
	w.goBackTo(backup)
	NoError(t, w.stores.AuditQueue().Add(t.Context(), events.Actor{Kind: events.Operator}, events.Device{},
		events.AdminAccessed{Operation: events.Restore}))
	Equal(t, "it is left for a person", strings.Contains(w.restore()["siem"], r.stream), true)
	Eventually(t, "the audit is in the log", func() bool { return w.count(`select count(*) from audit_queue`) == 0 })
	var ended []string
	for _, s := range r.heard(0) {
		if strings.HasPrefix(s.String(), "session-revoked") {
			ended = append(ended, s.Subject.Session.ID+s.Subject.Tenant.ID)
		}
	}
	Equal(t, "what has ended", slices.Sorted(slices.Values(ended)), []string{known.FamilyID, issuer})
}

func TestAReceiverManagesOnlyItsOwnStreamsOnItsOwnHosts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r, other := w.addReceiver("siem"), w.addReceiver("siem2")
	w.Do("GET", "/ssf/stream", "").Want(401)
	w.Do("GET", "/ssf/stream", "", Bearer(w.MachineToken(clients.AdminSystem, w.AdminSecret))).Want(403)
	for _, call := range [][3]string{
		{"GET", "stream?stream_id=ID"}, {"DELETE", "stream?stream_id=ID"}, {"GET", "status?stream_id=ID"}, {"POST", "poll/ID"},
		{"PATCH", "stream", `{"stream_id": "ID"}`}, {"POST", "verify", `{"stream_id": "ID"}`},
		{"POST", "status", `{"stream_id": "ID", "status": "disabled"}`},
	} {
		other.do(call[0], strings.ReplaceAll(call[1], "ID", r.stream), strings.ReplaceAll(call[2], "ID", r.stream)).Want(404)
	}
	Equal(t, "its own", len(As[[]streamConfiguration](r.do("GET", "stream", "").Want(200))), 1)

	r.setStatus("disabled")
	for _, url := range []string{
		other.URL, "http://receiver.test", "https://receiver.test:8443", "https://receiver.test.other.test", "https://a.receiver.test",
		"https://receiver.test@other.test", `https://receiver.test\@other.test`, "receiver.test", "",
	} {
		r.do("PATCH", "stream", `{"stream_id": "STREAM", `+pushTo(url)+"}").WantInvalid("delivery.endpoint_url")
		r.do("POST", "stream", "{"+pushTo(url)+"}").WantInvalid("delivery.endpoint_url")
	}
	r.do("PATCH", "stream", `{"stream_id": "STREAM", `+pushTo("https://RECEIVER.test:443/a-secret-path")+"}").Want(200)
	r.do("PATCH", "stream", `{"stream_id": "STREAM", "aud": "siem2"}`).WantInvalid("aud")
	r.do("PATCH", "stream", `{"stream_id": "STREAM", "events_delivered": []}`).WantInvalid("events_delivered")
	r.do("POST", "verify", `{"stream_id": "STREAM"}`).WantInvalid("stream_id")
	r.do("POST", "poll/STREAM", "").WantInvalid("stream_id")

	narrowed := r.do("PATCH", "stream", `{"stream_id": "STREAM", "aud": "siem", "description": "Ours",
		"events_requested": ["urn:example:unknown", "`+relay.SessionRevokedSignal+`"]}`).Want(200)
	Equal(t, "delivered", As[streamConfiguration](narrowed).Delivered, []string{relay.SessionRevokedSignal})
	Equal(t, "what was read can be put back", r.do("PUT", "stream", string(narrowed.Body)).Want(200).Body, narrowed.Body)
	Equal(t, "a bare PUT", As[streamConfiguration](r.do("PUT", "stream", `{"stream_id": "STREAM"}`).Want(200)), streamConfiguration{
		r.stream, relay.SignalTypes, map[string]string{"method": "urn:ietf:rfc:8936", "endpoint_url": issuer + "/ssf/poll/" + r.stream},
	})
	for range 9 {
		r.do("POST", "stream", "").Want(201)
	}
	r.do("POST", "stream", "").WantInvalid("body")

	audit := string(w.Admin("GET", "/ledger/admin-actions", "").Want(200).Body)
	Equal(t, "audited", []int{strings.Count(audit, "add-stream"), strings.Count(audit, "change-stream")}, []int{11, 5})
	Equal(t, "a secret in the clear", strings.Contains(audit+w.everythingStored()+w.logs.String(), "a-secret-path"), false)

	w.block(w.NewUser().UserID)
	w.awaitReader(subscription.Relay)
	NoError(t, w.stores.Clients.Remove(t.Context(), "siem"))
	w.awaitDeliveries()
	Equal(t, "streams after the client's removal", w.count(`select count(*) from receivers`), 1)
}

func TestAPolledSignalComesInOrderUntilItIsAcknowledged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r, first, second := w.addReceiver("siem"), w.NewUser(), w.NewUser()
	r.do("PUT", "stream", `{"stream_id": "STREAM"}`).Want(200)
	var held []string
	poll := func(body string) (words []string) {
		answer := As[struct {
			Sets          map[string]string
			MoreAvailable bool
		}](r.do("POST", "poll/STREAM", strings.ReplaceAll(body, "HELD", `"`+strings.Join(held, `", "`)+`"`)).Want(200))
		held = slices.Collect(maps.Keys(answer.Sets))
		for jti, token := range answer.Sets {
			Equal(t, "the jti", r.open(token).JTI, jti)
			words = append(words, r.open(token).String())
		}
		return append(slices.Sorted(slices.Values(words)), fmt.Sprint("more: ", answer.MoreAvailable))
	}
	const revoked, disabled, more, noMore = "session-revoked UserLogout user", "account-disabled", "more: true", "more: false"
	r.do("PATCH", "stream", `{"stream_id": "STREAM", "events_requested": ["`+relay.AccountDisabledSignal+`"]}`).Want(200)
	Equal(t, "a long poll", AtOnce(2, func(i int) []string {
		if i == 0 {
			return poll("")
		}
		w.block(first.UserID)
		return nil
	})[0][0], disabled)
	w.awaitReader(subscription.Relay)
	r.do("PUT", "stream", `{"stream_id": "STREAM"}`).Want(200)
	w.SignOut(second, "").Want(204)
	w.act(first.UserID, "unblock")
	w.awaitReader(subscription.Relay)
	Equal(t, "one of each user, again", poll(`{}`), []string{disabled, revoked, more})
	_, metrics := w.ops("/metrics")
	Equal(t, "the metric", strings.Contains(metrics, `receiver_lag_seconds{receiver="stream/siem/`+r.stream+`",why="not_polled"}`), true)
	Equal(t, "only acknowledging", poll(`{"ack": [HELD, "unknown"], "maxEvents": 0}`), []string{more})

	r.setStatus("paused")
	Equal(t, "while paused", poll(`{"returnImmediately": true}`), []string{noMore})
	r.setStatus("enabled")
	Equal(t, "the next", poll(`{"maxEvents": 1}`), []string{"account-enabled", noMore})
	Equal(t, "after an error", poll(`{"setErrs": {HELD: {"err": "invalid_key\u0000\n"}}, "returnImmediately": true}`), []string{noMore})
	givenUp, err := w.stores.Receivers.GivenUp(t.Context())
	NoError(t, err)
	Equal(t, "the problem", givenUp[0].Problem, `it reports an error: invalid_key\x00\n`)

	r.setStatus("disabled")
	w.block(second.UserID)
	w.awaitReader(subscription.Relay)
	r.setStatus("enabled")
	r.do("POST", "verify", Object("stream_id", "STREAM", "state", "s")).Want(204)
	Equal(t, "after being disabled", poll(""), []string{"verification s", noMore})
}

func TestAReceiverThatIsAwayDoesNotHoldTheArchiveAndIsServedFromIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r, d := w.addReceiver("siem"), w.NewUser()
	r.setStatus("paused")
	w.SignOut(d, "").Want(204)
	w.SignIn(d.Phone)
	Equal(t, "what holds the archive", w.archiveAll().HeldBy, "")
	Equal(t, "revocations in Postgres", w.count(`select count(*) from events where type = 'SessionRevokedEvent'`), 0)
	NoError(t, w.rotateKeys(t.Context(), false, func() {}))
	r.setStatus("enabled")
	Equal(t, "the signal", r.heard(0)[0].Subject.Session.ID, d.FamilyID)
}
