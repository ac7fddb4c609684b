package token

import (
	"context"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// approvalClaims have a type and an audience of their own, and no session. So no verifier takes them for an access token's.
type approvalClaims struct {
	accesstoken.Claims
	Approval       id.Approval   `json:"approval_id"`
	Details        [1]events.Act `json:"authorization_details"`
	Method         events.Method `json:"method"`
	FactorAge      int64         `json:"factor_age"`
	DeviceTrustAge int64         `json:"device_trust_age"`
}

// Approved is the tokens of a given approval.
type Approved struct {
	Access
	IDToken  secret.Text
	Approval user.Approval
}

// IssueApproval signs a token that lives for as long as the approval can be spent.
func (a *Authority) IssueApproval(given user.Approval, key accesstoken.Thumbprint, now time.Time) (Approved, error) {
	claims := approvalClaims{
		claimsOfAssent(given.Assent), given.ID, given.Details, given.Assent.Method, given.Assent.FactorAge, given.Assent.DeviceTrustAge,
	}
	claims.ClientID, claims.Binding.Key = string(given.Client), key
	audience := a.Audience + accesstoken.ForApprovals
	claims.RegisteredClaims = a.registered(given.User.String(), []string{audience}, now, given.ExpiresAt.Sub(now))
	access, err := a.signWhole(accesstoken.ApprovalType, &claims, &claims.Claims)
	return Approved{Access: access, Approval: given}, err
}

// IssueApprovalID signs the ID token that OpenID Connect wants beside it, which names no session either.
func (a *Authority) IssueApprovalID(ctx context.Context, app clients.Client, given user.Approval, nonce string) (secret.Text, error) {
	c := claimsOfAssent(given.Assent)
	claims := appClaims{Nonce: nonce, AuthTime: c.AuthTime, Methods: c.Methods, Level: c.Level}
	claims.Subject, claims.Audience = given.User.String(), jwt.ClaimStrings{app.ID}
	return a.signFor(ctx, app, idTokenType, given.ExpiresAt, claims)
}

func claimsOfAssent(assent events.Assent) accesstoken.Claims {
	evidence := user.Evidence{Assurance: user.Assurance{At: assent.At}, Proved: []events.Method{assent.Method}}
	if assent.Method == events.Passkey || assent.Method == events.TOTP {
		evidence.Assurance.Strong = assent.Method
	}
	return claimsOfEvidence(evidence)
}
