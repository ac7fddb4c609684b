package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"pin.internal/identity/internal/auth/accesstoken"
)

// ActType is a type of authorization_details (RFC 9396).
type ActType string

// The types.
const (
	Payment ActType = "payment"
	Action  ActType = "action"
)

// Act is the one thing that an approval is for. A Payment has no Text, and an Action nothing else.
// A list of one Act, as JSON, is the authorization_details with which to ask for the approval.
type Act struct {
	Type ActType `json:"type"`
	// Amount is a decimal. It is compared as text, so 250 is not 250.00.
	Amount   string `json:"amount,omitzero"`
	Currency string `json:"currency,omitzero"`
	Payee    Payee  `json:"payee,omitzero"`
	Text     string `json:"text,omitzero"`
}

// Payee is who gets a payment.
type Payee struct {
	Name    string `json:"name"`
	Account string `json:"account"`
}

// Approval is what a person has approved, and how.
type Approval struct {
	ID, UserID string
	// ClientID is the client that asked.
	ClientID string
	Details  Act
	// Method is Passkey, Totp, PinCode or Password.
	Method string
	// FactorAge is how long the account had had that factor, and DeviceTrustAge how long the device had been trusted.
	FactorAge, DeviceTrustAge time.Duration
}

type approvalClaims struct {
	accesstoken.Claims
	Approval       string `json:"approval_id"`
	Details        []Act  `json:"authorization_details"`
	Method         string `json:"method"`
	FactorAge      int64  `json:"factor_age"`
	DeviceTrustAge int64  `json:"device_trust_age"`
}

