package oauth

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/dpop"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

var grants = []oidc.GrantType{oidc.GrantTypeCode, oidc.GrantTypeRefreshToken, oidc.GrantTypeClientCredentials, backchannelGrant}

func (a *API) issueTokens(forMachines bool) web.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		grant := oidc.GrantType(r.PostForm.Get("grant_type"))
		if r.PostForm.Has(web.DetailsParameter) { // or the client might take its token for an approval
			return refuse("invalid_authorization_details", "Ask for an approval at "+pushPath+" or "+backchannelPath)
		}
		switch grant {
		case oidc.GrantTypeCode:
			return a.asApp(w, r, "code", 0, a.redeem)
		case oidc.GrantTypeRefreshToken:
			return a.asApp(w, r, "refresh_token", clients.Memory, a.refresh)
		case backchannelGrant:
			return a.pollApproval(w, r)
		}
		switch err := a.Admit(r); {
		case err != nil:
			return err
		case grant == oidc.GrantTypeClientCredentials:
			return a.issueMachineToken(w, r, forMachines)
		case grant == "":
			return invalidRequest("grant_type is required")
		}
		return refuse("unsupported_grant_type", fmt.Sprint("The grants are ", grants))
	}
}

type appGrant func(r *http.Request, app clients.Client, key accesstoken.Thumbprint, shown secret.Text) (signin.Grant, error)

var errUnbound = refuse("invalid_dpop_proof", "This client must send a DPoP header")

func (a *API) asApp(w http.ResponseWriter, r *http.Request, parameter string, memory time.Duration, give appGrant) error {
	a.Entrance.Pass() // only machines' tokens are urgent
	app, key, err := a.appAndKey(r, memory)
	switch {
	case err != nil:
		return err
	case app.FAPI && key == "":
		return errUnbound
	case r.PostForm.Get(parameter) == "":
		return invalidRequest(parameter + " is required")
	}
	grant, err := give(r, app, key, secret.Text(r.PostForm.Get(parameter)))
	if err != nil {
		return err
	}
	return web.OK(w, tokenBodyOf(grant))
}

type tokenBody struct {
	*oidc.AccessTokenResponse
	Approval id.Approval  `json:"approval_id,omitzero"`
	Details  []events.Act `json:"authorization_details,omitempty"`
}

func tokenBodyOf(grant signin.Grant) tokenBody {
	body := tokenBody{AccessTokenResponse: answerWith(grant.Access)}
	body.RefreshToken, body.IDToken = grant.Refresh.Reveal(), grant.IDToken.Reveal()
	if grant.Approved != nil {
		body.Approval, body.Details = grant.Approved.ID, grant.Approved.Details[:]
	}
	return body
}

func (a *API) redeem(r *http.Request, app clients.Client, key accesstoken.Thumbprint, code secret.Text) (signin.Grant, error) {
	return a.Sessions.Redeem(r.Context(), signin.Exchange{
		Code: code, Verifier: secret.Text(r.PostForm.Get("code_verifier")), App: app, Key: key,
		RedirectURI: r.PostForm.Get("redirect_uri"), Resources: web.Resources(r.PostForm),
	})
}

func (a *API) refresh(r *http.Request, app clients.Client, key accesstoken.Thumbprint, shown secret.Text) (signin.Grant, error) {
	request := signin.RefreshRequest{
		Tokens: []secret.Text{shown}, IdempotencyKey: secret.Text(r.Header.Get("Idempotency-Key")), App: app, Key: key,
		Narrowing: signin.Narrowing{Scope: r.PostForm.Get("scope"), Resources: web.Resources(r.PostForm)},
	}
	if app.Public {
		request.From = a.Device(r)
	}
	return a.Sessions.Refresh(r.Context(), request)
}

