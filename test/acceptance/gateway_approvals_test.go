package acceptance

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pin.internal/identity/gateway"
	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
)

// till is a gateway that can spend, with an approval of 250 euros for it.
type till struct {
	*gateway.Gateway
	owner    Device
	token    string
	spending gateway.Spending
	// losesAnswer applies to the next spending.
	losesAnswer atomic.Bool
}

func (w *world) openTill() *till {
	app := w.addApp("till", clients.Powers{Scopes: []clients.Scope{clients.SessionsRead, clients.Approvals}})
	till := &till{owner: w.userWithSecrets()}
	till.Gateway = w.startGateway(w.replica, func(c *gateway.Config) {
		c.ClientID, c.ClientSecret, c.HTTPClient, c.FailOpen = app.ID, app.Secret, &http.Client{Transport: till}, true
	})
	w.advance(90 * time.Second)
	asked := w.Ask(app, till.owner.UserID, Payment("250"))
	w.TryGive(till.owner, asked.ID, Object("pinCode", pin)).Want(204)
	till.token = As[map[string]any](w.Poll(app, asked, 0).Want(200))["access_token"].(string)
	till.spending = gateway.Spending{ApprovalID: asked.ID, UserID: till.owner.UserID, IdempotencyKey: "order-1", Details: gateway.Act{
		Type: gateway.Payment, Amount: "250", Currency: "EUR",
		Payee: gateway.Payee{Name: "Anna Schmidt", Account: "DE89 3704 0044 0532 0130 00"},
	}}
	return till
}

func (till *till) RoundTrip(r *http.Request) (*http.Response, error) {
	answer, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && strings.HasSuffix(r.URL.Path, "/spend") && till.losesAnswer.Swap(false) {
		return nil, errors.Join(answer.Body.Close(), io.ErrUnexpectedEOF)
	}
	return answer, err
}

func (till *till) refusal(t *testing.T, change func(*gateway.Spending)) string {
	spending := till.spending
	change(&spending)
	_, err := till.Spend(t.Context(), spending)
	refusal, _ := errors.AsType[gateway.Refusal](err)
	return refusal.Code
}

func TestTheGatewayReadsAnApprovalAndTakesItForNoSession(t *testing.T) {
	w := newWorld(t)
	till := w.openTill()
	approval, err := till.VerifyApproval(t.Context(), till.token)
	NoError(t, err)
	approval.FactorAge, approval.DeviceTrustAge = approval.FactorAge.Truncate(time.Minute), approval.DeviceTrustAge.Truncate(time.Minute)
	Equal(t, "the approval", approval, gateway.Approval{
		ID: till.spending.ApprovalID, UserID: till.owner.UserID, ClientID: "till", Details: till.spending.Details, Method: "PinCode",
		FactorAge: time.Minute, DeviceTrustAge: time.Minute,
	})

	_, err = till.Verify(t.Context(), till.token)
	WantError(t, err, gateway.ErrInvalid)
	Equal(t, "the middleware", through(till.Gateway, till.token), 401)
	_, err = till.VerifyApproval(t.Context(), till.owner.Access)
	WantError(t, err, gateway.ErrInvalid)
}

func TestTheGatewaySpendsAnApprovalOnceThroughALostAnswer(t *testing.T) {
	w := newWorld(t)
	till, other := w.openTill(), w.NewUser()
	Equal(t, "another amount", till.refusal(t, func(s *gateway.Spending) { s.Details.Amount = "251" }), "IDENTITY_APPROVAL_MISMATCH")
	Equal(t, "another account", till.refusal(t, func(s *gateway.Spending) { s.UserID = other.UserID }), "IDENTITY_APPROVAL_MISMATCH")
	Equal(t, "no details", till.refusal(t, func(s *gateway.Spending) { s.Details = gateway.Act{} }), "ValidationError")
	unknown := till.spending.ApprovalID[:56] + "00000000"
	Equal(t, "an unknown id", till.refusal(t, func(s *gateway.Spending) { s.ApprovalID = unknown }), "NOT_FOUND")
	_, err := w.startGateway(w.replica).Spend(t.Context(), till.spending) // its client lacks the scope
	WantError(t, err, gateway.ErrOutcomeUnknown)

	till.losesAnswer.Store(true)
	_, err = till.Spend(t.Context(), till.spending)
	WantError(t, err, gateway.ErrOutcomeUnknown)
	approval, err := till.VerifyApproval(t.Context(), till.token)
	NoError(t, err)
	w.advance(time.Hour) // the service now refuses the gateway's machine token
	spent, err := till.Spend(t.Context(), till.spending)
	NoError(t, err)
	Equal(t, "what is spent", spent.Approval, approval)
	Equal(t, "a replay, with its time", spent.Replayed && !spent.At.IsZero(), true)
	Equal(t, "another key", till.refusal(t, func(s *gateway.Spending) { s.IdempotencyKey = "order-2" }), "IDENTITY_APPROVAL_SPENT")
	Equal(t, "the key again", till.refusal(t, func(s *gateway.Spending) { s.Details.Amount = "251" }), "IDEMPOTENCY_KEY_REUSED")
}

func TestTheGatewayCannotSpendAnApprovalThatIsTakenBack(t *testing.T) {
	w := newWorld(t)
	till := w.openTill()
	w.Decline(till.owner, till.spending.ApprovalID, "").Want(204)
	Equal(t, "the refusal", till.refusal(t, func(*gateway.Spending) {}), "IDENTITY_APPROVAL_CLOSED")
}
