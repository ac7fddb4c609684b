package hosted

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

const approvePath = "/approve"

// approvalPage shows what is to be approved, with every way to answer.
type approvalPage struct {
	user.Approval
	// Proof is the one whose field is shown, if any.
	Proof  *typedProof
	Others ways
	// Closed says what has become of one that no longer waits.
	Closed words.Text
	// Young is set if she has a factor that cannot approve yet, and DoubtedUntil if a new one from this device could not.
	Young        user.YoungFactor
	DoubtedUntil time.Time
}

//nolint:exhaustive // one that waits is not closed
var closedApprovals = map[user.ApprovalStatus]words.Text{
	user.Given: words.Key("approval.given"), user.Spent: words.Key("approval.spent"),
	user.Declined: words.Key("approval.declined"), user.Unasked: words.Key("approval.reported"),
	user.Cancelled: words.Key("approval.cancelled"), user.Expired: words.Key("approval.expired"),
}

// WaitingApprovals returns those for the account's page. A device on probation is shown none.
func (v *visit) WaitingApprovals() ([]user.Approval, error) {
	if v.Me().Probation != nil {
		return nil, nil
	}
	return v.Sessions.Approvals.Waiting(v.r.Context(), v.held.User, v.held.Session.ID, v.Now())
}

// LinkToApproval leads from the account's page to one approval's.
func (v *visit) LinkToApproval(a user.Approval) string {
	return v.linkIn(flow{Approval: a.ID}, approvePath)
}

// Worded returns an act with its amount as her language writes it.
func (v *visit) Worded(act events.Act) events.Act {
	act.Amount = v.Lang.Amount(act.Amount)
	return act
}

func (v *visit) approval() (user.Approval, error) {
	return v.Sessions.Approvals.On(v.r.Context(), v.held.User, v.held.Session.ID, v.Flow.Approval, v.Now())
}

// askToApprove shows the field of one method. Without a method, it offers the best that she has.
func askToApprove(method events.Method) page {
	return func(v *visit) error {
		a, err := v.approval()
		switch isForApp := v.Flow.App != nil; {
		case isForApp && (errors.Is(err, user.ErrNoApproval) || err == nil && a.Status != user.Waiting && a.Status != user.Spent):
			return v.returnToApp(false)
		case err != nil:
			return err
		}
		u, now := v.held.User, v.Now()
		methods := u.ApprovalMethods(a, now)
		page := approvalPage{
			Approval: a, Closed: closedApprovals[a.Status],
			Young: u.YoungFactor(now), DoubtedUntil: u.DoubtedUntil(v.held.Session, now),
		}
		if a.Status == user.Spent && a.Reported {
			page.Closed = words.Key("approval.too_late")
		}
		if !v.PasskeysWork {
			methods = without(methods, events.Passkey)
		}
		shown := cmp.Or(methods...)
		if slices.Contains(methods, method) {
			shown = method
		}
		if i := slices.IndexFunc(typedProofs, func(p typedProof) bool { return p.Method == shown }); i >= 0 {
			page.Proof = &typedProofs[i]
		}
		page.Others = v.waysUnder(approvePath, shown, methods...)
		page.Others.PasskeyOptions = v.Link(approvePath + passkeyPath + "/options")
		return show(v, "approve", page)
	}
}

func approvalOptions(v *visit) error {
	a, err := v.approval()
	if err != nil {
		return err
	}
	options := v.Passkeys.Site.ApprovalOptions(v.held.User, a, v.Now())
	if options == nil || a.Status != user.Waiting {
		return v.goTo(approvePath)
	}
	return web.OK(v.w, options)
}

func approveBy(method events.Method) page {
	return func(v *visit) error {
		proof, err := v.proof(method, step{})
		if err == nil {
			err = v.Attempts.Approve(v.r.Context(), v.bearer(), v.Flow.Approval, proof, v.Device(v.r))
		}
		return v.answered(asRefusalOf(method, err))
	}
}

func declineApproval(v *visit) error {
	return v.answered(v.Owners.Decline(v.r.Context(), v.bearer(), v.Flow.Approval, v.typed("unasked") != ""))
}

// answered leads back to the approval's page, which says what has become of it or returns to the app.
func (v *visit) answered(err error) error {
	if _, isClosed := errors.AsType[user.ApprovalClosed](err); err != nil && !isClosed {
		return err
	}
	return v.goTo(approvePath)
}

// returnApproval is returnToApp for a request with authorization_details. Its proof is always fresh, so max_age is met.
func (v *visit) returnApproval(app clients.Client, silent bool) error {
	asked := v.Flow.App
	switch {
	case silent:
		return v.refuseApp("interaction_required", "An approval needs the person's answer")
	case !v.SignedIn():
		return v.goTo(signInPath)
	case v.IsUnexpected():
		return v.refuseApp("login_required", "Someone else is signed in than the hint names")
	case !app.MayAskApproval():
		return v.refuseApp("unauthorized_client", "The client lacks the scope approvals")
	case v.Me().Probation != nil:
		return v.goTo(approvePath) // that page says what would help
	}
	a, err := v.Sessions.BringApproval(v.r.Context(), v.bearer(), app, *asked.Pushed, *asked.Wish)
	switch v.Flow.Approval = a.ID; {
	case errors.Is(err, signin.ErrPushedRequest), errors.Is(err, user.ErrRequestUsed):
		return v.refuseApp("invalid_request_uri", "The request is used, or too old")
	case errors.Is(err, fault.ApprovalUnwanted):
		return v.refuseApp("access_denied", "The person has lately said that they did not ask for this app's request")
	case errors.Is(err, fault.RateLimited):
		return v.refuseApp("temporarily_unavailable", "The person has been asked too often")
	case err != nil:
		return err
	case a.Status == user.Waiting || a.Status == user.Spent:
		return v.goTo(approvePath)
	case a.Status != user.Given:
		return v.refuseApp("access_denied", "The approval is "+strings.ToLower(string(a.Status)))
	}
	code, err := v.Sessions.AuthorizeApproval(v.r.Context(), a.ID, asked.Authorization)
	if err != nil {
		return err
	}
	return v.answerApp(url.Values{"code": {code.Reveal()}})
}