// issueMachineToken gives a token for this service or for the operator's others, never both. Else those could use it here.
func (a *API) issueMachineToken(w http.ResponseWriter, r *http.Request, forMachines bool) error {
	key, err := a.ProvedKey(r, a.HereForMachines(r))
	if err != nil {
		return err
	}
	client, err := a.authenticate(r)
	// A receiver of signals may be outside. Any other secret gets the same answer there as a wrong one.
	isReceiver := slices.Equal(client.Scopes, []clients.Scope{clients.Signals})
	switch {
	case !forMachines && !isReceiver && (err == nil || errors.Is(err, fault.Unauthorized)):
		return refuse("unsupported_grant_type", "Machines get their tokens on the admin listener, unless their only scope is signals")
	case err != nil:
		return err
	case client.FAPI && key == "":
		return errUnbound
	}
	held, scopes := client.OwnScopes(), clients.ParseScopes(r.PostForm.Get("scope"))
	audiences := append(web.Resources(r.PostForm), strings.Fields(r.PostForm.Get("audience"))...)
	if len(scopes) == 0 {
		foreign := len(audiences) > 0 && slices.ContainsFunc(held, clients.Scope.IsForeign) ||
			!slices.ContainsFunc(held, clients.Scope.IsForMachines)
		scopes = slices.DeleteFunc(slices.Clone(held), func(s clients.Scope) bool { return s.IsForeign() != foreign })
	}
	machine := token.Machine{
		ClientID: client.ID, SecretID: client.SecretID, Scope: clients.FormatScopes(slices.Compact(slices.Sorted(slices.Values(scopes)))),
		Key: key,
	}
	for i, scope := range scopes {
		if !slices.Contains(client.Scopes, scope) { // or else it is the operator's own scope, whatever its name
			scopes[i] = scope.Whole()
		}
	}
	isHeld := func(s clients.Scope) bool {
		return slices.Contains(held, s) || clients.Grants(held, s)
	}
	switch {
	case len(scopes) == 0:
		return refuse("unauthorized_client", "The client holds no scope for itself. An app's own are for people's tokens")
	case slices.ContainsFunc(scopes, func(s clients.Scope) bool { return !isHeld(s) }):
		return refuse("invalid_scope", "For itself, the client holds only: "+clients.FormatScopes(held))
	case !slices.ContainsFunc(scopes, clients.Scope.IsForeign):
		if slices.ContainsFunc(web.Resources(r.PostForm), func(one string) bool { return one != a.Tokens.Issuer }) {
			return refuse("invalid_target", "This service's scopes are for no other resource")
		}
	case slices.ContainsFunc(scopes, clients.Scope.IsForMachines):
		return refuse("invalid_scope", "Ask for this service's scopes and for other services' in separate tokens")
	case len(audiences) == 0:
		machine.Audiences = client.Audiences
	case !slices.ContainsFunc(audiences, func(one string) bool { return !slices.Contains(client.Audiences, one) }):
		machine.Audiences = slices.Compact(audiences)
	default:
		return refuse("invalid_target", "The client's audiences are: "+strings.Join(client.Audiences, " "))
	}
	access, err := a.Tokens.IssueMachine(machine)
	if errors.Is(err, token.ErrOwnAudience) {
		return refuse("invalid_target", "The client's audience is this service's own")
	} else if err != nil {
		return err
	}
	return web.OK(w, answerWith(access))
}

func answerWith(access token.Access) *oidc.AccessTokenResponse {
	return &oidc.AccessTokenResponse{
		AccessToken: access.Token.Reveal(), TokenType: tokenType(access.Bound), Scope: strings.Fields(access.Scope),
		ExpiresIn: uint64(web.WholeSeconds(access.ExpiresAt.Sub(access.NotBefore))),
	}
}

func tokenType(isBound bool) string {
	if isBound {
		return dpop.Scheme
	}
	return oidc.BearerToken
}

// revoke is RFC 7009. Either token ends the app's whole session, and needs no key for that.
func (a *API) revoke(_ http.ResponseWriter, r *http.Request) error {
	if err := a.admitApp(r); err != nil {
		return err
	}
	app, err := a.authenticateKnown(r, clients.Memory)
	if err = cmp.Or(err, requireApp(app)); err != nil {
		return err
	}
	if r.PostForm.Get("token") == "" {
		return invalidRequest("token is required")
	}
	return a.Sessions.RevokeForApp(r.Context(), events.App(app.ID), secret.Text(r.PostForm.Get("token")))
}
