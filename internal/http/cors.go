package http

import (
	"net/http"
	"slices"
	"strings"

	"github.com/rs/cors"
)

// withCORS lets pages of the listed origins call the routes for apps, with the cookie.
func withCORS(origins []string, next http.Handler) http.Handler {
	if len(origins) == 0 {
		return next
	}
	return cors.New(cors.Options{
		AllowOriginVaryRequestFunc: func(r *http.Request, origin string) (bool, []string) {
			forApps := strings.HasPrefix(r.URL.Path, "/api/investors/") || strings.HasPrefix(r.URL.Path, "/api/v1/")
			return forApps && slices.Contains(origins, origin), nil
		},
		AllowCredentials: true,
		AllowedMethods:   methods,
		AllowedHeaders:   []string{"*"},
		ExposedHeaders:   []string{"Retry-After"},
		MaxAge:           600,
	}).Handler(next)
}
