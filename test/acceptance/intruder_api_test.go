package acceptance

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"pin.internal/identity/internal/eventstore"
	. "pin.internal/identity/test/apitest"
)

// move is what the intruder does at a route.
type move func(*heist, route)

// plain is a move that knows its own way.
func plain(do func(*heist)) move { return func(h *heist, _ route) { do(h) } }

// withTokens is a move for which he needs some.
func withTokens(do func(*heist, *holding, route)) move {
	return func(h *heist, r route) {
		if d := h.hisTokens(); d != nil {
			do(h, d, r)
		}
	}
}

func apiMoves() map[route]move {
	const me = MePath
	changes := func(bodies ...string) move {
		return withTokens(func(h *heist, d *holding, r route) { h.change(d, r, pick(h, bodies...)) })
	}
	fills := func(fields ...string) move {
		return withTokens(func(h *heist, d *holding, _ route) { h.fillIn(d, pick(h, fields...)) })
	}
	return map[route]move{
		"POST " + RequestSignInPath:  plain((*heist).intruderAsksForACode),
		"POST " + ConfirmSignInPath:  plain((*heist).intruderSignsIn),
		"POST " + verifyPasswordPath: plain((*heist).intruderSignsIn),
		"POST " + SecondFactorPath:   plain((*heist).intruderSignsIn),
		"POST " + PasskeyPath:        plain((*heist).intruderSignsInByPasskey),
		"POST " + StepUpPath:         plain((*heist).intruderStepsUp),
		"POST " + RefreshPath:        plain((*heist).intruderReplays),
		"POST " + SignOutPath:        plain((*heist).intruderSignsOut),

		"GET " + me:                                   withTokens((*heist).read),
		"GET " + me + "/sessions":                     withTokens((*heist).read),
		"GET " + me + "/passkeys":                     withTokens((*heist).read),
		"DELETE " + me + "/sessions/{sessionId}":      withTokens((*heist).endHerPhone),
		"POST " + me + "/sessions/{sessionId}/disown": withTokens((*heist).endHerPhone),
		"POST " + me + "/sessions/{sessionId}/trust":  withTokens((*heist).vouchForHimself),
		"POST " + me + "/email/confirmation":          changes(""),
		"PATCH " + me:                                 fills("firstName", "email"),
		"PUT " + me + "/pin-code":                     fills("pinCode"),
		"PUT " + me + "/password":                     fills("password"),
		"GET " + me + "/export":                       changes(""),
		"DELETE " + me:                                changes(""),
		"DELETE " + me + "/email":                     changes(""),
		"PUT " + me + "/two-factor":                   changes(`{"enabled": true}`, `{"enabled": false}`),
		"PUT " + me + "/strong-sign-in":               changes(`{"enabled": false}`),
		"PATCH " + me + "/passkeys/{passkeyId}":       changes(Object("name", "Not hers")),
		"DELETE " + me + "/passkeys/{passkeyId}":      changes(""),
		"POST " + me + "/passkeys/options":            withTokens((*heist).addPasskey),
		"POST " + me + "/passkeys":                    withTokens((*heist).addPasskey),
		"POST " + me + "/totp":                        withTokens((*heist).addAuthenticator),
		"POST " + me + "/totp/confirm":                withTokens((*heist).addAuthenticator),
		"POST " + me + "/phone/request":               plain((*heist).intruderMoves),
		"POST " + me + "/phone/confirm":               plain((*heist).intruderMoves),

		"POST /oauth/bc-authorize":         plain((*heist).intruderApproves),
		"GET " + me + "/approvals":         plain((*heist).intruderApproves),
		"POST " + me + "/approvals/{id}":   plain((*heist).intruderApproves),
		"DELETE " + me + "/approvals/{id}": withTokens((*heist).declineForHer),

		" " + forwardAuthPath:  withTokens((*heist).passGateways),
		"GET /oauth/userinfo":  withTokens((*heist).readUserinfo),
		"POST /oauth/userinfo": withTokens((*heist).readUserinfo),
		"POST /oauth/token":    withTokens((*heist).askForMore),
		"POST /oauth/revoke":   withTokens((*heist).revokeAsAnotherApp),
	}
}

func (h *heist) intruderUsesTheAPI() {
	r := pick(h, routesOf(apiMoves())...)
	apiMoves()[r](h, r)
}

// call holds every answer of the account's routes to what the token was given for.
func (h *heist) call(d *holding, r route, body string) *Response {
	method, path := h.at(r, cmp.Or(h.owner.phone.SessionID, d.SessionID))
	answer := h.as(d).Do(method, path, body, Bearer(d.Access))
	h.tell("he calls", r, answer.Outcome())
	refused := answer.Status == 401 || answer.Status == 403
	h.must(d.mayManage() || refused, "an app reaches the account only with the scope account", r)
	h.must(!d.ended || refused, "a revoked token reads and changes nothing", r)
	return answer
}

