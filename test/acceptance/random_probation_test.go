package acceptance

import (
	"cmp"
	"slices"
	"time"

	"pgregory.net/rapid"

	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
)

// serveProbation checks what a new device cannot do. Then it tries ways of trusting the device, until the model says that one has worked.
func (s *sequence) serveProbation(t *rapid.T, d *modelDevice, shown modelEvidence) {
	ways := []func(*rapid.T, *modelDevice, modelEvidence) bool{s.stepUpBySecret, s.stepUpByPasskey, s.vouch, s.waitAlone, s.askAnAdmin}
	for _, way := range rapid.Permutation(ways).Draw(t, "ways out of probation") {
		expect(t, s.on(t).Post(d.newest(), "passkeys/options", "").Outcome(), "IDENTITY_ON_PROBATION")
		if way(t, d, shown) {
			break
		}
	}
	s.renew(t, d)
	expect(t, Claims(d.newest().Access).Probation, false)
}

func (d *modelDevice) newest() Device { return d.generations[len(d.generations)-1] }

func (s *sequence) renew(t *rapid.T, d *modelDevice) {
	d.generations = append(d.generations, s.on(t).TryRefresh(d.newest()).Want(200).Device(s.phone))
	d.createdAt, d.proofs = append(d.createdAt, s.w.now()), append(d.proofs, d.proofs[len(d.proofs)-1])
}

// stepUpBySecret helps only a device that has shown an SMS code, on an account with nothing stronger.
func (s *sequence) stepUpBySecret(t *rapid.T, d *modelDevice, shown modelEvidence) bool {
	if s.m.secrets["pinCode"] == "" {
		return false
	}
	d.generations[0].Access = s.on(t).TryStepUp(d.newest(), Object("pinCode", s.m.secrets["pinCode"])).Want(200).Device("").Access
	return shown == smsAlone && !s.m.hasStrongFactor()
}

func (s *sequence) stepUpByPasskey(t *rapid.T, d *modelDevice, _ modelEvidence) bool {
	if s.m.passkey != nil {
		d.generations[0].Access = s.on(t).TryStepUp(d.newest(), s.on(t).Assertion(s.m.passkey)).Want(200).Device("").Access
		d.proofs[0].strong = true
	}
	return s.m.passkey != nil
}

// vouch tries the device that signed in before. Using a trusted device stops the clock of a probation, so an admin ends it if that fails.
func (s *sequence) vouch(t *rapid.T, d *modelDevice, shown modelEvidence) bool {
	other := s.m.devices[slices.Index(s.m.devices, d)-1]
	refusal := s.m.authorize(other, len(other.generations)-1, true, s.w.now())
	expect(t, s.on(t).Post(other.newest(), "sessions/"+d.newest().SessionID+"/trust", "").Outcome(), cmp.Or(refusal, "204"))
	return refusal == "" || s.askAnAdmin(t, d, shown)
}

// waitAlone does nothing if the service says that time cannot help, as after a long sleep of the account.
func (s *sequence) waitAlone(t *rapid.T, d *modelDevice, _ modelEvidence) bool {
	profile := As[wire.Profile](s.on(t).Do("GET", MePath, "", Bearer(d.newest().Access)).Want(200))
	if profile.Probation.Until == nil {
		return false
	}
	expect(t, profile.Probation.Until.Sub(d.createdAt[0]).Round(time.Second), probation)
	s.w.advance(probation)
	return true
}

func (s *sequence) askAnAdmin(t *rapid.T, d *modelDevice, _ modelEvidence) bool {
	s.on(t).Admin("POST", "/users/"+s.m.userID+"/probation/end", Object("sessionId", d.newest().SessionID)).Want(200)
	return true
}
