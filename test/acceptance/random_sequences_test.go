package acceptance

import (
	"cmp"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

// The defaults make it quick and the same every time. Try -rapid.seed=0 -rapid.checks=500.
func init() {
	checks := fmt.Sprint(machine.Rounds(4, 12))
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": checks, "rapid.steps": "60", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

func TestRandomCommandsAgreeWithTheModel(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		replicas := []*replica{w.replica, w.addReplica()}
		rapid.Check(t, func(t *rapid.T) {
			s := &sequence{w: w, replicas: replicas, phone: NewPhone()}
			s.begin(t)
			t.Repeat(map[string]func(*rapid.T){
				"request a code": s.requestCode, "confirm": s.confirm, "sign in": s.signIn, "guess": s.guess, "refresh": s.refresh,
				"refresh again": s.refresh, "sign out": s.signOut, "end a device": s.endDevice, "change the account": s.changeAccount,
				"revoke one": s.revokeOne, "admin": s.admin, "wait": s.wait, "compare": s.compare,
				"take another device": s.takeAnotherDevice, "add a factor": s.addFactor, "use a passkey": s.usePasskey, "move": s.move,
			})
			s.compare(t)
		})
	})
}

// sequence sends each command to a random replica, and to the model.
type sequence struct {
	w        *world
	replicas []*replica
	phone    string
	m        *model
	// held is the device on which sign-ins are tried, or the zero one for a stranger's.
	held Device
}

func (s *sequence) caller() *modelCaller { return s.m.callerOf(s.held.Token, s.w.now()) }

func (s *sequence) on(t *rapid.T) *replica {
	return s.replicas[rapid.IntRange(0, 1).Draw(t, "replica")]
}

func (s *sequence) pickDevice(t *rapid.T) (d *modelDevice, generation int) {
	d = s.m.devices[max(0, len(s.m.devices)-1-rapid.IntRange(0, 2).Draw(t, "device"))]
	return d, max(0, len(d.generations)-1-rapid.SampledFrom([]int{0, 0, 0, 1, 6}).Draw(t, "generations back"))
}

func expect[T any](t *rapid.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("the service says %v, the model %v", got, want)
	}
}

func (s *sequence) begin(t *rapid.T) {
	s.m = &model{secrets: map[string]string{}}
	s.signIn(t)
	s.w.Set(s.m.devices[0].generations[0], "pin-code", Object("pinCode", pin)).Want(204)
	s.m.secrets["pinCode"] = pin
}

// signedIn takes the answer to a first factor, and what it would be without strong sign-in.
func (s *sequence) signedIn(t *rapid.T, answer *Response, want string, shown modelEvidence) {
	if want == "200" && s.m.app != nil {
		s.m.firstFactorAt = s.w.now()
		s.secondFactor(t, answer.SecondFactorToken())
	} else {
		s.welcomed(t, answer, want, shown)
	}
}

func (s *sequence) welcomed(t *rapid.T, answer *Response, want string, shown modelEvidence) {
	expect(t, answer.Outcome(), want)
	if want == "200" {
		d := answer.Device(s.phone)
		d.Token, _, _ = strings.Cut(d.Token, ".")
		expect(t, d.UserID, cmp.Or(s.m.userID, d.UserID))
		expect(t, d.Token == s.held.Token, s.caller() != &s.m.strangers)
		onProbation := s.m.startsOnProbation(s.caller(), shown)
		expect(t, Claims(d.Access).Probation, onProbation)
		if s.m.welcome(d, s.caller(), shown == strongProof, s.w.now()); onProbation {
			s.serveProbation(t, s.m.devices[len(s.m.devices)-1], shown)
		}
	}
}

func (s *sequence) requestCode(t *rapid.T) {
	r := s.on(t)
	if ticket := r.AskForCode(s.phone, s.held.Known()); s.m.gate(s.caller(), s.w.now()) == "IDENTITY_USER_LOCKED_OUT" {
		expect(t, ticket.Outcome(), "IDENTITY_USER_LOCKED_OUT")
	} else {
		s.codeRequested(r, ticket)
	}
}

