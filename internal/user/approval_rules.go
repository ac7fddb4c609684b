package user

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// Why an approval is not asked for, given or spent.
var (
	ErrNoApproval    = fmt.Errorf("%w: no such approval", fault.NotFound)
	ErrRequestUsed   = fmt.Errorf("%w: the pushed request may have had its approval", fault.ApprovalClosed)
	ErrOwnRequest    = fmt.Errorf("%w: an app cannot answer its own request", fault.Forbidden)
	ErrNobodyToAsk   = fmt.Errorf("%w: the account has no trusted device with a factor", fault.Validation)
	errNeverApproves = fmt.Errorf("%w: that proof approves nothing", fault.Validation)
)

// ApprovalClosed is the refusal of what an approval's status does not allow.
type ApprovalClosed struct{ Status ApprovalStatus }

func (c ApprovalClosed) Error() string { return c.Unwrap().Error() }

func (c ApprovalClosed) Unwrap() error {
	if c.Status == Spent {
		return fault.ApprovalSpent
	}
	return fault.ApprovalClosed
}

// Ask is a request for an approval. Its fields mean what those of events.Statement and events.ApprovalAsked do.
type Ask struct {
	ID                               id.Approval
	Client                           events.App
	Registration                     events.Registration
	Act                              events.Act
	ClientName, BindingMessage, Salt string
	Audiences                        []string
	Strong                           bool
	Brought                          events.Brought
	Agent                            id.User
	Life                             time.Duration
}

// AskApproval is a client's request, which waits for any trusted device.
func (u *User) AskApproval(ask Ask, now time.Time) ([]events.Event, error) {
	if !u.Exists() || u.profile.Erased || u.IsUnused() {
		return nil, fault.UserNotFound
	}
	if err := cmp.Or(u.Bar(), u.mayBeAsked(ask, now)); err != nil {
		return nil, err
	}
	statement := events.Statement{
		Format: events.StatementFormat, ID: ask.ID, User: u.profile.ID, Client: ask.Client, ClientName: ask.ClientName,
		Details: [1]events.Act{ask.Act}, BindingMessage: ask.BindingMessage, AskedAt: now, Salt: ask.Salt,
	}
	return []events.Event{&events.ApprovalAsked{
		ID: ask.ID, Client: ask.Client, Registration: ask.Registration, Statement: events.Private(statement), Digest: statement.Digest(),
		ExpiresAt: now.Add(cmp.Or(ask.Life, ApprovalLife)), Audiences: ask.Audiences, Strong: ask.Strong, Brought: ask.Brought,
		Agent: ask.Agent,
	}}, nil
}

// askInPlaceOf makes room by cancelling the oldest of some that wait, since whoever asks has given up on it.
func (u *User) askInPlaceOf(ask Ask, room int, isEarlier func(Approval) bool, now time.Time) ([]events.Event, error) {
	var cancelled []events.Event
	earlier := slices.DeleteFunc(u.Approvals(now), func(a Approval) bool { return a.Status != Waiting || !isEarlier(a) })
	if len(earlier) >= room {
		cancelled = []events.Event{&events.ApprovalCancelled{ID: earlier[0].ID}}
	}
	asked, err := u.After(cancelled, now).AskApproval(ask, now)
	if err != nil {
		return nil, err
	}
	return append(cancelled, asked...), nil
}

// BringApproval is a request that a trusted browser has brought from a client. One pushed request makes one approval.
func (u *User) BringApproval(by Caller, ask Ask, now time.Time) ([]events.Event, error) {
	session, err := u.trustedSession(by.Session, now)
	if _, begun := u.ApprovalOfRequest(ask.Brought.Request, now); err != nil || begun {
		return nil, err
	}
	if !ask.Brought.PushedAt.After(u.approvals.ForgottenTo) ||
		slices.ContainsFunc(u.approvals.Recent, func(a Approval) bool { return a.Brought.Request == ask.Brought.Request }) {
		return nil, ErrRequestUsed
	}
	ask.Brought.Browser = session.DeviceFamily()
	return u.askInPlaceOf(ask, waitingPerClient-1, func(a Approval) bool { return a.Client == ask.Client && a.IsBrought() }, now)
}

