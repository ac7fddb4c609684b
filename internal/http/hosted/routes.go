// Package hosted serves the pages on which people sign in to apps and manage their account.
//
// The pages call the same commands as the API, so every rule holds alike. Each form posts, and is answered with a redirect.
// What a visit is for travels sealed in the URL, and the step that it has reached in a sealed cookie. So nothing is stored.
package hosted

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/notices"
	"pin.internal/identity/internal/platform/fault"
)

// API is what the pages call.
type API struct {
	*web.Server
	Brand Brand
	// Home is where browsers reach the pages.
	Home *url.URL
	// PasskeysWork says that Home lies within the passkeys' domain.
	PasskeysWork bool
	// DevInbox is set only by `identity dev`. The pages then show each SMS, and their cookies travel without TLS.
	DevInbox *sms.Inbox

	Keys         *keyring.Keyring
	Attempts     signin.Attempts
	CodeRequests signin.CodeRequests
	Sessions     signin.Sessions
	Devices      account.Devices
	Factors      account.Factors
	Passkeys     account.Passkeys
	Moves        account.Moves
	Ledger       *ledger.Ledger
	Links        notices.Links
	Export       func(http.ResponseWriter, *http.Request, token.Bearer) error
}

type page func(*visit) error

// Routes returns the pages and their files.
func (a *API) Routes() []web.Route {
	routes := a.files()
	var pages []string
	get := func(path string, p page) {
		pages, routes = append(pages, path), append(routes, a.route(http.MethodGet, path, path, p))
	}
	// A form belongs to the nearest page above its path, which is declared before it.
	post := func(path string, p page) {
		form := path
		for form != "" && !slices.Contains(pages, form) {
			form = form[:strings.LastIndex(form, "/")]
		}
		routes = append(routes, a.route(http.MethodPost, path, form, fromOwnPage(p)))
	}
	change := func(path string, p page) { post(path, signedIn(counted(p))) }

	for path, p := range map[string]page{"/oauth/authorize": anyone(authorize), "/oauth/logout": logout} {
		get(path, p)
		routes = append(routes, a.route(http.MethodPost, path, path, comeAgainByGet))
	}
	get(continuePath, anyone(func(v *visit) error { return v.returnToApp(false) }))
	post(continuePath, anyone(continueToApp))
	get("/sign-in/cancel", anyone(cancel))
	post("/oauth/logout/confirm", signOut)

	get(signInPath, anyone(stranger(askForNumber)))
	post(signInPath, anyone(stranger(takeNumber)))
	post("/sign-in/send", anyone(stranger(begun(sendSignInCode))))
	post("/sign-in/passkey", anyone(stranger(signInByPasskey)))
	get(confirmPath, signedIn(offerProofs))
	change("/confirm/send", sendStepUpCode)
	change("/confirm/passkey", stepUp(events.Passkey))
	for _, p := range typedProofs {
		get(signInPath+p.Path, anyone(stranger(begun(askToSignIn(p)))))
		post(signInPath+p.Path, anyone(stranger(begun(signInBy(p.Method)))))
		get(confirmPath+p.Path, signedIn(askToStepUp(p)))
		change(confirmPath+p.Path, stepUp(p.Method))
	}

	get(notMePath, byLink(askIfNotMe))
	post(notMePath, byLink(disownByLink))
	get(confirmEmailPath, byLink(askIfMyEmail))
	post(confirmEmailPath, byLink(confirmEmail))

	get(accountPath, signedIn(showAccount))
	get("/account/secure", signedIn(showTemplate("secure")))
	get("/account/activity", signedIn(counted(showActivity)))
	post("/account/devices/end", signedIn(endDevice))
	change("/account/devices/trust", trustDevice)
	post("/account/devices/end-all", signedIn(endAllDevices))
	for _, s := range settings {
		get(s.Path, signedIn(proved(s.show)))
		change(s.Path, s.take)
	}
	change("/account/email/remove", removeEmail)
	change("/account/email/confirmation", askToConfirmEmail)
	change("/account/password/two-factor", setTwoFactor)
	get(moveCodePath, signedIn(askForMoveCode))
	change(moveCodePath, confirmMove)
	get(passkeysPath, signedIn(proved(showTemplate("passkeys"))))
	change(passkeysPath, addPasskey)
	change(passkeysPath+"/options", passkeyOptions)
	change(passkeysPath+"/rename", renamePasskey)
	change(passkeysPath+"/remove", removePasskey)
	get(authenticatorPath, signedIn(proved(showAuthenticator)))
	change(authenticatorPath, confirmAuthenticator)
	change(authenticatorPath+"/new", offerAuthenticator)
	get(strongPath, signedIn(proved(showTemplate("strong"))))
	change(strongPath, setStrongSignIn)
	get(recoveryPath, signedIn(showTemplate("recovery")))
	get(dataPath, signedIn(proved(showTemplate("data"))))
	change(dataPath, func(v *visit) error { return v.Export(v.w, v.r, v.bearer()) })
	get(closePath, signedIn(proved(showTemplate("close"))))
	change(closePath, closeAccount)
	return routes
}

// anyone runs a page within the per-address limit, for a browser that may be signed in.
func anyone(p page) page {
	return func(v *visit) error {
		if err := v.Admit(v.r); err != nil {
			return err
		}
		if err := v.resume(); err != nil {
			return err
		}
		return p(v)
	}
}

// signedIn brings any other browser back once it is.
func signedIn(p page) page {
	return func(v *visit) error {
		if err := v.resume(); err != nil {
			return err
		}
		if !v.SignedIn() {
			return fault.Unauthorized
		}
		return v.Profiles.NoteRefusal(v.r.Context(), v.bearer(), p(v))
	}
}

// counted holds a page to the user's write limit.
func counted(p page) page {
	return func(v *visit) error {
		if err := v.PerUser.Take(v.bearer().User); err != nil {
			return err
		}
		return p(v)
	}
}

// proved asks for a fresh proof before a form is filled in, rather than after. The rule asks again.
func proved(p page) page {
	return func(v *visit) error {
		switch {
		case v.held.User.IsRecent(v.bearer().Caller(), v.Now()):
			return p(v)
		case v.Flow.Welcome && v.Flow.Back == nil: // a question that may be skipped is not worth another proof
			return v.redirect(v.Onward())
		}
		return fault.ReauthenticationRequired
	}
}

// fromOwnPage refuses a form that another site has sent, even one of the same domain.
func fromOwnPage(p page) page {
	var protection http.CrossOriginProtection
	return func(v *visit) error {
		if protection.Check(v.r) != nil && v.r.Header.Get("Origin") != v.Home.Scheme+"://"+v.Home.Host {
			return errForeignForm
		}
		return p(v)
	}
}

// comeAgainByGet is for another site's form, with which a browser sends no cookie.
func comeAgainByGet(v *visit) error {
	return v.redirect(v.PathPrefix + v.r.URL.Path + "?" + v.r.PostForm.Encode())
}
