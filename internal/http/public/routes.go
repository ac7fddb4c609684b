// Package public serves the routes that give and end tokens: signing in, refreshing, stepping up and signing out.
package public

import (
	"net/http"

	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/notices"
	"pin.internal/identity/internal/wire"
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
	s := a.Server
	// Signing out must always work, so no limit applies, and the token's session may have ended.
	signOut := web.Handle(s, web.Unchecked(wire.SignOutRoute), anyone, a.signOut)
	signOut.WhileUnfit = true
	routes := []web.Route{
		web.Handle(s, web.Unchecked(wire.RefreshRoute), limited, a.refresh),
		web.Handle(s, requestSignInRoute, limited, a.requestSignIn),
		web.Handle(s, signInBy(confirmSignInRoute, events.PinCode, events.Password, events.SMS), limited, a.confirmSignIn),
		web.Handle(s, signInBy(verifySignInPasswordRoute, events.Password), limited, a.verifyPassword),
		web.Handle(s, signInBy(confirmSecondFactorRoute, events.TOTP, events.RecoveryCode), limited, a.confirmSecondFactor),
		web.Handle(s, getPasskeyRequestOptionsRoute, limited, a.passkeyOptions),
		web.Handle(s, signInBy(signInByPasskeyRoute, events.Passkey), limited, a.signInByPasskey),
		web.Handle(s, web.Unchecked(wire.StepUpRoute), anyone, a.stepUp),
		signOut,
	}
	if a.DevInbox != nil {
		routes = append(routes, web.Route{Method: http.MethodGet, Path: "/dev/sms", Handler: a.latestSMS})
	}
	if a.DevMail != nil {
		routes = append(routes, web.Route{Method: http.MethodGet, Path: "/dev/email", Handler: a.latestMail})
	}
	return routes
}

// anyone leaves it to the handler to check the caller.
func anyone(_ *web.Call, serve func() error) error { return serve() }

// limited holds a caller to the per-address limit, and then checks the DPoP proof, if there is one.
func limited(c *web.Call, serve func() error) (err error) {
	if err = c.Admit(c.R); err == nil {
		c.Key, err = c.ProvedKey(c.R, c.Here(c.R))
	}
	if err != nil {
		return err
	}
	return serve()
}
