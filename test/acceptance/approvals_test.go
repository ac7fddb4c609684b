package acceptance

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

var (
	rent  = Payment("1250.50")
	byPin = Object("pinCode", pin)
)

// payer is a client that asks for approvals and spends them.
type payer struct {
	RelyingParty
	w *world
}

func (w *world) addPayer(name string, audiences ...string) payer {
	return payer{w.addApp(name, clients.Powers{Scopes: []clients.Scope{clients.Approvals}, DisplayName: "The Bank",
		Audiences: audiences}), w}
}

func (p payer) ask(d Device) Asked { return p.w.Ask(p.RelyingParty, d.UserID, rent) }

// given returns an approval that she has given with her PIN.
func (p payer) given(d Device) Asked {
	asked := p.ask(d)
	p.w.TryGive(d, asked.ID, byPin).Want(204)
	return asked
}

func (p payer) poll(asked Asked) string { return errorOf(p.w.Poll(p.RelyingParty, asked, 0)) }

func (p payer) token() string { return p.w.MachineToken(p.ID, p.Secret) }

func (p payer) spend(approval string, headers ...Header) *Response {
	return p.w.Spend(p.token(), approval, rent, headers...)
}

type approvalClaims struct {
	jwt.RegisteredClaims
	ID             string          `json:"approval_id"`
	Details        json.RawMessage `json:"authorization_details"`
	Method         string          `json:"method"`
	Level          string          `json:"acr"`
	FactorAge      int             `json:"factor_age"`
	DeviceTrustAge int             `json:"device_trust_age"`
}

func claimsOfApproval(t *testing.T, tokens *Response) (claims approvalClaims) {
	_, _, err := jwt.NewParser().ParseUnverified(As[OAuthAnswer](tokens.Want(200)).Access, &claims)
	NoError(t, err)
	return claims
}

func TestAServerAsksSheSignsOnAnotherReplicaAndItIsSpentOnce(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		bank, d, other := w.addPayer("bank"), w.NewUser(), w.addReplica()
		w.advance(time.Minute)
		key := w.AddPasskey(d, authenticator)
		w.advance(time.Minute)
		asked, second := bank.ask(d), w.Ask(bank.RelyingParty, d.UserID, Payment("1"))
		Equal(t, "before her answer", []string{bank.poll(asked), bank.spend(asked.ID).Outcome()},
			[]string{"authorization_pending", "IDENTITY_APPROVAL_CLOSED"})
		shown := w.Approvals(d)[0]
		Equal(t, "what she is shown", fmt.Sprint(shown.ClientName, shown.AuthorizationDetails, shown.Methods),
			"The Bank[{payment 1250.50 EUR {Anna Schmidt DE89 3704 0044 0532 0130 00} }] [Passkey]")
		Equal(t, "the challenge is the statement's hash",
			strings.Contains(string(shown.PasskeyOptions), string(events.DigestOf(shown.Statement))), true)
		for _, proof := range []string{w.Assertion(key), w.Signed(d, second.ID, key)} {
			w.TryGive(d, asked.ID, proof).WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
		}
		signature := w.Signed(d, asked.ID, key)
		w.Do("POST", PasskeyPath, signature).WantProblem(400, "IDENTITY_SIGN_IN_FAILED")

		heard := make(chan *Response)
		go func() { heard <- w.Poll(bank.RelyingParty, asked, 30) }()
		for range 2 { // as after a lost answer
			other.TryGive(d, asked.ID, signature).Want(204)
		}
		tokens := <-heard
		claims, answer := claimsOfApproval(t, tokens), As[OAuthAnswer](tokens)
		Equal(t, "the token", fmt.Sprint(claims.ID, claims.Subject, string(claims.Details), claims.Method, claims.Level, claims.FactorAge,
			claims.DeviceTrustAge),
			fmt.Sprint(asked.ID, d.UserID, rent, "Passkey", "aal2", 60, 120))
		Equal(t, "it comes once, and with no session",
			[]string{bank.poll(asked), answer.Refresh, w.verified(bank.RelyingParty, answer.IDToken).Subject},
			[]string{"invalid_grant", "", d.UserID})
		w.Do("GET", MePath, "", Bearer(answer.Access)).Want(401)
		w.SignOut(Device{Access: answer.Access}, `{"allDevices": true}`).Want(401)
		w.forwardAuth(answer.Access).Want(401)
		Equal(t, "it is no session, and raises none", []any{w.introspect(answer.Access), Claims(w.Refresh(d).Access).Level},
			[]any{false, "aal1"})

		token := bank.token()
		w.Spend(token, asked.ID, Payment("1250.5")).WantProblem(409, "IDENTITY_APPROVAL_MISMATCH")
		w.Do("POST", "/api/internal/v1/approvals/"+asked.ID+"/spend", `{"userId": "`+w.AdminID+`", "authorizationDetails": `+rent+`}`,
			Bearer(token)).
			WantProblem(409, "IDENTITY_APPROVAL_MISMATCH")
		Equal(t, "a race", Tally(AtOnce(8, func(i int) *Response {
			return []*replica{w.replica, other}[i%2].Spend(token, asked.ID, rent, Key(fmt.Sprint(i)))
		})), map[string]int{"200": 1, "IDENTITY_APPROVAL_SPENT": 7})
		w.wantMetrics(`identity_approvals_total{step="asked"} 2`)
		push := string(w.published(relay.SecurityTopic, d.UserID)[1].Value)
		Equal(t, "the push names the approval, and not its details: "+push, strings.Contains(push, asked.ID) &&
			!strings.Contains(push, "Anna"), true)
	})
}

