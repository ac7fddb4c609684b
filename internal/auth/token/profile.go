package token

import (
	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/user"
)

// Profile holds the claims that describe a person.
// It is not the library's type, which leaves out an email_verified that is false. Many clients take that for true.
type Profile struct {
	Name          string `json:"name,omitempty"`
	GivenName     string `json:"given_name,omitempty"`
	Phone         string `json:"phone_number,omitempty"`
	PhoneVerified *bool  `json:"phone_number_verified,omitempty"`
	Email         string `json:"email,omitempty"`
	EmailVerified *bool  `json:"email_verified,omitempty"`
}

// ProfileOf returns those that a list of scopes opens.
func ProfileOf(p user.Profile, scope string) (claims Profile) {
	if clients.HasScope(scope, oidc.ScopeProfile) {
		claims.Name, claims.GivenName = p.Public.FirstName, p.Public.FirstName
	}
	if clients.HasScope(scope, oidc.ScopePhone) {
		claims.Phone, claims.PhoneVerified = p.Phone.E164(), new(!p.PhoneConfirmedAt.IsZero())
	}
	// On probation the email is masked, and an app would store the mask as the address.
	if clients.HasScope(scope, oidc.ScopeEmail) && p.Email != "" && p.Probation == nil {
		claims.Email, claims.EmailVerified = p.Email, &p.EmailConfirmed
	}
	return claims
}
