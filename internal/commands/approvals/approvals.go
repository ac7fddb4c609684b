// Package approvals holds what clients do with an approval: ask for it, wait for it, collect its token and spend it.
// The owner gives one through the package signin, since that takes a proof.
package approvals

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/keys/shortlived"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// ErrNotCollectable means that a request is unknown or another client's, or that its token has been given out.
var ErrNotCollectable = fmt.Errorf("%w: the approval's token is not to be had", fault.RefreshInvalid)

// Approvals serves the clients.
type Approvals struct {
	Journal    *journal.Journal
	Keys       *keyring.Keyring
	Tokens     *token.Authority
	Clients    clients.Register
	ShortLived shortlived.Table
}

// Wish is what a client has asked to have approved, through either door.
type Wish struct {
	Act            events.Act
	BindingMessage string `json:",omitzero"`
	Strong         bool   `json:",omitzero"`
	// Resources narrow the client's audiences.
	Resources []string      `json:",omitempty"`
	Life      time.Duration `json:",omitzero"`
}

// AskOf makes a wish ready for the rules. The owner signs the name that the client has at this moment.
func (w Wish) AskOf(client clients.Client, owner id.User) user.Ask {
	audiences := client.Audiences
	if w.Resources != nil {
		audiences = client.Limit(clients.Reach{Audiences: w.Resources}).Audiences
	}
	return user.Ask{
		ID: id.NewApproval(owner), Salt: rand.Text(), Act: w.Act, BindingMessage: w.BindingMessage, Life: w.Life,
		Client: events.App(client.ID), Registration: client.Registration, ClientName: cmp.Or(client.DisplayName, client.ID),
		Audiences: audiences, Strong: w.Strong || client.NeedsStrong(),
	}
}

func byClient(client clients.Client, owner id.User) journal.Request {
	return journal.Request{User: owner, Actor: events.Actor{Kind: events.Machine, ClientID: client.ID}}
}

// Asked is the answer to a request from a server.
type Asked struct {
	ID id.Approval
	// RequestID is CIBA's auth_req_id, which works only for that client.
	RequestID secret.Text
	Life      time.Duration
}

func requestPurpose(client clients.Client) string {
	return fmt.Sprintf("approval %q %q", client.ID, client.Registration)
}

// Ask has an approval wait on the owner's trusted devices.
func (s Approvals) Ask(ctx context.Context, client clients.Client, owner id.User, w Wish) (Asked, error) {
	ask := w.AskOf(client, owner)
	if _, err := s.Begin(ctx, byClient(client, owner), ask.ID, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.AskApproval(ask, now)
	}); err != nil {
		return Asked{}, err
	}
	text, err := seal.WrapText(s.Keys.Tickets(), requestPurpose(client), ask.ID)
	return Asked{ask.ID, secret.Text(text), cmp.Or(w.Life, user.ApprovalLife)}, err
}

// Begin runs a rule that asks for a client's approval, and marks that in a table which a failover or a crash empties.
// Postgres may then have lost the approval's spending, so one without its mark is void.
func (s Approvals) Begin(ctx context.Context, by journal.Request, approval id.Approval, ask journal.Decision) (journal.Outcome, error) {
	until := s.ShortLived.Now().Add(user.MaxApprovalLife + user.ApprovalLife)
	if err := s.ShortLived.Mark(ctx, openMark(approval), until); err != nil {
		return journal.Outcome{}, err
	}
	return s.Journal.Update(ctx, by, ask)
}

func openMark(approval id.Approval) string { return "open " + approval.String() }

// Await returns the approval of a request once she has answered, or when waiting ends.
func (s Approvals) Await(ctx, waiting context.Context, client clients.Client, request secret.Text) (id.Approval, error) {
	approval, genuine := seal.UnwrapText[id.Approval](s.Keys.Tickets(), requestPurpose(client), request.Reveal())
	if !genuine {
		return approval, ErrNotCollectable
	}
	_, _, err := s.Journal.Await(ctx, waiting, byClient(client, approval.User()), func(u *user.User, now time.Time) bool {
		a, _ := u.Approval(approval, now)
		return a.Status != user.Waiting
	})
	return approval, err
}

// Collection is what a client shows for an approval's tokens.
type Collection struct {
	Client   clients.Client
	Approval id.Approval
	Key      events.Thumbprint
	// WithID asks for an ID token too, which has the Nonce.
	WithID bool
	Nonce  string
}

// Collect gives out the tokens of a given approval, once. For any other it fails with user.ApprovalClosed.
func (s Approvals) Collect(ctx context.Context, c Collection) (issued token.Approved, _ error) {
	u, now, err := s.Journal.Read(ctx, byClient(c.Client, c.Approval.User()))
	if err != nil {
		return issued, err
	}
	a, found := u.Approval(c.Approval, now)
	switch a, err = s.Standing(ctx, a); {
	case err != nil:
		return issued, err
	case !found:
		return issued, user.ApprovalClosed{Status: user.Expired}
	case a.Status == user.Spent:
		return issued, ErrNotCollectable
	case a.Status != user.Given:
		return issued, user.ApprovalClosed{Status: a.Status}
	}
	if issued, err = s.Tokens.IssueApproval(a, c.Key, now); err == nil && c.WithID {
		issued.Scope = oidc.ScopeOpenID
		issued.IDToken, err = s.Tokens.IssueApprovalID(ctx, c.Client, a, c.Nonce)
	}
	if err != nil {
		return issued, err
	}
	isFirst, err := s.ShortLived.Spend(ctx, "collected "+a.ID.String(), "", a.ExpiresAt)
	if err == nil && !isFirst {
		err = ErrNotCollectable
	}
	return issued, err
}