func TestARetryOfASpendingGetsTheSameAnswerWhateverFollows(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bank, d := w.addPayer("bank"), w.NewUser()
	key := w.AddPasskey(d, authenticator)
	approve := func() string {
		asked := bank.ask(d)
		w.TryGive(d, asked.ID, w.Signed(d, asked.ID, key)).Want(204)
		return asked.ID
	}
	pay := func() { bank.spend(approve()).Want(200) }
	approval := approve()
	first := bank.spend(approval, Key("order 7")).Want(200)
	bank.spend(approval, Key("order 7")).Want(200)
	for range 5 { // these push it out of the state
		another := approve()
		bank.spend(another, Key("order 7")).WantProblem(422, "IDEMPOTENCY_KEY_REUSED")
		bank.spend(another).Want(200)
	}
	for _, meanwhile := range []func(){pay,
		func() { w.block(d.UserID); w.advance(23 * time.Hour) }} {
		meanwhile()
		again := bank.spend(approval, Key("order 7")).Want(200)
		Equal(t, "a retry", []string{string(again.Body), again.Header.Get("Idempotent-Replayed")}, []string{string(first.Body), "true"})
		bank.spend(approval).WantProblem(409, "IDENTITY_APPROVAL_SPENT")
		w.Spend(bank.token(), approval, Payment("9"), Key("order 7")).WantProblem(422, "IDEMPOTENCY_KEY_REUSED")
	}
	w.addPayer("stranger").spend(approval).Want(404)
	w.advance(2 * time.Hour)
	bank.spend(approval, Key("order 7")).Want(404)
}

func TestOnlyTheClientThatAskedOrAServiceOfItsAudienceSpends(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, shop, stranger := w.userWithSecrets(), w.addPayer("shop", "payments", "orders"), w.addPayer("stranger")
	payments := w.addPayer("payments", "payments")
	asked := shop.given(d)
	Equal(t, "another client's poll", stranger.poll(asked), "invalid_grant")
	stranger.spend(asked.ID).Want(404)
	w.Spend(w.MachineToken(clients.AdminSystem, w.AdminSecret), asked.ID, rent).Want(403)
	payments.spend(asked.ID).Want(200)
	stranger.spend(asked.ID).Want(404)

	narrow := w.Ask(shop.RelyingParty, d.UserID, rent, "resource", "orders")
	w.TryGive(d, narrow.ID, byPin).Want(204)
	payments.spend(narrow.ID).Want(404)

	given, waiting := shop.given(d), shop.ask(d)
	w.updateClient(shop.ID, func(p *clients.Powers) { p.ACR = "aal2" })
	w.TryGive(d, waiting.ID, byPin).WantProblem(400, "IDENTITY_SECOND_FACTOR_REQUIRED")
	shop.spend(given.ID).WantProblem(409, "IDENTITY_APPROVAL_CLOSED")
	w.removeClient(shop.ID)
	w.advance(time.Second)
	w.addPayer(shop.ID).spend(given.ID).Want(404)
	payments.spend(given.ID).Want(404)
	Equal(t, "what a removed client has asked for", len(w.Approvals(d)), 0)
	w.TryGive(d, waiting.ID, byPin).WantProblem(409, "IDENTITY_APPROVAL_CLOSED")
}

