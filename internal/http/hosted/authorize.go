package hosted

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/commands/approvals"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
)

// proofSlack is the time that a browser has to get from a proof back to the app.
const proofSlack = time.Minute

// appRequest is an app's wish to have someone signed in.
type appRequest struct {
	signin.Authorization
	State string `json:",omitzero"`
	// ByForm says that the answer is to be posted, rather than put into the query.
	ByForm bool `json:",omitzero"`
	At     time.Time
	// MaxAge and Strong are what the proof must be.
	MaxAge *time.Duration `json:",omitzero"`
	Strong bool           `json:",omitzero"`
	// Phone is who the app expects, and User the only one whom it will take.
	Phone phone.Number `json:",omitzero"`
	User  id.User      `json:",omitzero"`
	// Wish is set if the app asks for an approval, and not for a session.
	Wish *approvals.Wish `json:",omitzero"`
	// TappedIn is the browser in which a person has acted in this flow. A link that was made in another browser has no such tap.
	TappedIn id.Family `json:",omitzero"`
}

func authorize(v *visit) error {
	q, pushed, err := v.authorizationRequest()
	if err != nil {
		return err
	}
	if len(q["client_id"]) != 1 || len(q["redirect_uri"]) != 1 {
		return errUnknownApp
	}
	asked := &appRequest{State: q.Get("state"), At: v.Now(), Authorization: signin.Authorization{
		App: events.App(q.Get("client_id")), RedirectURI: q.Get("redirect_uri"), Nonce: q.Get("nonce"), Challenge: q.Get("code_challenge"),
		Key: accesstoken.Thumbprint(q.Get("dpop_jkt")), Pushed: pushed,
	}}
	v.Flow = flow{App: asked}
	app, err := v.app()
	if err != nil {
		return err
	}
	asked.Registration = app.Registration
	asked.chooseAnswer(q)
	switch code, why := v.AuthorizationFault(q, app); {
	case code != "":
		return v.refuseApp(code, why)
	case app.FAPI && pushed == nil:
		return v.refuseUnpushed()
	case q.Has(web.DetailsParameter) && pushed == nil: // or anyone could write the amount and the payee
		return v.refuseApp("invalid_request", "Push a request with authorization_details to /oauth/par")
	}
	prompts := strings.Fields(q.Get("prompt"))
	asked.read(q, app, prompts, v.Country)
	hint, genuine, err := v.Tokens.ReadHint(v.r.Context(), q.Get("id_token_hint"))
	if err != nil {
		return err
	}
	if asked.User = hint.User; q.Has(web.DetailsParameter) {
		wish, _, _ := v.ApprovalWish(q, app) // its faults are among those above
		if asked.Wish = &wish; !genuine {
			_ = asked.User.UnmarshalText([]byte(q.Get("login_hint"))) // it may be a number instead
		}
	}

	silent := slices.Contains(prompts, oidc.PromptNone)
	isOther := v.SignedIn() && v.IsUnexpected()
	switch {
	case silent && (isOther || q.Get("id_token_hint") != "" && !genuine):
		return v.refuseApp("login_required", "The person whom the hint names is not signed in")
	case asked.Wish != nil && q.Get("id_token_hint") != "" && !genuine:
		return v.refuseApp("invalid_request", "id_token_hint is not an ID token of this service")
	case isOther || slices.Contains(prompts, oidc.PromptSelectAccount):
		return v.goTo(signInPath)
	}
	return v.returnToApp(silent)
}

// authorizationRequest returns the query, or else what the app has pushed. Nothing in the query can add to that.
func (v *visit) authorizationRequest() (url.Values, *signin.Pushed, error) {
	q := v.r.URL.Query()
	if !strings.HasPrefix(q.Get("request_uri"), signin.PushedPrefix) {
		return q, nil, nil
	}
	app, err := v.Clients.Find(v.r.Context(), q.Get("client_id"))
	if errors.Is(err, fault.Unauthorized) {
		return nil, nil, errUnknownApp
	} else if err != nil {
		return nil, nil, err
	}
	pushed, q, err := v.Sessions.OpenPushed(v.r.Context(), app, q.Get("request_uri"))
	v.chooseLanguage(q.Get("ui_locales"))
	return q, pushed, err
}

func (v *visit) refuseUnpushed() error {
	return v.refuseApp("invalid_request", "This app must push its request to /oauth/par")
}

// IsUnexpected reports whether the app has named another account or number than the one that is signed in.
func (v *visit) IsUnexpected() bool {
	asked := v.Flow.App
	return !asked.User.IsZero() && asked.User != v.person || asked.Phone != "" && !v.held.User.Has(asked.Phone)
}

