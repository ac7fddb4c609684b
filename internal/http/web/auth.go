package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/dpop"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/words"
)

// AccessToken returns the token of the Authorization header, or nothing.
func AccessToken(r *http.Request) secret.Text { return secret.Text(dpop.TokenOf(r.Header)) }

// UserToken is a user's access token, less the scopes and audiences that its app has lost since.
type UserToken struct {
	token.Bearer
	Claims *accesstoken.Claims
	By     clients.Holder
}

// ReadToken is for whoever asks about a token. It checks neither revocation nor the token's key.
func (s *Server) ReadToken(ctx context.Context, text secret.Text) (t UserToken, err error) {
	if t.Bearer, t.Claims, err = s.Tokens.VerifyUser(ctx, text); err != nil || t.App == "" {
		return t, err
	}
	if t.By.App, err = s.Clients.Find(ctx, string(t.App)); t.By.App.FAPI && t.Key == "" {
		return t, fault.Unauthorized
	}
	t.By.Reach = t.By.App.Limit(clients.Reach{Scope: t.Claims.Scope, Audiences: t.Claims.Audience})
	t.Claims.Scope, t.Claims.Audience = t.By.Reach.Scope, s.Tokens.AudiencesOf(t.By.Reach)
	return t, err
}

// HeldToken is for whoever uses a token, and so must hold the key that it is bound to. It does not check revocation.
func (s *Server) HeldToken(r *http.Request, text secret.Text, by *dpop.Checker, to dpop.Target) (UserToken, error) {
	t, err := s.ReadToken(r.Context(), text)
	if err != nil {
		return t, err
	}
	err = by.CheckHolder(r.Header, to, t.Key)
	t.Unproved = err != nil
	if refusal, _ := errors.AsType[dpop.Refusal](err); refusal.Kind == dpop.WithoutKey {
		s.Copies.Note(r.Context(), t.User, events.ShownWithoutKey{Token: events.AccessToken, SessionID: t.Session})
	}
	return t, s.dpopRefusal(err)
}

// CheckLive accepts a token only while its device is signed in, going by the stream. It must be for the gateways,
// or for the client that asks: given to it, or for one of its audiences.
func (s *Server) CheckLive(ctx context.Context, t UserToken, asker clients.Client) error {
	isWanted := func(audience string) bool {
		return audience == s.Tokens.Audience || slices.Contains(asker.Audiences, audience)
	}
	if !slices.ContainsFunc(t.Claims.Audience, isWanted) && t.Claims.ClientID != asker.ID {
		return fault.Unauthorized
	}
	return s.Owners.Authorize(ctx, t.Bearer)
}

// AuthorizeAccount accepts the API's own tokens, and those of an app with the scope account. It does not check revocation.
func (s *Server) AuthorizeAccount(r *http.Request) (token.Bearer, clients.Holder, error) {
	t, err := s.HeldToken(r, AccessToken(r), s.DPoP, s.Here(r))
	if t.Network = s.Device(r).Network(); err == nil && t.App != "" {
		err = RequireScope(t.By.Reach.Scope, clients.Account)
	}
	return t.Bearer, t.By, err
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
	machine, err := s.Tokens.VerifyMachine(r.Context(), AccessToken(r))
	if err != nil {
		if _, _, notAUser := s.Tokens.VerifyUser(r.Context(), AccessToken(r)); notAUser == nil {
			return clients.Client{}, lackOfScope{fault.Forbidden, scope}
		}
		return clients.Client{}, err
	}
	if err := s.DPoP.CheckHolder(r.Header, s.HereForMachines(r), machine.Key); err != nil {
		return clients.Client{}, s.dpopRefusal(err)
	}
	return s.clientWith(r.Context(), machine, scope)
}

// AlsoHolds reports whether a request that has passed AuthorizeMachine holds another scope too.
func (s *Server) AlsoHolds(r *http.Request, scope clients.Scope) bool {
	machine, err := s.Tokens.VerifyMachine(r.Context(), AccessToken(r))
	if err == nil {
		_, err = s.clientWith(r.Context(), machine, scope)
	}
	return err == nil
}

func (s *Server) clientWith(ctx context.Context, machine token.Machine, scope clients.Scope) (clients.Client, error) {
	client, err := s.Clients.StillHolds(ctx, machine.ClientID, machine.SecretID)
	if err != nil || client.FAPI && machine.Key == "" {
		return clients.Client{}, cmp.Or[error](err, fault.Unauthorized)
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
