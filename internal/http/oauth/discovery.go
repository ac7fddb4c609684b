package oauth

import (
	"net/http"
	"strings"

	"github.com/go-jose/go-jose/v4"
	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/dpop"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
)

func (a *API) publishAccessKeys(w http.ResponseWriter, r *http.Request) error {
	// A verifier that met a new kid on another replica must find it here too.
	a.Keys.ReloadSoon(r.Context())
	set := accesstoken.KeySet{Keys: []accesstoken.JWK{}}
	for _, key := range a.Keys.Published() {
		jwk, err := accesstoken.NewJWK(key.ID, &key.Private.PublicKey)
		if err != nil {
			return err
		}
		set.Keys = append(set.Keys, jwk)
	}
	w.Header().Set("Cache-Control", "max-age=60")
	return web.OK(w, set)
}

func (a *API) publishAllKeys(w http.ResponseWriter, r *http.Request) error {
	a.Keys.ReloadSoon(r.Context())
	keys, err := a.Keys.PublicKeys(r.Context())
	if err != nil {
		return err
	}
	w.Header().Set("Cache-Control", "max-age=60")
	return web.OK(w, jose.JSONWebKeySet{Keys: keys})
}

func (a *API) describeServer(forMachines bool) web.Handler {
	base := strings.TrimSuffix(a.Tokens.Issuer, "/")
	confidential := []oidc.AuthMethod{oidc.AuthMethodBasic, oidc.AuthMethodPost, oidc.AuthMethodPrivateKeyJWT}
	algorithms := web.MapAll(clients.AssertionAlgorithms, func(one jose.SignatureAlgorithm) string { return string(one) })
	m := struct {
		oidc.DiscoveryConfiguration
		SaysIssuer   bool                      `json:"authorization_response_iss_parameter_supported"`
		Prompts      []string                  `json:"prompt_values_supported"`
		PushEndpoint string                    `json:"pushed_authorization_request_endpoint"`
		DPoP         []jose.SignatureAlgorithm `json:"dpop_signing_alg_values_supported"`
		Backchannel  string                    `json:"backchannel_authentication_endpoint"`
		Deliveries   []string                  `json:"backchannel_token_delivery_modes_supported"`
		Acts         []events.ActType          `json:"authorization_details_types_supported"`
	}{oidc.DiscoveryConfiguration{
		Issuer: a.Tokens.Issuer, AuthorizationEndpoint: a.PagesURL + "/oauth/authorize", EndSessionEndpoint: a.PagesURL + "/oauth/logout",
		TokenEndpoint: base + tokenPath, UserinfoEndpoint: base + userinfoPath, RevocationEndpoint: base + revocationPath,
		JwksURI: base + web.AllKeysPath,

		ScopesSupported:               strings.Fields(clients.FormatScopes(clients.AppScopes)),
		ResponseTypesSupported:        []string{string(oidc.ResponseTypeCode)},
		ResponseModesSupported:        []string{string(oidc.ResponseModeQuery), string(oidc.ResponseModeFormPost)},
		GrantTypesSupported:           grants,
		CodeChallengeMethodsSupported: []oidc.CodeChallengeMethod{oidc.CodeChallengeMethodS256},
		ACRValuesSupported:            []string{accesstoken.AAL1, accesstoken.AAL2},
		SubjectTypesSupported:         []string{"public"}, IDTokenSigningAlgValuesSupported: []string{"RS256", "ES256"},
		UILocalesSupported: a.Words.Tags(),
		ClaimsSupported: strings.Fields("sub iss aud exp iat sid nonce auth_time acr amr probation ext " +
			"name given_name phone_number phone_number_verified email email_verified"),
		TokenEndpointAuthMethodsSupported:          append(confidential, oidc.AuthMethodNone),
		RevocationEndpointAuthMethodsSupported:     append(confidential, oidc.AuthMethodNone),
		TokenEndpointAuthSigningAlgValuesSupported: algorithms, RevocationEndpointAuthSigningAlgValuesSupported: algorithms,
		BackChannelLogoutSupported: true, BackChannelLogoutSessionSupported: true,
	}, true, []string{oidc.PromptNone, oidc.PromptLogin, oidc.PromptSelectAccount}, base + pushPath, dpop.Algorithms,
		base + backchannelPath, []string{"poll"}, []events.ActType{events.Payment, events.Action}}
	if forMachines {
		m.IntrospectionEndpoint, m.IntrospectionEndpointAuthMethodsSupported = base+introspectionPath, confidential
		m.IntrospectionEndpointAuthSigningAlgValuesSupported = algorithms
		m.ScopesSupported = append(m.ScopesSupported, strings.Fields(clients.FormatScopes(clients.Scopes))...)
	} else {
		m.ScopesSupported = append(m.ScopesSupported, string(clients.Signals))
	}
	m.ScopesSupported = append(m.ScopesSupported, string(clients.SignalsManage), string(clients.SignalsRead))
	return func(w http.ResponseWriter, _ *http.Request) error { return web.OK(w, m) }
}
