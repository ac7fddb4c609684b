package web

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/words"
)

// BearerToken returns the token of the Authorization header, or nothing.
func BearerToken(r *http.Request) secret.Text {
	scheme, credentials, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return secret.Text(strings.TrimSpace(credentials))
}

// UserToken reads a user's token, less the scopes and audiences that its app has lost since. It does not check revocation.
func (s *Server) UserToken(ctx context.Context, text secret.Text) (token.Bearer, *accesstoken.Claims, error) {
	bearer, claims, _, err := s.userToken(ctx, text)
	return bearer, claims, err
}

func (s *Server) userToken(ctx context.Context, text secret.Text) (_ token.Bearer, _ *accesstoken.Claims, by clients.Holder, _ error) {
	bearer, claims, err := s.Tokens.VerifyUser(ctx, text)
	if err != nil || bearer.App == "" {
		return bearer, claims, by, err
	}
	by.App, err = s.Clients.Find(ctx, string(bearer.App))
	by.Reach = by.App.Limit(clients.Reach{Scope: claims.Scope, Audiences: claims.Audience})
	claims.Scope, claims.Audience = by.Reach.Scope, s.Tokens.AudiencesOf(by.Reach)
	return bearer, claims, by, err
}

// LiveToken accepts a user's token only while its device is signed in, going by the stream. It must be for the gateways,
// or for the client that asks: given to it, or for one of its audiences.
func (s *Server) LiveToken(ctx context.Context, text secret.Text, asker clients.Client) (*accesstoken.Claims, error) {
	bearer, claims, err := s.UserToken(ctx, text)
	if err != nil {
		return nil, err
	}
	isWanted := func(audience string) bool {
		return audience == s.Tokens.Audience || slices.Contains(asker.Audiences, audience)
	}
	if !slices.ContainsFunc(claims.Audience, isWanted) && claims.ClientID != asker.ID {
		return nil, fault.Unauthorized
	}
	return claims, s.Owners.Authorize(ctx, bearer)
}

// AuthorizeAccount accepts the API's own tokens, and those of an app with the scope account. It does not check revocation.
func (s *Server) AuthorizeAccount(r *http.Request) (token.Bearer, clients.Holder, error) {
	bearer, _, by, err := s.userToken(r.Context(), BearerToken(r))
	if bearer.Network = s.Device(r).Network(); err != nil || bearer.App == "" {
		return bearer, by, err
	}
	return bearer, by, RequireScope(by.Reach.Scope, clients.Account)
}

// lackOfScope is the refusal of a token that is good, but not for this. Its answer names the scope, as RFC 6750 says.
type lackOfScope struct {
	error
	wanted clients.Scope
}

func (l lackOfScope) Unwrap() error { return l.error }

// RequireScope refuses a token unless it holds a scope.
func RequireScope(held string, wanted clients.Scope) error {
	if clients.HasScope(held, wanted) {
		return nil
	}
	return lackOfScope{Explained{fault.Forbidden, words.Key("error.lacks_scope").With("scope", string(wanted))}, wanted}
}

// AuthorizeMachine checks that a request has the token of a client with the scope, and returns the client.
func (s *Server) AuthorizeMachine(r *http.Request, scope clients.Scope) (clients.Client, error) {
	machine, err := s.Tokens.VerifyMachine(r.Context(), BearerToken(r))
	if err != nil {
		if _, _, notAUser := s.Tokens.VerifyUser(r.Context(), BearerToken(r)); notAUser == nil {
			return clients.Client{}, lackOfScope{fault.Forbidden, scope}
		}
		return clients.Client{}, err
	}
	client, err := s.Clients.StillHolds(r.Context(), machine.ClientID, machine.SecretID)
	if err != nil {
		return clients.Client{}, err
	}
	if !clients.Grants(clients.ParseScopes(machine.Scope), scope) || !clients.Grants(client.Scopes, scope.Whole()) {
		return clients.Client{}, lackOfScope{fault.Forbidden, scope}
	}
	return client, nil
}

// AuthorizeWrite refuses a flood before it costs a read, but lets no revoked token use up the owner's allowance.
func (s *Server) AuthorizeWrite(ctx context.Context, bearer token.Bearer) error {
	if err := s.PerUser.Check(bearer.User); err != nil {
		return err
	}
	if err := s.Owners.Authorize(ctx, bearer); err != nil {
		return err
	}
	return s.PerUser.Take(bearer.User)
}
