// Package hosted serves the pages on which people sign in to apps and manage their account.
//
// The pages call the same commands as the API, so every rule holds alike. Each form posts, and is answered with a redirect.
// What a visit is for travels sealed in the URL, and the step that it has reached in a sealed cookie. So no page stores anything.
// Each form is tied to the person that it was shown to, and may be sent twice: see Tie.
package hosted

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"sync"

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
	"pin.internal/identity/internal/user"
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

	templates func() templates
}

type page func(*visit) error

// Routes returns the pages and their files.
func (a *API) Routes() []web.Route {
	a.templates = sync.OnceValue(func() templates { return parseTemplates(a.Words) })
	s := &site{API: a, routes: a.files(), formOf: map[string]string{}}
	for path, p := range map[string]page{"/oauth/authorize": anyone(authorize), "/oauth/logout": logout} {
		s.get(path, p)
		s.routes = append(s.routes, a.route(http.MethodPost, path, path, comeAgainByGet))
	}
	s.post(signOutPath, byCookie(forItsPerson(signOut)))
	s.addSigningIn()
	s.addAccount()
	s.addApproving()
	s.get(disownedPath, showDisowned)
	s.get(notMePath, aboutSignIn(askIfNotMe))
	s.post(notMePath, aboutSignIn(disownByLink))
	s.get(confirmEmailPath, aboutAddress(askIfMyEmail))
	s.post(confirmEmailPath, aboutAddress(confirmEmail))
	for _, path := range []string{
		signInPath, confirmPath, approvePath, accountPath, signOutPath, notices.NotMePath, notices.ConfirmEmailPath,
	} {
		s.routes = append(s.routes, a.route("", path, path, s.stray))
	}
	return s.routes
}

type site struct {
	*API
	routes []web.Route
	// formOf has the page that each path belongs to.
	formOf map[string]string
}

func (s *site) get(path string, p page) {
	s.formOf[path], s.routes = path, append(s.routes, s.route(http.MethodGet, path, path, p))
}

// post gives a form to the nearest page above its path, which is declared before it.
func (s *site) post(path string, p page) {
	above := path
	for s.formOf[above] == "" && above != "" {
		above = above[:strings.LastIndex(above, "/")]
	}
	form := cmp.Or(s.formOf[above], path)
	s.formOf[path], s.routes = form, append(s.routes, s.route(http.MethodPost, path, form, fromOwnPage(p)))
}

func (s *site) change(path string, p page) { s.post(path, signedIn(counted(p))) }

// setting is a page for a trusted device with a fresh proof, and its form.
func (s *site) setting(path string, ask, take page) {
	s.get(path, signedIn(trusted(proved(ask))))
	s.change(path, take)
}

func (s *site) addSigningIn() {
	s.get(continuePath, anyone(func(v *visit) error { return v.returnToApp(false) }))
	s.post(continuePath, anyone(forItsPerson(continueToApp)))
	s.get("/sign-in/cancel", anyone(cancel))
	s.get(signInPath, anyone(stranger(askForNumber)))
	s.post(signInPath, anyone(stranger(takeNumber)))
	s.post("/sign-in/send", anyone(stranger(begun(sendSignInCode))))
	s.get(signInPath+passkeyPath, anyone(stranger(offerSecondFactors)))
	s.post(signInPath+passkeyPath, anyone(stranger(signInByPasskey)))
	s.get(confirmPath, signedIn(offerProofs))
	s.change("/confirm/send", sendStepUpCode)
	s.change(confirmPath+passkeyPath, stepUpBy(events.Passkey))
	for _, p := range typedProofs {
		s.get(signInPath+p.Path, anyone(stranger(begun(askToSignIn(p)))))
		s.post(signInPath+p.Path, anyone(stranger(begun(signInBy(p.Method)))))
		s.get(confirmPath+p.Path, signedIn(askToStepUp(p)))
		s.change(confirmPath+p.Path, stepUpBy(p.Method))
		if p.Forgotten != nil {
			s.get(signInPath+p.Path+forgotPath, anyone(stranger(begun(helpToSignInWithout(p)))))
			s.get(confirmPath+p.Path+forgotPath, signedIn(helpToStepUpWithout(p)))
		}
	}
}