func (s *sequence) codeRequested(r *replica, ticket *Response) {
	client := *r.Client
	if s.m.barred() {
		client.LatestCode = func(string) string { return "123456" }
	}
	s.m.codes = append(s.m.codes,
		&modelCode{Code: client.CodeOf(s.phone, ticket), askedBy: s.caller(), expires: s.w.now().Add(5 * time.Minute), sent: !s.m.barred()})
}

func (s *sequence) signIn(t *rapid.T) {
	s.requestCode(t)
	code := s.m.codes[len(s.m.codes)-1]
	s.tryCode(t, code.Code, code, code)
}

func (s *sequence) confirm(t *rapid.T) {
	named := max(0, len(s.m.codes)-1-rapid.IntRange(0, 3).Draw(t, "request"))
	code, typed := s.m.codes[named], s.m.codes[max(0, named-rapid.IntRange(0, 1).Draw(t, "code"))]
	for range rapid.IntRange(0, 5).Draw(t, "wrong tries") {
		s.tryCode(t, code.Wrong(), code, nil)
	}
	s.tryCode(t, Code{RequestID: code.RequestID, Digits: typed.Digits}, code, typed)
}

func (s *sequence) tryCode(t *rapid.T, sent Code, named, typed *modelCode) {
	sent.Phone = s.phone
	shown := smsAlone
	if typed != nil && typed.afterPassword {
		shown = smsAndSecret
	}
	s.signedIn(t, s.on(t).Confirm(sent.Form(), s.held.Known()), s.m.confirmCode(s.caller(), named, typed, s.w.now()), shown)
}

func (s *sequence) guess(t *rapid.T) {
	kind := rapid.SampledFrom([]string{"pinCode", "pinCode", "password"}).Draw(t, "kind")
	guesses := slices.Repeat([]string{"00000001"}, rapid.SampledFrom([]int{0, 1, 1, 10}).Draw(t, "wrong tries"))
	if s.m.secrets[kind] != "" && rapid.Bool().Draw(t, "then the right one") {
		guesses = append(guesses, s.m.secrets[kind])
	}
	path := ConfirmSignInPath
	if kind == "password" && rapid.Bool().Draw(t, "by verify-sign-in-password") {
		path = verifyPasswordPath
	}
	for _, guess := range guesses {
		r, want := s.on(t), s.m.trySecret(s.caller(), kind, guess, path == verifyPasswordPath, s.w.now())
		if answer := r.Do("POST", path, Object("phoneNumber", s.phone, kind, guess), s.held.Known()); want == "200" && s.m.twoFactor {
			s.codeRequested(r, answer)
			s.m.codes[len(s.m.codes)-1].afterPassword = true
		} else {
			s.signedIn(t, answer, want, secretAlone)
		}
	}
}

func (s *sequence) refresh(t *rapid.T) {
	d, generation := s.pickDevice(t)
	answer, newest := s.on(t).TryRefresh(d.generations[generation]), len(d.generations)-1
	expect(t, answer.Outcome(), s.m.refresh(d, generation, s.w.now()))
	if answer.Status != 200 {
		return
	}
	if generation == newest {
		d.generations, d.createdAt = append(d.generations, answer.Device(s.phone)), append(d.createdAt, s.w.now())
		d.proofs = append(d.proofs, d.proofs[newest])
	} else {
		expect(t, answer.Device(s.phone).Refresh, d.generations[newest].Refresh)
	}
}

func (s *sequence) signOut(t *rapid.T) {
	d, generation := s.pickDevice(t)
	all, want := rapid.Bool().Draw(t, "all devices"), "UNAUTHORIZED"
	if d.tokenValid(generation, s.w.now()) {
		if all && d.live(s.w.now()) {
			s.m.revoke(d, s.w.now())
		}
		want, d.revoked = "204", true
		for _, other := range s.m.devices {
			other.revoked = other.revoked || all && !slices.Contains(d.later, other)
		}
	}
	expect(t, s.on(t).SignOut(d.generations[generation], fmt.Sprintf(`{"allDevices": %t}`, all)).Outcome(), want)
}