func TestAnAppThatSharesHerSignInCannotApproveWithAFactorOfItsOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bank, budget := w.addPayer("bank"), w.addApp("budget", clients.Powers{Scopes: []clients.Scope{clients.Account}})
	app := w.browserOf(NewPhone()).Open(budget.Authorize("scope", "openid account")).Redeem(budget).Device
	itsOwn := w.TryPasskey(w.AddPasskey(app, authenticator)).Device("")
	w.Set(itsOwn, "pin-code", byPin).Want(204)
	asked := bank.ask(itsOwn)
	Equal(t, "its methods", w.Approvals(itsOwn)[0].Methods, []events.Method{})
	w.TryGive(itsOwn, asked.ID, byPin).WantProblem(403, "FORBIDDEN")
}

func TestBothDoorsRefuseWhatTheyCannotHaveApproved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bank, plain, d, blocked := w.addPayer("bank"), w.addApp("plain", clients.Powers{}), w.userWithSecrets(), w.NewUser()
	w.block(blocked.UserID)
	hidden := strings.Replace(rent, "Anna", `An\u202ena`, 1)
	for want, faults := range map[string][][]string{
		"invalid_authorization_details": {{"authorization_details", hidden}}, "invalid_binding_message": {{"binding_message", "a\nb"}},
		"unknown_user_id": {{"login_hint", d.Phone}, {"login_hint", w.AdminID}}, "access_denied": {{"login_hint", blocked.UserID}},
		"invalid_request": {{"authorization_details", ""}, {"requested_expiry", "0"}, {"id_token_hint", "x"}, {"request", "x"}},
		"invalid_scope":   {{"scope", "approvals"}}, "invalid_target": {{"resource", "other"}},
		"invalid_client": {{"client_secret", "wrong"}},
	} {
		for _, fault := range faults {
			Equal(t, fault[0], errorOf(w.TryAsk(bank.RelyingParty, d.UserID, rent, fault...)), want)
		}
	}
	Equal(t, "without the scope", []string{errorOf(w.TryAsk(plain, d.UserID, rent)),
		errorOf(push(w.Client, plain, "authorization_details", rent))},
		[]string{"unauthorized_client", "unauthorized_client"})
	Equal(t, "pushed", errorOf(push(w.Client, bank.RelyingParty, "authorization_details", hidden)), "invalid_authorization_details")
	Equal(t, "a mistyped hint", errorOf(push(w.Client, bank.RelyingParty, "authorization_details", rent, "login_hint", d.UserID[1:])),
		"invalid_request")
	Equal(t, "not pushed", w.browserOf(NewPhone()).Open(bank.Authorize("authorization_details", rent)).Answer("error"), "invalid_request")
	Equal(t, "for a token", errorOf(w.AsApp(bank.RelyingParty, "/oauth/token", "grant_type", "client_credentials",
		"authorization_details", rent)),
		"invalid_authorization_details")

	asked, newcomer := w.Ask(bank.RelyingParty, d.UserID, rent, "requested_expiry", "60"), w.SignIn(d.Phone)
	w.Spend(bank.token(), asked.ID, hidden).WantInvalid("authorizationDetails")
	w.TryGive(d, "7", byPin).WantInvalid("id")
	w.TryGive(d, asked.ID, w.RequestCode(d.Phone).Proof()).Want(400)
	w.TryGive(w.userWithSecrets(), asked.ID, byPin).Want(404)
	w.TryGive(newcomer, asked.ID, byPin).WantProblem(403, "IDENTITY_ON_PROBATION")
	w.Do("GET", MePath+"/approvals", "", Bearer(newcomer.Access)).WantProblem(403, "IDENTITY_ON_PROBATION")
	w.advance(time.Minute)
	w.TryGive(d, asked.ID, byPin).WantProblem(409, "IDENTITY_APPROVAL_CLOSED")
	Equal(t, "too late", bank.poll(asked), "expired_token")
}

func TestARevocationABlockAndAnUndoCancelWhatIsNotSpent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bank := w.addPayer("bank")
	for what, do := range map[string]func(Device){
		"a revocation": func(d Device) { w.Revoke(d.UserID, "").Want(200) },
		"a block":      func(d Device) { w.block(d.UserID); w.act(d.UserID, "unblock") },
		"an undo": func(d Device) {
			w.Admin("POST", "/users/"+d.UserID+"/security/reset", Object("undoSince", w.now().Format(time.RFC3339))).Want(200)
		},
		"signing out everywhere": func(d Device) { w.SignOut(d, `{"allDevices": true}`).Want(204) },
	} {
		d := w.userWithSecrets()
		given, waiting := bank.given(d), bank.ask(d)
		do(d)
		Equal(t, "after "+what, []string{bank.spend(given.ID).Outcome(), bank.poll(given), bank.poll(waiting)},
			[]string{"IDENTITY_APPROVAL_CLOSED", "access_denied", "access_denied"})
	}
	given := bank.given(w.userWithSecrets())
	w.exec("truncate short_lived")
	Equal(t, "after a failover", []string{bank.spend(given.ID).Outcome(), bank.poll(given)},
		[]string{"IDENTITY_APPROVAL_CLOSED", "access_denied"})
}

