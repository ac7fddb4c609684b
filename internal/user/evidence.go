package user

import (
	"cmp"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// Evidence is what a session can show of whose it is.
type Evidence struct {
	Assurance Assurance
	// Proved lists every method that was shown, up to that proof.
	Proved []events.Method `json:",omitempty"`
}

// Assurance is when, where and how one proof was given.
type Assurance struct {
	At     time.Time
	Method events.Method
	// Strong is empty if that took only an SMS code, a PIN or a password.
	Strong  events.Method  `json:",omitzero"`
	Passkey id.Passkey     `json:",omitzero"`
	Network events.Network `json:",omitzero"`
}

func (e Evidence) with(proof events.Proof, from events.Network, at time.Time) Evidence {
	return Evidence{
		Assurance{at, cmp.Or(proof.Method, e.Assurance.Method), proof.Strong.Method, proof.Strong.Passkey, from},
		slices.Compact(slices.Sorted(slices.Values(slices.Concat(e.Proved, proof.Methods())))),
	}
}

// stepUp is the latest that a session has made for itself or, if it is a browser's, for one app.
type stepUp struct {
	Evidence
	For events.App `json:",omitzero"`
	// Since is the time of the first of the step-ups in a row that came from this network. Tokens of each may still be in use.
	Since time.Time
	// At first it is only for the holder of one Generation of the session. Once that is rotated, it is Inherited by what follows.
	Generation uint32          `json:",omitzero"`
	Inherited  bool            `json:",omitzero"`
	RetryKey   events.RetryKey `json:",omitzero"`
}

// Latest returns the evidence of the session's own last step-up, or else of its sign-in.
func (s Session) Latest() Evidence { return s.EvidenceFor("") }

// EvidenceFor returns what a browser may show to an app: a step-up that this app has asked for, or else the sign-in.
func (s Session) EvidenceFor(app events.App) Evidence {
	if up, found := s.stepUpFor(app); found {
		return up.Evidence
	}
	return s.Evidence
}

func (s Session) stepUpFor(app events.App) (_ stepUp, found bool) {
	if i := slices.IndexFunc(s.StepUps, func(up stepUp) bool { return up.For == app }); i >= 0 {
		return s.StepUps[i], true
	}
	return stepUp{}, false
}

// AsRefreshed leaves out a step-up that came after the last rotation. A retry of that refresh must not gain it.
func (s Session) AsRefreshed() Session {
	return s.keepingStepUps(func(up stepUp) bool { return up.Inherited })
}

func (s Session) keepingStepUps(keep func(stepUp) bool) Session {
	s.StepUps = slices.DeleteFunc(slices.Clone(s.StepUps), func(up stepUp) bool { return !keep(up) })
	return s
}

func (up stepUp) isHeldBy(generation uint32) bool { return up.Inherited || up.Generation == generation }

// proofBehind finds the proof that a caller's token tells of, if that was given from the network where the caller is now.
func (s Session) proofBehind(by Caller) (_ Assurance, found bool) {
	provedAt := by.ProvedAt.Unix()
	if up, found := s.stepUpFor(""); found && up.Assurance.Network == by.Network &&
		up.Since.Unix() <= provedAt && provedAt <= up.Assurance.At.Unix() {
		return up.Assurance, true
	}
	return s.Assurance, s.Assurance.Network == by.Network && s.Assurance.At.Unix() == provedAt
}

func (s *Session) applyStepUp(e *events.SteppedUp, at time.Time) {
	made := stepUp{For: e.For, Since: at, Generation: id.Generation(e.SessionID), RetryKey: e.RetryKey}
	before := s.keepingStepUps(func(up stepUp) bool { return up.isHeldBy(made.Generation) })
	if earlier, found := before.stepUpFor(e.For); found && earlier.Assurance.Network == e.Network.Value {
		made.Since = earlier.Since
	}
	made.Evidence = before.EvidenceFor(e.For).with(e.Proof, e.Network.Value, at)
	s.StepUps = append(s.keepingStepUps(func(up stepUp) bool { return up.For != e.For }).StepUps, made)
}

// passOnStepUps follows a rotation.
func (s *Session) passOnStepUps(e *events.SessionRotated) {
	s.StepUps = slices.Clone(s.StepUps)
	for i := range s.StepUps {
		switch up := &s.StepUps[i]; {
		case up.Generation == id.Generation(e.Shown()):
			up.Inherited = up.Inherited || !e.DropsStepUp
		case up.RetryKey != "" && up.RetryKey == e.RetryKey:
			up.Generation = id.Generation(e.SessionID)
		}
	}
}
