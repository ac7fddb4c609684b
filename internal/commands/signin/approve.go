package signin

import (
	"context"
	"errors"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/approvals"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// Approve gives an approval with one proof, which is judged and limited as a step-up's is.
func (s Attempts) Approve(ctx context.Context, bearer token.Bearer, approval id.Approval, proof commands.Proof, from events.Device) error {
	u, now, err := commands.ReadAs(ctx, s.Journal, bearer, commands.ByOwner)
	if err != nil {
		return err
	}
	a, err := s.Sessions.Approvals.On(ctx, u, bearer.Session, approval, now)
	if err != nil {
		return err
	} else if isDone, err := u.MayGive(bearer.Session, a, proof.Method, now); isDone || err != nil {
		return err
	}
	_, err = s.prove(ctx, bearer, proof, user.Attempt{Device: from},
		func(u *user.User, claim user.Claim, attempt user.Attempt, now time.Time) ([]events.Event, error) {
			answer := user.Answer{Approval: approval, Method: proof.Method, Claim: claim}
			return u.GiveApproval(bearer.Session, answer, attempt, s.Policy, now)
		})
	return err
}

// BringApproval begins the approval that an app has pushed, in the one browser that may answer it.
func (s Sessions) BringApproval(
	ctx context.Context, browser token.Bearer, app clients.Client, pushed Pushed, wish approvals.Wish,
) (user.Approval, error) {
	if err := s.spendPushed(ctx, pushed, id.FamilyOf(browser.Session)); err != nil {
		return user.Approval{}, err
	}
	ask := wish.AskOf(app, browser.User)
	ask.Brought = events.Brought{Request: id.Digest(pushed.Key), PushedAt: pushed.At.UTC()}
	outcome, err := s.Approvals.Begin(ctx, commands.ByOwner(browser), ask.ID, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.BringApproval(browser.Caller(), ask, now)
	})
	if err != nil {
		return user.Approval{}, err
	}
	begun, _ := outcome.User.ApprovalOfRequest(ask.Brought.Request, outcome.At)
	return s.Approvals.Standing(ctx, begun)
}

// AuthorizeApproval returns a code that gives an approval's token, and no session.
func (s Sessions) AuthorizeApproval(ctx context.Context, approval id.Approval, asked Authorization) (secret.Text, error) {
	code := user.AppCode{Scope: asked.Scope, Ticket: events.Ticket{ExpiresAt: s.Now().Add(codeLife)}}
	return s.issueCode(ctx, asked, authorized{
		AppCode: code, User: approval.User(), Approval: approval, Nonce: asked.Nonce, OnlyFor: asked.Key, BelowFAPI: asked.Challenge == "",
	})
}

func (s Sessions) redeemApproval(ctx context.Context, code authorized, shown Exchange) (Grant, error) {
	if !s.Now().Before(code.Ticket.ExpiresAt) {
		return Grant{}, fault.RefreshInvalid
	}
	issued, err := s.Approvals.Collect(ctx, approvals.Collection{
		Client: shown.App, Approval: code.Approval, Key: shown.Key, WithID: clients.HasScope(code.Scope, oidc.ScopeOpenID),
		Nonce: code.Nonce,
	})
	if errors.Is(err, fault.ApprovalClosed) {
		err = fault.RefreshInvalid
	}
	return GrantOf(issued), err
}

// GrantOf returns an approval's tokens as the token endpoint gives them.
func GrantOf(issued token.Approved) Grant {
	return Grant{Access: issued.Access, IDToken: issued.IDToken, Approved: &issued.Approval}
}
