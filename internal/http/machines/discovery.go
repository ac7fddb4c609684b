package machines

import (
	"net/http"
	"strings"

	contract "pin.internal/identity/api"
	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/http/web"
)

const jwksPath = "/.well-known/jwks.json"

func (a *API) publishKeys(w http.ResponseWriter, r *http.Request) error {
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

func publishContract(w http.ResponseWriter, _ *http.Request) error {
	return web.Write(w, http.StatusOK, "application/yaml", contract.OpenAPI)
}

type metadata struct {
	Issuer        string          `json:"issuer"`
	Keys          string          `json:"jwks_uri"`
	ResponseTypes []string        `json:"response_types_supported"`
	SubjectTypes  []string        `json:"subject_types_supported"`
	Grants        []string        `json:"grant_types_supported"`
	Token         string          `json:"token_endpoint,omitempty"`
	Introspection string          `json:"introspection_endpoint,omitempty"`
	Scopes        []clients.Scope `json:"scopes_supported,omitempty"`
	AuthMethods   []string        `json:"token_endpoint_auth_methods_supported,omitempty"`
}

// describeServer is RFC 8414's metadata, which also leads a library for OpenID Connect to the keys. It claims no
// sign-in flow and no ID token. An empty list says so, where a missing one would mean the standard's defaults.
func (a *API) describeServer(withOAuth bool) web.Handler {
	base := strings.TrimSuffix(a.Tokens.Issuer, "/")
	m := metadata{
		Issuer: a.Tokens.Issuer, Keys: base + jwksPath, ResponseTypes: []string{}, SubjectTypes: []string{"public"}, Grants: []string{},
	}
	if withOAuth {
		m.Token, m.Introspection, m.Scopes = base+tokenPath, base+introspectionPath, clients.Scopes
		m.Grants, m.AuthMethods = []string{clientCredentials}, []string{"client_secret_basic", "client_secret_post"}
	}
	return func(w http.ResponseWriter, _ *http.Request) error { return web.OK(w, m) }
}