// VerifyApproval reads an approval's token, in memory as Verify does. Its errors wrap ErrInvalid or ErrStale.
// The approval may be spent or cancelled already, so act only after Spend. Since the token opens nothing, it needs no DPoP proof.
func (g *Gateway) VerifyApproval(ctx context.Context, token string) (Approval, error) {
	if err := g.Check(); err != nil {
		return Approval{}, err
	}
	var c approvalClaims
	err := g.verifier.VerifyApproval(token, g.keysFor(ctx), &c, &c.Claims)
	if err != nil {
		return Approval{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	} else if c.Approval == "" || len(c.Details) != 1 {
		return Approval{}, fmt.Errorf("%w: it must name an approval and one act", ErrInvalid)
	}
	return Approval{c.Approval, c.Subject, c.ClientID, c.Details[0], c.Method, seconds(c.FactorAge), seconds(c.DeviceTrustAge)}, nil
}

func seconds(n int64) time.Duration { return time.Duration(n) * time.Second }

// Spending says what you are about to do. Each field is required.
type Spending struct {
	ApprovalID string
	// UserID and Details must come from your own order. Copied from the approval, they would check nothing.
	UserID  string
	Details Act
	// IdempotencyKey names that order, in up to 255 printable ASCII characters without spaces. Two orders must never share one.
	IdempotencyKey string
}

// Spent is the leave to do the act, once.
type Spent struct {
	Approval
	At time.Time
	// Replayed says that an earlier try with this key has spent it. Its answer may have been lost, so ask your books if the act is done.
	Replayed bool
}

// Refusal is an error of Spend that no retry will change. Do not do the act.
type Refusal struct {
	// Code is the service's, such as IDENTITY_APPROVAL_SPENT, IDENTITY_APPROVAL_MISMATCH or IDENTITY_APPROVAL_CLOSED.
	Code   string
	Detail string
}

func (r Refusal) Error() string {
	return fmt.Sprintf("gateway: the approval is refused: %s: %s", r.Code, r.Detail)
}

// ErrOutcomeUnknown means that the approval may be spent or not. Do not act yet, and retry with the same Spending.
var ErrOutcomeUnknown = errors.New("gateway: it is not known whether the approval is spent")

const invalidInput = "ValidationError"

var (
	approvalID, idempotencyKey = regexp.MustCompile(`^[0-9a-fA-F]{64}$`), regexp.MustCompile(`^[!-~]{1,255}$`)

	// Any other answer, even a 401 or a 403, leaves open what an earlier try has done.
	finalCodes = []string{
		"IDENTITY_APPROVAL_SPENT", "IDENTITY_APPROVAL_MISMATCH", "IDENTITY_APPROVAL_CLOSED", "IDEMPOTENCY_KEY_REUSED",
		"NOT_FOUND", invalidInput,
	}
	errMachineToken = errors.New("the machine token is refused")
)

// Spend uses an approval up, if it is that user's and for exactly those details. It needs the scope approvals.
// Its error is a Refusal, or else wraps ErrOutcomeUnknown.
func (g *Gateway) Spend(ctx context.Context, s Spending) (Spent, error) {
	switch {
	case !approvalID.MatchString(s.ApprovalID):
		return Spent{}, Refusal{invalidInput, "ApprovalID must be 64 hexadecimal digits"}
	case s.UserID == "":
		return Spent{}, Refusal{invalidInput, "UserID is required"}
	case !idempotencyKey.MatchString(s.IdempotencyKey):
		return Spent{}, Refusal{invalidInput, "IdempotencyKey must be 1 to 255 printable ASCII characters, without spaces"}
	}
	spent, err := g.trySpending(ctx, s)
	if errors.Is(err, errMachineToken) { // its key may have been dropped
		g.spender.Store(nil)
		spent, err = g.trySpending(ctx, s)
	}
	if _, isFinal := errors.AsType[Refusal](err); err != nil && !isFinal {
		err = fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
	}
	return spent, err
}

func (g *Gateway) trySpending(ctx context.Context, s Spending) (Spent, error) {
	token, err := g.spenderToken(ctx)
	if err != nil {
		return Spent{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	body, _ := json.Marshal(struct { // strings cannot fail
		UserID  string `json:"userId"`
		Details []Act  `json:"authorizationDetails"`
	}{s.UserID, []Act{s.Details}})
	url := g.config.URL + "/api/internal/v1/approvals/" + s.ApprovalID + "/spend"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return Spent{}, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Idempotency-Key": {s.IdempotencyKey}}
	token.SetAuthHeader(request)
	response, err := g.config.HTTPClient.Do(request)
	if err != nil {
		return Spent{}, err
	}
	defer response.Body.Close()
	return readSpent(response)
}

// spenderToken is apart from the feed's, so that a gateway which never spends needs no such scope.
func (g *Gateway) spenderToken(ctx context.Context) (*oauth2.Token, error) {
	if token := g.spender.Load(); token.Valid() {
		return token, nil
	}
	token, err := g.machineTokens(ctx, "approvals").Token()
	g.spender.Store(token)
	return token, err
}

func readSpent(response *http.Response) (Spent, error) {
	var a struct {
		ID, UserID, ClientID, Method string
		AuthorizationDetails         []Act
		FactorAge, DeviceTrustAge    int64
		SpentAt                      time.Time
		Code, Detail                 string
		Errors                       json.RawMessage
	}
	switch err := json.NewDecoder(response.Body).Decode(&a); {
	case response.StatusCode == http.StatusUnauthorized:
		return Spent{}, errMachineToken
	case err == nil && slices.Contains(finalCodes, a.Code):
		return Spent{}, Refusal{a.Code, strings.TrimSpace(a.Detail + " " + string(a.Errors))}
	case response.StatusCode != http.StatusOK:
		return Spent{}, fmt.Errorf("the answer is %s", response.Status)
	case err != nil || len(a.AuthorizationDetails) != 1: // a proxy's own 200 must not move money
		return Spent{}, errors.New("the answer is not a spent approval")
	}
	approval := Approval{a.ID, a.UserID, a.ClientID, a.AuthorizationDetails[0], a.Method, seconds(a.FactorAge), seconds(a.DeviceTrustAge)}
	return Spent{approval, a.SpentAt, response.Header.Get("Idempotent-Replayed") == "true"}, nil
}
