package acceptance

import (
	"cmp"
	"slices"
	"time"

	"pgregory.net/rapid"

	. "pin.internal/identity/test/apitest"
)

func (s *sequence) takeAnotherDevice(t *rapid.T) {
	d, _ := s.pickDevice(t)
	s.held = rapid.SampledFrom([]Device{d.generations[0], d.generations[0], {}}).Draw(t, "held")
}

func (s *sequence) secondFactor(t *rapid.T, token string) {
	try := func(code string, right bool) {
		s.welcomed(t, s.on(t).TrySecondFactor(token, "recoveryCode", code, s.held.Known()),
			s.m.tryRecoveryCode(s.caller(), right, s.w.now()), strongProof)
	}
	for range rapid.SampledFrom([]int{0, 1, 10}).Draw(t, "wrong second factors") {
		try("wrong", false)
	}
	if len(s.m.app.RecoveryCodes) > 0 {
		try(s.m.app.RecoveryCodes[0], true)
	}
}

// sensitive returns a device that may change the account's factors, or nil if the one that it tried was rightly refused.
func (s *sequence) sensitive(t *rapid.T) (*modelDevice, Device) {
	d, generation := s.pickDevice(t)
	refusal := s.m.authorize(d, generation, true, s.w.now())
	expect(t, s.on(t).Post(d.generations[generation], "passkeys/options", "").Outcome(), cmp.Or(refusal, "200"))
	if refusal != "" {
		return nil, Device{}
	}
	return d, d.generations[generation]
}

func (s *sequence) addFactor(t *rapid.T) {
	switch d, as := s.sensitive(t); {
	case d == nil:
	case s.m.passkey == nil && rapid.Bool().Draw(t, "a passkey"):
		s.m.passkey = s.on(t).AddPasskey(as, authenticator)
	case s.m.app == nil:
		keep := slices.DeleteFunc([]*Passkey{s.m.passkey}, func(p *Passkey) bool { return p == nil })
		s.m.app, s.m.firstFactorAt = new(s.on(t).AddApp(as, s.w.now(), keep...)), time.Time{}
		s.m.revoke(d, s.w.now())
	default:
		s.on(t).Set(as, "strong-sign-in", `{"enabled": false}`).Want(204)
		s.m.app, s.m.firstFactorAt = nil, time.Time{}
	}
}

func (s *sequence) usePasskey(t *rapid.T) {
	if s.m.passkey == nil {
		return
	}
	answer := s.on(t).Assertion(s.m.passkey)
	if rapid.Bool().Draw(t, "to sign in") {
		want := map[bool]string{true: "IDENTITY_USER_BLOCKED", false: "200"}[s.m.barred()]
		s.welcomed(t, s.on(t).Do("POST", PasskeyPath, answer, s.held.Known()), want, strongProof)
		return
	}
	d, _ := s.pickDevice(t)
	newest := len(d.generations) - 1
	got, want := s.on(t).TryStepUp(d.generations[newest], answer), cmp.Or(s.m.authorize(d, newest, false, s.w.now()), "200")
	if expect(t, got.Outcome(), want); want == "200" {
		d.generations[newest].Access, d.proofs[newest] = got.Device("").Access, modelProof{s.w.now(), true}
	}
}

func (s *sequence) move(t *rapid.T) {
	if d, as := s.sensitive(t); d != nil {
		old, r := s.phone, s.on(t)
		s.phone = NewPhone()
		s.on(t).Post(as, "phone/confirm", r.RequestMove(as, s.phone).Proof()).Want(200)
		s.m.revoke(d, s.w.now())
		s.m.spendCodes()
		expect(t, s.on(t).TryPin(old, pin).Outcome(), "IDENTITY_SIGN_IN_FAILED")
	}
}