func (s *sequence) endDevice(t *rapid.T) {
	d, generation := s.pickDevice(t)
	target, named := s.pickDevice(t)
	want := cmp.Or(s.m.authorize(d, generation, false, s.w.now()), "204")
	if want == "204" {
		if d.revoked = d == target; target.live(s.w.now()) {
			s.m.cancelCodes(s.w.now())
		}
		s.m.end(target, s.w.now())
	}
	expect(t, s.on(t).Do("DELETE", MePath+"/sessions/"+target.generations[named].SessionID, "",
		Bearer(d.generations[generation].Access)).Outcome(), want)
}

func (s *sequence) changeAccount(t *rapid.T) {
	d, generation := s.pickDevice(t)
	as, what := d.generations[generation], rapid.SampledFrom([]string{"pinCode", "password", "two-factor", "name"}).Draw(t, "what")
	refusal := s.m.authorize(d, generation, what != "name", s.w.now())
	switch what {
	case "name":
		expect(t, s.on(t).Do("PATCH", MePath, Object("firstName", "Анна"), Bearer(as.Access)).Outcome(), cmp.Or(refusal, "200"))
	case "two-factor":
		expect(t, s.on(t).Set(as, what, fmt.Sprintf(`{"enabled": %t}`, !s.m.twoFactor)).Outcome(), cmp.Or(refusal, "204"))
		s.m.twoFactor = s.m.twoFactor != (refusal == "")
	default:
		value := rapid.SampledFrom([]string{"73918465", "83057129"}).Draw(t, "secret")
		path := map[string]string{"pinCode": "pin-code", "password": "password"}[what]
		expect(t, s.on(t).Set(as, path, Object(what, value)).Outcome(), cmp.Or(refusal, "204"))
		if refusal != "" {
			return
		}
		if s.m.firstFactorAt = (time.Time{}); s.m.secrets[what] != "" {
			s.m.revoke(d, s.w.now())
		}
		s.m.secrets[what] = value
	}
}

func (s *sequence) revokeOne(t *rapid.T) {
	d, generation := s.pickDevice(t)
	follow, want := rapid.Bool().Draw(t, "follow rotation"), 0
	if d.live(s.w.now()) && (follow || generation == len(d.generations)-1) {
		want = 1
		s.m.cancelCodes(s.w.now())
		s.m.end(d, s.w.now())
	}
	body := fmt.Sprintf(`{"sessionId": %q, "followRotation": %t}`, d.generations[generation].SessionID, follow)
	expect(t, s.on(t).Revoke(s.m.userID, body).Result().RevokedSessionsCount, want)
}

func (s *sequence) admin(t *rapid.T) {
	m, method, want := s.m, "POST", []string(nil)
	action := rapid.SampledFrom([]string{
		"/unblock", "/sessions/revoke", "/unblock", "/block", "/unblock", "/security/reset", "?mode=erase", "/unlock", "?mode=archive",
	}).Draw(t, "action")
	if action != "/unblock" && action != "/unlock" {
		want = m.revoke(nil, s.w.now())
	}
	switch {
	case action == "/block" && !m.barred():
		m.status, m.statusBeforeBlock = "Blocked", m.status
	case action == "/unblock" && m.status == "Blocked":
		m.status = m.statusBeforeBlock
	case action == "/security/reset":
		m.secrets, m.twoFactor, m.app, m.passkey = map[string]string{}, false, nil, nil
		m.spendCodes()
		m.unlock()
	case action == "/unlock":
		m.unlock()
	case action[0] == '?':
		method, m.status = "DELETE", "Archived"
	}
	result := s.on(t).Admin(method, "/users/"+m.userID+action, "").Result()
	expect(t, append(slices.Sorted(slices.Values(result.RevokedSessionIDs)), result.Status), append(want, m.status))
	if action == "?mode=erase" {
		s.begin(t)
	}
}

func (s *sequence) wait(t *rapid.T) {
	s.w.advance(rapid.SampledFrom([]time.Duration{time.Second, 9 * time.Second, 5 * time.Minute, 15 * time.Minute, 29 * day,
		30 * day}).Draw(t, "jump"))
}

func (s *sequence) compare(t *rapid.T) {
	var listed []string
	for _, session := range s.on(t).Sessions(s.m.userID, "status=Active") {
		listed = append(listed, session.ID)
	}
	slices.Sort(listed)
	expect(t, listed, s.m.active(s.w.now()))
}