// VerifyCaller is an agent's request. It replaces the agent's last, so that only one number is in play.
func (u *User) VerifyCaller(ask Ask, now time.Time) ([]events.Event, error) {
	decided, err := u.askInPlaceOf(ask, 1, func(a Approval) bool { return a.Agent == ask.Agent }, now)
	hasDevice := slices.ContainsFunc(u.sessions, func(s Session) bool {
		return u.isTrusted(s.KnownDevice, now) && s.activeAt(now)
	}) || slices.ContainsFunc(u.trusted, func(d id.KnownDevice) bool { return u.isKnown(d, now) })
	if err == nil && (!hasDevice || len(u.ApprovalMethods(Approval{}, now)) == 0) {
		return nil, ErrNobodyToAsk
	}
	return decided, err
}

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

// DeclineApproval also takes back one that is given and not spent. She can call one unasked for even after it is over.
func (u *User) DeclineApproval(by Caller, approval id.Approval, unasked bool, now time.Time) ([]events.Event, error) {
	switch a, err := u.ApprovalOn(by.Session, approval, now); {
	case err != nil:
		return nil, err
	case a.Status == Spent && unasked && !a.Reported:
		return []events.Event{&events.ApprovalDeclined{ID: a.ID, Client: a.Client, Unasked: true, TooLate: true}}, ApprovalClosed{Spent}
	case a.Status == Spent:
		return nil, ApprovalClosed{Spent}
	case a.IsOpen() || unasked && !a.Reported:
		return []events.Event{&events.ApprovalDeclined{ID: a.ID, Client: a.Client, Unasked: unasked}}, nil
	}
	return nil, nil
}

// SpendApproval uses up a given approval, if it is for exactly that act.
func (u *User) SpendApproval(approval id.Approval, act events.Act, key id.IdempotencyKey, now time.Time) ([]events.Event, error) {
	switch a, found := u.Approval(approval, now); {
	case !found:
		return nil, ErrNoApproval
	case a.Status != Given:
		return nil, ApprovalClosed{a.Status}
	case a.Act() != act:
		return nil, fault.ApprovalMismatch
	case slices.ContainsFunc(u.approvals.Recent, func(other Approval) bool { return other.Status == Spent && other.Key == key }):
		return nil, fault.IdempotencyKeyReused
	default:
		return []events.Event{&events.ApprovalSpent{ID: a.ID, Client: a.Client, Act: events.Private(act), Assent: a.Assent, Key: key}}, nil
	}
}

// cancelApprovals ends some of the open ones.
func (u *User) cancelApprovals(now time.Time, which func(Approval) bool) (cancelled []events.Event) {
	for _, a := range u.approvals.Recent {
		if a.IsOpen() && now.Before(a.ExpiresAt) && which(a) {
			cancelled = append(cancelled, &events.ApprovalCancelled{ID: a.ID})
		}
	}
	return cancelled
}

// isVoidedBy holds for any approval once there is a sign of an intruder. A device's own sign-out reaches only what it has had in hand.
func (a Approval) isVoidedBy(event events.Event) bool {
	switch e := event.(type) {
	case *events.SessionRevoked:
		family := id.FamilyOf(e.SessionID)
		isRoutine := e.Reason == events.SessionLimit || e.Reason == events.RulesTightened || e.Reason == events.UserLogout && !e.Forgets
		return !isRoutine || a.GivenIn == family || a.Brought.Browser == family || a.Client == e.App && e.Reason != events.SessionLimit
	case *events.AdminActed: // it may have found no session to end
		return e.Operation == events.RevokeSessions && e.SessionID.IsZero()
	case *events.UserStatusChanged:
		return e.Status == events.Blocked || e.Status == events.Closed
	case *events.SecurityReset, *events.DeviceDisowned:
		return true
	case *events.ApprovalDeclined:
		return e.Unasked && e.Client == a.Client
	default:
		return a.Status == Given && changeIn(event) != ""
	}
}