func TestARestoreMakesNoApprovalSpendableAgain(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	w := newWorld(t)
	bank, d := w.addPayer("bank"), w.userWithSecrets()
	given, waiting := bank.given(d), bank.ask(d)
	backup, token := w.backUp(), bank.token()
	bank.spend(given.ID).Want(200)
	w.awaitReader(subscription.Recorder)
	w.goBackTo(backup)
	w.Spend(token, given.ID, rent).Want(503)
	Equal(t, "what is left", w.restore(), map[string]string{d.UserID: string(user.NeedsEvidence)})
	bank.spend(given.ID).WantProblem(409, "IDENTITY_APPROVAL_CLOSED")
	w.TryGive(w.SignIn(d.Phone, d.Known()), waiting.ID, byPin).WantProblem(409, "IDENTITY_APPROVAL_CLOSED")
}

func TestIDidNotAskForThisStopsThatClientAndRaisesAFinding(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Findings = true })
	bank, shop, d := w.addPayer("bank"), w.addPayer("shop"), w.userWithSecrets()
	declined := bank.ask(d)
	w.Decline(d, declined.ID, "").Want(204)
	unasked, another, _, shops := bank.ask(d), bank.ask(d), bank.ask(d), shop.ask(d)
	w.TryAsk(bank.RelyingParty, d.UserID, rent).Want(429)
	w.wantFindings("after a plain no")

	w.Decline(d, unasked.ID, "?unasked=true").Want(204)
	Equal(t, "the polls", []string{bank.poll(declined), bank.poll(unasked), bank.poll(another), shop.poll(shops)},
		[]string{"access_denied", "access_denied", "access_denied", "authorization_pending"})
	Equal(t, "it asks again", errorOf(w.TryAsk(bank.RelyingParty, d.UserID, rent)), "access_denied")
	found := w.wantFindings("after that", "Open UnaskedApproval  1")[0]
	Equal(t, "whom it names", fmt.Sprint(found.By, found.ClientID, found.UserIDs), "clientbank["+d.UserID+"]")
	w.Admin("GET", "/findings/"+found.ID.String()+"/accounts", "").Want(200)
	w.advance(time.Hour)
	bank.ask(d)
	w.erase(d.UserID)
	Equal(t, "the ledger after an erasure", w.verify("").Intact, true)
}

// toApprove brings a pushed request to a browser.
func (p payer) toApprove(b *Browser, more ...string) *Browser {
	return b.Open(pushedPath(p.RelyingParty, push(p.w.Client, p.RelyingParty, append(more, "authorization_details", rent)...)))
}

func TestAPushedPaymentIsApprovedOnAPageThatShowsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bank, c := w.addPayer("bank"), w.newCustomer().withPin()
	b := bank.toApprove(c.Browser, "login_hint", c.UserID).SignIn(c.Phone).Says("This device is new").DoesNotSay("Anna Schmidt")
	b.Follow("Use my PIN").Type(pin).Says("The Bank").Says("1\u00a0250.50 EUR").Says("Anna Schmidt").Says("DE89 3704 0044 0532 0130 00")
	b.Tab().Follow("Русский").Says("1\u00a0250,50 EUR").Follow("English")
	Equal(t, "on her phone", len(w.Approvals(c.Device)), 0)
	page := b.Follow("Approve", "value", "000000").Says("That PIN is not right").At.String()
	code := b.Follow("Approve", "value", pin).Answer("code")
	tokens := w.TryRedeem(bank.RelyingParty, code)
	claims := claimsOfApproval(t, tokens)
	Equal(t, "the token", []string{claims.Method, claims.Level, As[OAuthAnswer](tokens).Refresh}, []string{"PinCode", "aal1", ""})
	Equal(t, "the code again", errorOf(w.TryRedeem(bank.RelyingParty, code)), "invalid_grant")
	Equal(t, "the app's sessions", len(w.Sessions(c.UserID, "status=Active")), 2)
	bank.spend(claims.ID).Want(200)
	b.Open(page).Says("the approval has been used")
	b.Open("/account/activity").Says("Approved with the PIN").Says("Anna Schmidt")
	w.advance(16 * time.Minute)
	Equal(t, "the page, much later", b.Open(page).Answer("error"), "invalid_request_uri")

	Equal(t, "she declines", bank.toApprove(b).Follow("Decline").Answer("error"), "access_denied")
	Equal(t, "without a page", bank.toApprove(b, "prompt", "none").Answer("error"), "interaction_required")
	bank.toApprove(b, "acr_values", "aal2").Says("Set up one of these").DoesNotSay("Enter your PIN")
	for _, hint := range []string{c.UserID, c.Phone} {
		other := bank.toApprove(w.NewBrowser(), "login_hint", hint).SignIn(NewPhone())
		Equal(t, "someone else signs in", other.Answer("error"), "login_required")
		bank.toApprove(other, "login_hint", hint).Says("expects another").DoesNotSay("Continue")
	}

	page = bank.toApprove(b).At.String()
	bank.spend(claimsOfApproval(t, w.TryRedeem(bank.RelyingParty, b.Follow("Approve", "value", pin).Answer("code"))).ID).Want(200)
	b.Open(page).Follow("I did not ask for this", "unasked", "1").Says("cannot be taken back")
	Equal(t, "after her report", bank.toApprove(b).Answer("error"), "access_denied")
}