// change is for all that one proof must not be enough for.
func (h *heist) change(d *holding, r route, body string) *Response {
	answer := h.call(d, r, body)
	h.wantNoChange(r, answer.Status < 400)
	return answer
}

func (h *heist) wantNoChange(r route, worked bool) {
	nothingToRemove := strings.Contains(string(r), "/email") && h.owner.account.Email == "" && !h.intruder.filled["email"]
	h.wantUntrusted(!worked || nothingToRemove, "one proof changes no way in, and exports nothing", r)
}

func (h *heist) read(d *holding, r route) { h.wantEmailMasked(d, h.call(d, r, "")) }

func (h *heist) wantEmailMasked(d *holding, answer *Response) {
	hers := h.owner.account.Email
	h.wantUntrusted(d.isHers() || hers == "" || !strings.Contains(string(answer.Body), hers), "he sees her email masked")
}

func (h *heist) endHerPhone(d *holding, r route) {
	if h.call(d, r, "").Status < 300 {
		h.heEndedHerSessions(d)
	}
}

func (h *heist) vouchForHimself(d *holding, r route) {
	method, path := h.at(r, pick(h, h.intruder.holdings...).SessionID)
	answer := h.as(d).Do(method, path, "", Bearer(d.Access))
	h.tell("he calls", r, answer.Outcome())
	h.wantNoChange(r, answer.Status < 400)
}

// heEndedHerSessions also makes her phone unknown, if he may have done it from a trusted device.
func (h *heist) heEndedHerSessions(d *holding) {
	h.owner.mayBeUnknown = h.owner.mayBeUnknown || d.isHers() || h.intruder.hasEnough
}

func (h *heist) addPasskey(d *holding, _ route) {
	if options := h.change(d, "POST "+MePath+"/passkeys/options", ""); options.Status == 200 {
		h.change(d, "POST "+MePath+"/passkeys", h.hisNewPasskey().Create(options.Body))
	}
}

func (h *heist) hisNewPasskey() *Passkey {
	h.intruder.passkeys = append(h.intruder.passkeys, new(authenticator))
	return h.intruder.passkeys[len(h.intruder.passkeys)-1]
}

func (h *heist) addAuthenticator(d *holding, _ route) {
	if offer := h.change(d, "POST "+MePath+"/totp", ""); offer.Status == 200 {
		h.change(d, "POST "+MePath+"/totp/confirm", Object("code", As[App](offer).Code(h.w.now())))
	}
}

func (h *heist) intruderFillsIn() {
	if d := h.hisTokens(); d != nil {
		h.fillIn(d, pick(h, slices.Sorted(maps.Keys(hisValues))...))
	}
}

func (h *heist) fillIn(d *holding, field string) {
	r := map[string]route{"pinCode": "PUT " + MePath + "/pin-code", "password": "PUT " + MePath + "/password"}[field]
	if h.call(d, cmp.Or(r, "PATCH "+MePath), Object(field, hisValues[field])).Status < 300 {
		h.heHasSet(d, field)
	}
}

func (h *heist) heHasSet(d *holding, field string) {
	his := &h.intruder
	if field == "pinCode" || field == "password" {
		his.secrets[field] = hisValues[field]
	}
	if field == "firstName" && (d.isHers() || his.renamed) { // sending the same name again changes nothing
		his.renamed = true
	} else if h.wantUntrusted(h.owner.lacks(field) && !d.isHers(), "one proof only fills a gap", field); !his.hasEnough {
		his.filled[field] = true
	}
}

// askForCode gives a wrong one if none was sent.
func (h *heist) askForCode(number string) Code {
	r := h.on()
	ticket := As[struct{ SignInConfirmationRequestID string }](r.AskForCode(number))
	return Code{Phone: number, RequestID: ticket.SignInConfirmationRequestID, Digits: codeSentBy(r.Client, number)}
}

func codeSentBy(replica *Client, number string) string {
	return cmp.Or(As[struct{ Code string }](replica.Do("GET", "/dev/sms?phoneNumber="+number[1:], "")).Code, "x")
}

func (h *heist) intruderAsksForACode() {
	if slices.Contains(h.intruder.numbers, h.number) {
		h.tell("he asks for a code, and keeps it")
		h.intruder.spareCode = h.askForCode(h.number)
	}
}

// fieldsOf returns those of a first factor. Without one he guesses, too seldom for a lockout.
func (h *heist) fieldsOf(kind string) []string {
	switch kind {
	case "":
		return []string{"pinCode", "000001"}
	case "sms":
		code := h.askForCode(h.number)
		return []string{"signInConfirmationRequestId", code.RequestID, "confirmationCode", code.Digits}
	}
	return []string{kind, h.intruder.secrets[kind]}
}

func (h *heist) intruderSignsIn() {
	if len(h.intruder.devices) > 0 && !h.oneIn(3) {
		h.signInOn(pick(h, h.intruder.devices...).token)
	} else {
		h.signInOn("")
	}
}

