// Package public serves the routes that give and end tokens: signing in, refreshing, stepping up and signing out.
package public

import (
	"net/http"

	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/notices"
)

// API is what the public routes call.
type API struct {
	*web.Server
	Attempts     signin.Attempts
	CodeRequests signin.CodeRequests
	Sessions     signin.Sessions
	// DevInbox is set only by `identity dev`. It adds /dev/sms and lets the cookie travel without TLS.
	DevInbox *sms.Inbox
	// DevMail adds /dev/email likewise.
	DevMail *notices.Inbox
}

// Routes returns the public routes.
func (a *API) Routes() []web.Route {
	routes := []web.Route{
		a.Anonymous(http.MethodPost, "/api/v1/auth/refresh", a.refresh),
		a.Anonymous(http.MethodPost, "/api/investors/auth/request-sign-in", a.requestSignIn),
		a.Anonymous(http.MethodPost, "/api/investors/auth/confirm-sign-in", a.confirmSignIn),
		a.Anonymous(http.MethodPost, "/api/investors/auth/verify-sign-in-password", a.verifyPassword),
		a.Anonymous(http.MethodPost, "/api/investors/auth/confirm-second-factor", a.confirmSecondFactor),
		a.Anonymous(http.MethodPost, "/api/investors/auth/passkey/options", a.passkeyOptions),
		a.Anonymous(http.MethodPost, "/api/investors/auth/passkey", a.signInByPasskey),
		{Method: http.MethodPost, Path: "/api/v1/auth/step-up", Handler: a.stepUp},
		// Signing out must always work, so no limit applies, and the token's session may have ended.
		{Method: http.MethodPost, Path: "/api/v1/auth/sign-out", Handler: a.signOut, WhileUnfit: true},
	}
	if a.DevInbox != nil {
		routes = append(routes, web.Route{Method: http.MethodGet, Path: "/dev/sms", Handler: a.latestSMS})
	}
	if a.DevMail != nil {
		routes = append(routes, web.Route{Method: http.MethodGet, Path: "/dev/email", Handler: a.latestMail})
	}
	return routes
}
