package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

func (u *User) trustedSession(current id.Session, now time.Time) (Session, error) {
	session, active := u.ActiveSession(current, now)
	if !active {
		return session, fault.Unauthorized
	} else if probation := u.ProbationOf(session, now); probation != nil {
		return session, probation
	}
	return session, nil
}

func (a Approval) isShownOn(s Session) bool {
	return !a.IsBrought() || a.Brought.Browser == id.FamilyOf(s.ID)
}

// WaitingApprovals returns those that a device may answer, except what a browser has brought. One on probation is refused.
func (u *User) WaitingApprovals(current id.Session, now time.Time) ([]Approval, error) {
	session, err := u.trustedSession(current, now)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(u.Approvals(now), func(a Approval) bool {
		return a.Status != Waiting || a.IsBrought() || a.Client == session.App
	}), nil
}

// ApprovalOn returns one for a device that may answer it, whatever its status.
func (u *User) ApprovalOn(current id.Session, approval id.Approval, now time.Time) (Approval, error) {
	session, err := u.trustedSession(current, now)
	switch a, found := u.Approval(approval, now); {
	case err != nil:
		return Approval{}, err
	case !found || !a.isShownOn(session):
		return Approval{}, ErrNoApproval
	case a.Client == session.App: // whoever asks must not also be who shows the request, and takes her proof
		return Approval{}, ErrOwnRequest
	default:
		return a, nil
	}
}

// Approves reports whether a kind of proof can give an approval.
func Approves(method events.Method) bool {
	return method != events.SMS && method != events.RecoveryCode
}

// ApprovalMethods returns the proofs that she can give an approval with, the best first.
func (u *User) ApprovalMethods(a Approval, now time.Time) (methods []events.Method) {
	if len(u.ApprovingPasskeys(now)) > 0 {
		methods = append(methods, events.Passkey)
	}
	for _, method := range u.typedFactors(now) {
		if u.mayGiveBy(a, method, now) == nil {
			methods = append(methods, method)
		}
	}
	return methods
}

// typedFactors returns those that she has, of the ones that approve without a passkey.
func (u *User) typedFactors(now time.Time) []events.Method {
	return slices.DeleteFunc([]events.Method{events.TOTP, events.PinCode, events.Password}, func(m events.Method) bool {
		return (m != events.TOTP || !u.profile.HasTOTP) && !u.isOwnersSecret(m, now)
	})
}

func (u *User) mayGiveBy(a Approval, method events.Method, now time.Time) error {
	switch {
	case !Approves(method):
		return errNeverApproves
	case method == events.Passkey: // its age is known once it has signed
		return nil
	case method != events.TOTP && (a.Strong || u.profile.Strong):
		return fault.SecondFactorRequired
	}
	return u.checkAge(method, id.Passkey{}, now)
}

// MayGive is asked before a PIN or password is hashed, too. isDone says that this device has given the approval already.
func (u *User) MayGive(current id.Session, a Approval, method events.Method, now time.Time) (isDone bool, _ error) {
	switch {
	case (a.Status == Given || a.Status == Spent) && a.GivenIn == id.FamilyOf(current):
		return true, nil
	case a.Status != Waiting:
		return false, ApprovalClosed{a.Status}
	}
	return false, u.mayGiveBy(a, method, now)
}

// Answer is a proof that is given for one approval.
type Answer struct {
	Approval id.Approval
	Method   events.Method
	Claim    Claim
}

// GiveApproval counts a wrong guess as a step-up does. A right one is for this approval alone, and steps nothing up.
func (u *User) GiveApproval(current id.Session, answer Answer, attempt Attempt, p Policy, now time.Time) ([]events.Event, error) {
	a, err := u.ApprovalOn(current, answer.Approval, now)
	if err != nil {
		return nil, err
	} else if isDone, err := u.MayGive(current, a, answer.Method, now); isDone || err != nil {
		return nil, err
	}
	session, _ := u.ActiveSession(current, now)
	if p.rulesOut(session, now) {
		return u.endRuledOut(session, now), fault.Unauthorized
	}
	t := u.trial(attempt.On(session), p, now)
	t.statement = a.Digest()
	proof, failure, err := answer.Claim.judge(u, t)
	if err != nil {
		return failure, err
	}
	if err := u.checkAge(answer.Method, proof.Strong.Passkey, now); err != nil {
		return nil, err
	}
	setAt := u.factorSetAt(answer.Method, proof.Strong.Passkey, now)
	given := &events.ApprovalGiven{ID: a.ID, SessionID: session.ID, Proof: proof, ExpiresAt: now.Add(ApprovalLife), Assent: events.Assent{
		At: now, Method: answer.Method, FactorAge: secondsSince(setAt, now),
		DeviceTrustAge: secondsSince(u.trustedSince(session.KnownDevice, now), now),
	}}
	if assertion, isSigned := answer.Claim.(Assertion); isSigned {
		assertion.Signature.PublicKey = u.passkey(assertion.Passkey).Credential.PublicKey
		given.Signature = events.Private(assertion.Signature)
	}
	if !a.Agent.IsZero() {
		given.ExpiresAt = now.Add(callerLife)
	}
	return []events.Event{given}, nil
}
