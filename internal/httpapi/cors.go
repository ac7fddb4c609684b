package httpapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/rs/cors"
)

// withCORS lets pages of the listed origins call the routes for apps, with the cookie.
func (a *API) withCORS(next http.Handler) http.Handler {
	if len(a.CORSOrigins) == 0 {
		return next
	}
	return cors.New(cors.Options{
		AllowOriginVaryRequestFunc: func(r *http.Request, origin string) (bool, []string) {
			forApps := strings.HasPrefix(r.URL.Path, "/api/investors/") || strings.HasPrefix(r.URL.Path, "/api/v1/")
			return forApps && slices.Contains(a.CORSOrigins, origin), nil
		},
		AllowCredentials: true,
		AllowedMethods:   methods,
		AllowedHeaders:   []string{"*"},
		ExposedHeaders:   []string{"Retry-After"},
		MaxAge:           600,
	}).Handler(next)
}