func (s *site) addAccount() {
	s.get(accountPath, signedIn(showAccount))
	s.get(securePath, signedIn(showSecuring))
	s.change(securePath, confirmTask)
	s.get(activityPath, signedIn(trusted(counted(showActivity))))
	s.post("/account/devices/end", signedIn(endDevice))
	s.change("/account/devices/trust", trustDevice)
	s.post(endAllPath, signedIn(endAllDevices))
	for _, one := range settings {
		s.setting(one.Path, one.show, one.take)
	}
	s.setting(emailPath+"/remove", askToRemoveEmail, removeEmail)
	s.change(emailPath+"/confirmation", askToConfirmEmail)
	s.setting(passwordPath+"/two-factor", askAboutTwoFactor, setTwoFactor)
	s.get(moveCodePath, signedIn(askForMoveCode))
	s.change(moveCodePath, confirmMove)
	s.setting(passkeysPath, showTemplate("passkeys"), addPasskey)
	s.change(passkeysPath+"/options", passkeyOptions)
	s.change(passkeysPath+"/rename", renamePasskey)
	s.setting(removePasskeyPath, askToRemovePasskey, removePasskey)
	s.get(authenticatorPath, signedIn(trusted(unlessJustSetUp(proved(showAuthenticator)))))
	s.change(authenticatorPath, confirmAuthenticator)
	s.change(authenticatorPath+"/new", offerAuthenticator)
	s.setting(strongPath, showStrongSignIn, turnStrongOn)
	s.setting(strongPath+"/off", askToTurnStrongOff, turnStrongOff)
	s.get(recoveryPath, signedIn(showRecoveryCodes))
	s.post(recoveryPath, signedIn(forgetRecoveryCodes))
	s.get(recoveryPath+"/file", signedIn(downloadRecoveryCodes))
	s.setting(dataPath, showTemplate("data"), func(v *visit) error { return v.Export(v.w, v.r, v.bearer()) })
	s.setting(closePath, showTemplate("close"), closeAccount)
}

func (s *site) addApproving() {
	s.get(approvePath, signedIn(trusted(askToApprove(""))))
	s.post(approvePath+"/decline", signedIn(declineApproval))
	s.change(approvePath+passkeyPath, approveBy(events.Passkey))
	s.change(approvePath+passkeyPath+"/options", approvalOptions)
	for _, p := range typedProofs {
		if user.Approves(p.Method) {
			s.get(approvePath+p.Path, signedIn(trusted(askToApprove(p.Method))))
			s.change(approvePath+p.Path, approveBy(p.Method))
		}
	}
}

// stray answers any other address among the pages. A slash at the end, or the address of a form, leads to the page that was meant.
func (s *site) stray(v *visit) error {
	v.form = v.r.URL.EscapedPath()
	trimmed := strings.TrimRight(v.form, "/")
	if meant := cmp.Or(s.formOf[trimmed], trimmed); meant != v.form && v.r.Method == http.MethodGet {
		return v.redirect(withAnswer(v.PathPrefix+meant, v.r.URL.Query(), ""))
	}
	return v.showFailure(errNoSuchPage)
}

// anyone runs a page within the per-address limit, for a browser that may be signed in.
func anyone(p page) page {
	return func(v *visit) error {
		if err := v.Admit(v.r); err != nil {
			return err
		}
		if err := v.resume(); err != nil {
			return notBegun{err}
		}
		return p(v)
	}
}

// signedIn brings any other browser back once it is.
func signedIn(p page) page {
	return func(v *visit) error {
		if err := v.resume(); err != nil {
			return notBegun{err}
		}
		if !v.SignedIn() {
			return fault.Unauthorized
		}
		return v.Owners.NoteRefusal(v.r.Context(), v.bearer(), forItsPerson(forItsAccount(p))(v))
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

// comeAgainByGet is for another site's form, with which a browser sends no cookie.
func comeAgainByGet(v *visit) error {
	return v.redirect(v.PathPrefix + v.r.URL.Path + "?" + v.r.PostForm.Encode())
}
