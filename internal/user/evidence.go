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

// stepUpsKept is how many recent ones a session remembers for one app. Tokens and codes of each may still be in use.
const stepUpsKept = 5

// stepUp is one that a session has made for itself or, if it is a browser's, for one app. It counts only in the network that gave it.
type stepUp struct {
	Evidence
	For          events.App          `json:",omitzero"`
	Registration events.Registration `json:",omitzero"`
	// At first it is only for the holder of one Generation of the session. Once that is rotated, it is Inherited by what follows.
	Generation uint32          `json:",omitzero"`
	Inherited  bool            `json:",omitzero"`
	RetryKey   events.RetryKey `json:",omitzero"`
	// Retries are the generations that answered the same proof again. Any of the answers may be the one that has arrived.
	Retries []uint32 `json:",omitempty"`
}

func (up stepUp) isHeldBy(generation uint32) bool { return up.Inherited || up.wasGivenTo(generation) }

func (up stepUp) wasGivenTo(generation uint32) bool {
	return up.Generation == generation || slices.Contains(up.Retries, generation)
}

func (up stepUp) isFor(app events.App, registration events.Registration) bool {
	return up.For == app && up.Registration == registration
}

// Latest returns the evidence of the session's own last step-up, or else of its sign-in.
func (s Session) Latest() Evidence { return s.EvidenceFor("", "") }

// EvidenceFor returns what a browser may show to an app: a step-up that this app has asked for, or else the sign-in.
func (s Session) EvidenceFor(app events.App, registration events.Registration) Evidence {
	if up, found := s.lastStepUp(func(up stepUp) bool { return up.isFor(app, registration) }); found {
		return up.Evidence
	}
	return s.Evidence
}

func (s Session) lastStepUp(is func(stepUp) bool) (_ stepUp, found bool) {
	for _, up := range slices.Backward(s.StepUps) {
		if is(up) {
			return up, true
		}
	}
	return stepUp{}, false
}

// AsRefreshed leaves a session the step-ups that a refresh may show. Its retry must not gain one that came after the rotation.
// from is empty if an app's server asks.
func (s Session) AsRefreshed(from events.Network) Session {
	return s.keepingStepUps(func(up stepUp) bool { return up.Inherited && (from == "" || up.Assurance.Network == from) })
}

// Under returns what the tokens of a session may say. For an app that needs strong sign-in, they never say less than its start did.
func (s Session) Under(p Policy) Session {
	if p.NeedsStrong && s.Latest().Assurance.Strong == "" && s.StrongStart != nil {
		s.Evidence, s.StepUps = *s.StrongStart, nil
	}
	return s
}

func (s Session) keepingStepUps(keep func(stepUp) bool) Session {
	s.StepUps = slices.DeleteFunc(slices.Clone(s.StepUps), func(up stepUp) bool { return !keep(up) })
	return s
}

// proofBehind finds the proof that a caller's token tells of, if that was given from the network where the caller is now.
func (s Session) proofBehind(by Caller) (_ Assurance, found bool) {
	isIt := func(a Assurance) bool { return a.Network == by.Network && a.At.Unix() == by.ProvedAt.Unix() }
	if up, found := s.lastStepUp(func(up stepUp) bool { return up.For == "" && isIt(up.Assurance) }); found {
		return up.Assurance, true
	}
	return s.Assurance, isIt(s.Assurance)
}

func (s *Session) applyStepUp(e *events.SteppedUp, at time.Time) {
	made := stepUp{For: e.For, Registration: e.Registration, Generation: id.Generation(e.SessionID), RetryKey: e.RetryKey}
	held := s.keepingStepUps(func(up stepUp) bool { return up.isHeldBy(made.Generation) })
	made.Evidence = held.EvidenceFor(e.For, e.Registration).with(e.Proof, e.Network.Value, at)

	var others, recent []stepUp
	for _, up := range s.StepUps {
		if up.For != e.For {
			others = append(others, up)
		} else if at.Sub(up.Assurance.At) <= recentSignIn {
			recent = append(recent, up)
		}
	}
	recent = append(recent, made)
	s.StepUps = slices.Concat(others, recent[max(0, len(recent)-stepUpsKept):])
}

// passOnStepUps follows a rotation.
func (s *Session) passOnStepUps(e *events.SessionRotated) {
	s.StepUps = slices.Clone(s.StepUps)
	for i := range s.StepUps {
		switch up := &s.StepUps[i]; {
		case up.Inherited, up.wasGivenTo(id.Generation(e.Shown())),
			s.App != events.HostedPages && s.isUnreplaced(e.Shown()): // an access token does not say which sibling its holder has kept
			up.Inherited, up.Retries = true, nil
		case up.RetryKey != "" && up.RetryKey == e.RetryKey:
			up.Retries = append(slices.Clip(up.Retries), id.Generation(e.SessionID))
		}
	}
}