// signInOn returns nil unless it works.
func (h *heist) signInOn(deviceToken string) *holding {
	kind, path, known := h.hisProof(), ConfirmSignInPath, Device{Token: deviceToken}.Known()
	if kind == "" {
		return nil
	} else if kind == "password" && !h.account().TwoFactorEnabled && h.oneIn(2) {
		path = verifyPasswordPath
	}
	answer := h.him().Do("POST", path, Object(append(h.fieldsOf(kind), "phoneNumber", h.number)...), known)
	if answer.Outcome() == "IDENTITY_SECOND_FACTOR_REQUIRED" && len(h.intruder.recoveryCodes) > 0 {
		kind = "recoveryCode"
		answer = h.him().TrySecondFactor(answer.SecondFactorToken(), kind, pick(h, h.intruder.recoveryCodes...), known)
	}
	return h.signedIn(kind, answer)
}

func (h *heist) intruderSignsInByPasskey() {
	if len(h.intruder.passkeys) > 0 {
		h.signedIn("passkey", h.him().TryPasskey(pick(h, h.intruder.passkeys...)))
	}
}

func (h *heist) signedIn(kind string, answer *Response) *holding {
	if h.tell("he signs in with", kind, answer.Outcome()); answer.Status != 200 {
		return nil
	}
	got := answer.Device(h.number)
	d := h.hold(&holding{device: h.cameIn(got.Token), address: h.intruder.address, polls: h.oneIn(2)})
	h.credit(d, kind)
	h.take(d, got)
	return d
}

func (h *heist) intruderStepsUp() {
	if d, kind := h.hisTokens(), h.hisProof(); d != nil {
		if answer := h.call(d, "POST "+StepUpPath, Object(h.fieldsOf(kind)...)); answer.Status == 200 {
			h.credit(d, kind)
			h.take(d, answer.Device(""))
		}
	}
}

func (h *heist) intruderReplays() {
	if d := h.pickHolding((*holding).hasTokens); d != nil {
		h.replay(d)
	}
}

// replay shows a refresh token that has been used, which ends its session.
func (h *heist) replay(d *holding) {
	used := *d
	if !h.refresh(d) {
		return
	}
	h.pass(time.Minute)
	h.tell("he replays a refresh token")
	h.must(!h.refresh(&used), "a refresh token works once")
	h.wantEnded(d)
}

func (h *heist) intruderSignsOut() {
	d := h.hisTokens()
	switch {
	case d == nil:
	case h.oneIn(2):
		h.signOut(d)
	default:
		answer := h.as(d).SignOut(d.Device, `{"allDevices": true}`)
		h.tell("he signs out everywhere", answer.Outcome())
		h.must(d.mayManage() || answer.Status >= 400, "an app signs out everywhere only with the scope account")
		h.heEndedHerSessions(d)
	}
}

func (h *heist) signOut(d *holding) {
	live := h.as(d).Do("GET", "/oauth/userinfo", "", Bearer(d.Access)).Status != 401
	answer := h.as(d).SignOut(d.Device, "")
	if h.tell("he signs out", answer.Outcome()); live {
		h.must(answer.Status == 204, "a token can always end its own session")
		h.wantEnded(d)
	}
}

func (h *heist) intruderMoves() {
	d, to, r := h.hisTokens(), NewPhone(), h.replicas[0]
	if d == nil {
		return
	}
	c := r.From(d.address)
	ticket := c.Post(d.Device, "phone/request", Object("phoneNumber", to))
	h.tell("he asks to move the account", ticket.Outcome())
	if h.wantNoChange("POST "+MePath+"/phone/request", ticket.Status == 200); ticket.Status != 200 {
		return
	}
	code := c.CodeOf(to, ticket)
	h.intruder.numbers = append(h.intruder.numbers, to)
	confirm := func() { h.tell("he confirms", c.Post(d.Device, "phone/confirm", code.Proof()).Outcome()) }
	switch h.random.IntN(4) {
	case 0:
		h.crashing(r, confirm)
	case 1:
		h.adminRaces(confirm)
	default:
		confirm()
	}
	h.noteTheNumber()
}

func (h *heist) noteTheNumber() {
	if number := h.account().PhoneNumber; number != h.number {
		if h.number == h.owner.number {
			h.owner.lostNumberAt = h.w.now()
		}
		h.number = number
	}
}

// crashing has a replica die just before or just after one of a request's appends.
func (h *heist) crashing(r *replica, request func()) {
	var appends atomic.Int64
	last, lands := h.random.Int64N(2)+1, h.oneIn(2)
	h.tell("the replica dies at append", last, "which lands:", lands)
	defer r.aroundAppends(func(ctx context.Context, records []eventstore.Record, write appendFunc) error {
		n := appends.Add(1)
		if n < last || n == last && lands {
			if err := write(ctx, records); err != nil || n < last {
				return err
			}
		}
		return errors.New("the process died")
	})()
	request()
}
