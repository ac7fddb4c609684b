package clients

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"pin.internal/identity/internal/auth/dpop"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/keys/shortlived"
	"pin.internal/identity/internal/platform/fault"
)

const (
	// assertionLeeway is how far a client's clock may be off. FAPI 2.0 wants at least 10 seconds, and at most 60.
	assertionLeeway  = 30 * time.Second
	longestAssertion = time.Hour
)

// AssertionAlgorithms add to FAPI's the one that most libraries sign with.
var AssertionAlgorithms = append(slices.Clone(dpop.Algorithms), jose.RS256)

// Assertion is a JWT with which a client proves its name, as RFC 7523 says.
type Assertion struct {
	Text secret.Text
	// Client is the name that came beside it, if any.
	Client string
	// Its aud must be the Issuer. Unless the client is held to FAPI, it may instead have one of the Endpoints.
	Issuer    string
	Endpoints []string
}

// BadAssertion says what is wrong with one that its client has signed. Nobody else is told more than fault.Unauthorized.
type BadAssertion string

func (b BadAssertion) Error() string { return "The client_assertion " + string(b) }
func (BadAssertion) Unwrap() error   { return fault.Unauthorized }

// AuthenticateSigned returns the client that has signed an assertion, or fault.Unauthorized. An assertion works once, on any replica.
func (r Register) AuthenticateSigned(ctx context.Context, shown Assertion) (Client, error) {
	var (
		claims jwt.Claims
		// FAPI refuses a list, even of one.
		plain struct {
			Audience string `json:"aud"`
		}
	)
	signed, err := jose.ParseSignedCompact(shown.Text.Reveal(), AssertionAlgorithms)
	if err != nil || json.Unmarshal(signed.UnsafePayloadWithoutVerification(), &claims) != nil ||
		shown.Client != "" && shown.Client != claims.Subject {
		return Client{}, fault.Unauthorized
	}
	client, err := r.Find(ctx, claims.Subject)
	if err != nil {
		return Client{}, err
	}
	signer := slices.IndexFunc(client.Keys, func(key jose.JSONWebKey) bool {
		_, err := dpop.Verify(signed, key)
		return err == nil
	})
	if signer < 0 {
		return Client{}, fault.Unauthorized
	}
	_ = json.Unmarshal(signed.UnsafePayloadWithoutVerification(), &plain) // it stays empty for a list
	now := r.Now()
	switch {
	case claims.Issuer != client.ID || claims.ID == "" || claims.Expiry == nil:
		return Client{}, BadAssertion("must have a jti, an exp, and the client's id as iss")
	case plain.Audience != shown.Issuer &&
		(client.FAPI || !claims.Audience.Contains(shown.Issuer) && !slices.ContainsFunc(shown.Endpoints, claims.Audience.Contains)):
		return Client{}, BadAssertion("must have the text " + shown.Issuer + " as its aud")
	case client.FAPI && signed.Signatures[0].Protected.Algorithm == string(jose.RS256):
		return Client{}, BadAssertion("must be signed with ES256, PS256 or EdDSA")
	case claims.ValidateWithLeeway(jwt.Expected{Time: now}, assertionLeeway) != nil:
		return Client{}, BadAssertion("has expired, or is not valid yet: check the client's clock")
	case claims.Expiry.Time().Sub(now) > longestAssertion+assertionLeeway:
		return Client{}, BadAssertion("must expire within an hour")
	}
	used := fmt.Sprintf("assertion %q %q", client.ID, claims.ID)
	until := claims.Expiry.Time().Add(assertionLeeway)
	if isFirst, err := (shortlived.Table{DB: r.DB, Now: r.Now}).Spend(ctx, used, "", until); err != nil {
		return Client{}, err
	} else if !isFirst {
		return Client{}, BadAssertion("has been used before")
	}
	client.SecretID += "." + nameOf(client.Keys[signer])
	return client, nil
}
