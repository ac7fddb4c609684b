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

func (a *api) publishKeys(w http.ResponseWriter, r *http.Request) error {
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

// describeServer is RFC 8414's metadata.
func (a *api) describeServer(w http.ResponseWriter, _ *http.Request) error {
	base := strings.TrimSuffix(a.Tokens.Issuer, "/")
	return web.OK(w, struct {
		Issuer        string          `json:"issuer"`
		Token         string          `json:"token_endpoint"`
		Introspection string          `json:"introspection_endpoint"`
		Keys          string          `json:"jwks_uri"`
		Scopes        []clients.Scope `json:"scopes_supported"`
		Grants        []string        `json:"grant_types_supported"`
		ResponseTypes []string        `json:"response_types_supported"`
		AuthMethods   []string        `json:"token_endpoint_auth_methods_supported"`
	}{
		Issuer: a.Tokens.Issuer, Token: base + tokenPath, Introspection: base + introspectionPath, Keys: base + jwksPath,
		Scopes: clients.Scopes, Grants: []string{clientCredentials}, ResponseTypes: []string{},
		AuthMethods: []string{"client_secret_basic", "client_secret_post"},
	})
}