// app fails unless the flow's app is registered with that redirect URI. Nothing is sent to any other.
func (v *visit) app() (clients.Client, error) {
	app, err := v.Clients.Find(v.r.Context(), string(v.Flow.App.App))
	if errors.Is(err, fault.Unauthorized) || err == nil && !app.Redirects(v.Flow.App.RedirectURI) {
		v.Flow = flow{}
		return app, errUnknownApp
	}
	return app, err
}

func (asked *appRequest) read(q url.Values, app clients.Client, prompts []string, home phone.Country) {
	scope := cmp.Or(q.Get("scope"), oidc.ScopeOpenID) // Spring names none by default, and then reads userinfo
	asked.Scope, asked.Resources = app.Limit(clients.Reach{Scope: scope}).Scope, web.Resources(q)
	asked.Strong = app.NeedsStrong() || web.WantsStrong(q)
	if number, err := phone.Parse(q.Get("login_hint"), home); err == nil {
		asked.Phone = number
	}
	if seconds, err := strconv.Atoi(q.Get("max_age")); err == nil {
		asked.MaxAge = new(time.Duration(seconds) * time.Second)
	}
	if slices.Contains(prompts, oidc.PromptLogin) {
		asked.MaxAge = new(time.Duration)
	}
}

func (asked *appRequest) isMetBy(proof user.Assurance, now time.Time) bool {
	fresh := asked.MaxAge == nil || asked.At.Sub(proof.At) <= *asked.MaxAge && now.Sub(proof.At) <= *asked.MaxAge+proofSlack
	return fresh && (!asked.Strong || proof.Strong != "")
}

// meetsApp reports whether the browser has the proof that the flow's app asks for.
func (v *visit) meetsApp() bool {
	asked := v.Flow.App
	return v.SignedIn() && asked.isMetBy(v.held.Session.EvidenceFor(asked.App, asked.Registration).Assurance, v.Now())
}

// returnToApp gives the app its code, or leads to the page that is still needed. A silent request gets no page.
func (v *visit) returnToApp(silent bool) error {
	asked := v.Flow.App
	if asked == nil {
		return v.goTo(accountPath)
	}
	app, err := v.app() // it may have been removed since the flow began
	switch {
	case err != nil:
		return err
	case app.Registration != asked.Registration:
		v.Flow = flow{}
		return errUnknownApp
	case asked.Wish != nil:
		return v.returnApproval(app, silent)
	}
	asked.Strong = asked.Strong || app.NeedsStrong() // it may have been updated, too
	untapped := app.NeedsTap(asked.RedirectURI) && asked.TappedIn != v.held.Session.DeviceFamily()
	switch met := v.meetsApp(); {
	case app.FAPI && asked.Pushed == nil:
		return v.refuseUnpushed()
	case !met && silent:
		return v.refuseApp("login_required", "The person must sign in, or give a newer or stronger proof")
	case !v.SignedIn():
		return v.goTo(signInPath)
	case !asked.User.IsZero() && asked.User != v.person:
		return v.refuseApp("login_required", "Someone else is signed in than id_token_hint names")
	case !met:
		return v.goTo(confirmPath)
	case untapped && silent:
		return v.refuseApp("interaction_required", "A public app with its own scheme, or on loopback, gets no code without a tap")
	case untapped:
		return v.goTo(signInPath)
	}
	code, err := v.Sessions.Authorize(v.r.Context(), v.held, asked.Authorization, v.Device(v.r))
	switch {
	case silent && errors.Is(err, fault.RateLimited):
		return v.refuseApp("temporarily_unavailable", "This browser has signed in to apps too often")
	case errors.Is(err, signin.ErrPushedRequest):
		return v.refuseApp("invalid_request_uri", "Another browser has used the request, or the sign-in took over an hour")
	case err != nil:
		return err
	}
	return v.answerApp(url.Values{"code": {code.Reveal()}})
}

// continueToApp is the tap on the page that names the account and the app.
func continueToApp(v *visit) error {
	if v.SignedIn() {
		v.noteTap()
	}
	return v.redirect(v.Onward())
}

func (v *visit) noteTap() {
	if v.Flow.App != nil {
		v.Flow.App.TappedIn = v.held.Session.DeviceFamily()
	}
}

func cancel(v *visit) error {
	if v.Flow.App == nil {
		return v.goTo(accountPath)
	}
	switch _, err := v.app(); {
	case err != nil:
		return err
	case v.Flow.Welcome, v.Flow.Forgot != nil && v.meetsApp(): // she is signed in, and gives up only the questions or a new secret
		return v.redirect(v.linkIn(flow{App: v.Flow.App}, continuePath))
	case v.Flow.App.Strong && v.SignedIn() && v.Flow.App.Wish == nil:
		return v.refuseApp("unmet_authentication_requirements", "The person gave no passkey or second factor")
	}
	return v.refuseApp("access_denied", "The person went back")
}