func TestSomeoneWithOnlyHerNumberSetsAPinOnTheWayToApproving(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bank := w.addPayer("bank")
	b := bank.toApprove(w.browserOf(NewPhone())).Follow("Set a PIN").Type(pin).Says("Anna Schmidt").Follow("Approve", "value", pin)
	Equal(t, "the factor's age", claimsOfApproval(t, w.TryRedeem(bank.RelyingParty, b.Answer("code"))).FactorAge, 0)
}

func TestARequestShowsItsSupervisorWhetherTheCallerWasVerified(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, agent, colleague, boss := w.userWithSecrets(), w.Enter("role", "support"), w.Enter("role", "investigator"),
		w.Enter("role", "supervisor")
	verify := func(d Device) *Response {
		return agent.Call("POST", "/users/"+d.UserID+"/caller/verify", Object("reason", "Ticket 7"))
	}
	seen := func(by Staff) wire.Caller { return *boss.Request(by.Ask(wishFor("reset", d))).Caller }
	verify(w.NewUser()).WantInvalid("userId")
	Equal(t, "nobody has tried", seen(agent).Status, wire.CallerNotAsked)

	w.advance(time.Minute)
	verify(d).Want(200)
	number, waiting := As[wire.Caller](agent.Call("GET", "/users/"+d.UserID+"/caller", "").Want(200)).Number, w.Approvals(d)[0]
	Equal(t, "what she is asked", waiting.AuthorizationDetails[0].Text, "Я сейчас говорю с поддержкой PIN, и мне назвали число "+number+".")
	Equal(t, "before her answer", seen(agent), wire.Caller{Status: wire.CallerWaiting, AskedAt: w.now()})
	w.TryGive(d, waiting.ID.String(), byPin).Want(204)
	w.Spend(w.addPayer("bank").token(), waiting.ID.String(),
		"["+Object("type", "action", "text", waiting.AuthorizationDetails[0].Text)+"]").Want(404)
	Equal(t, "a colleague's caller", seen(colleague).Status, wire.CallerNotAsked)
	verified := agent.Ask(wishFor("reset", d))
	Equal(t, "after it", *boss.Request(verified).Caller.Verified,
		events.Assent{At: w.now(), Method: events.PinCode, FactorAge: 60, DeviceTrustAge: 60})
	second := agent.Ask(wishFor("reset", d))
	Equal(t, "a second request", boss.Request(second).Caller.Status, wire.CallerUsed)

	verify(d).Want(200)
	stale := Object("seen", boss.Request(verified).Seen)
	w.Decline(d, w.Approvals(d)[0].ID.String(), "?unasked=true").Want(204)
	Equal(t, "she is not the caller", []wire.CallerStatus{seen(agent).Status, seen(colleague).Status},
		[]wire.CallerStatus{wire.CallerDenied, wire.CallerDenied})
	verify(d).WantProblem(429, "IDENTITY_APPROVAL_UNWANTED")
	Equal(t, "a request that still waits", boss.Request(verified).Caller.Status, wire.CallerDenied)
	boss.Call("POST", verified+"/approve", stale).WantProblem(409, "IDENTITY_ACCOUNT_CHANGED")
	boss.Call("POST", second+"/decline", Object("reason", "Not her")).Want(200)
	Equal(t, "once it is declined", boss.Request(second).Caller.Status, wire.CallerDenied)
	Equal(t, "once it is approved all the same", boss.Approve(verified).Caller.Status, wire.CallerDenied)
}
