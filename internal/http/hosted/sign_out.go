package hosted

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/words"
)

const signOutPath = "/oauth/logout/confirm"

var (
	errBadHint   = web.Explained{Code: fault.Validation, Detail: words.Key("sign_out.bad_hint")}
	errNoWayBack = web.Explained{Code: fault.Validation, Detail: words.Key("sign_out.no_way_back")}
)

// logout is an app's request to sign someone out. Any site can send one, so it asks first unless it has that person's ID token.
// Like every way of signing out, it is held to no limit.
func logout(v *visit) error {
	ctx, q := v.r.Context(), v.r.URL.Query()
	hint, genuine, err := v.Tokens.ReadHint(ctx, q.Get("id_token_hint"))
	if err != nil {
		return err
	}
	name, to := cmp.Or(q.Get("client_id"), hint.App), q.Get("post_logout_redirect_uri")
	app, err := v.Clients.Find(ctx, name)
	if err != nil && !errors.Is(err, fault.Unauthorized) {
		return err
	}
	genuine = genuine && hint.App == name
	badHint := !genuine && q.Get("id_token_hint") != ""
	if v.Flow = (flow{}); !badHint && app.TakesBackAt(to) && len(q.Get("state")) <= web.MaxEcho {
		v.Flow.Farewell = withAnswer(to, url.Values{}, q.Get("state"))
	}
	var ended bool
	if genuine {
		if ended, err = v.Sessions.SignOutOfBrowser(ctx, token.Bearer{User: hint.User, Session: id.SessionOf(hint.Device, 0)}); err != nil {
			return err
		}
	}
	holder := v.cookieHolder()
	isHers := genuine && holder.User == hint.User && (!hint.MayBeForged || hint.Device == id.FamilyOf(holder.Session))
	switch {
	case !holder.User.IsZero() && !isHers:
		return byCookie(showTemplate("sign_out"))(v)
	case badHint:
		return errBadHint
	}
	switch endedToo, err := v.Sessions.SignOutOfBrowser(ctx, holder); {
	case err != nil:
		return err
	case to == "" || v.Flow.Farewell != "":
		return v.leaveHaving(ended || endedToo)
	case !ended && !endedToo:
		return errNoWayBack
	}
	v.forgetPerson()
	return render(v, http.StatusBadRequest, "stranded", none{})
}

func (v *visit) cookieHolder() token.Bearer {
	return v.Sessions.HolderOf(secret.Text(v.cookie(sessionCookie)))
}

// byCookie takes the cookie's word for who is here. It reads no account, so that nothing can stand in the way of signing out.
func byCookie(p page) page {
	return func(v *visit) error {
		v.person = v.cookieHolder().User
		return p(v)
	}
}

// signOut keeps the cookie if it fails, so that the person can try again.
func signOut(v *visit) error {
	ended, err := v.Sessions.SignOutOfBrowser(v.r.Context(), v.cookieHolder())
	if err != nil {
		return err
	}
	return v.leaveHaving(ended)
}

// leaveHaving claims no sign-out if no session has ended. An app's may then live on, with nothing here that names it.
func (v *visit) leaveHaving(ended bool) error {
	if ended {
		return v.leave(words.Key("sign_out.done"))
	}
	return v.leave(words.Key("sign_out.nobody"))
}

func (v *visit) forgetPerson() {
	v.held, v.person = signin.Grant{}, id.User{}
	for _, cookie := range []string{sessionCookie, setUpCookie, secureCookie, seedCookie} {
		v.clearCookie(cookie)
	}
	v.forgetSteps(0)
}

// leave forgets the person, once their session has ended.
func (v *visit) leave(notice words.Text) error {
	if v.forgetPerson(); v.Flow.Farewell != "" {
		return v.redirect(v.Flow.Farewell)
	}
	v.tell(notice)
	if !v.Flow.For.IsZero() { // she has made room for the account that a link was about
		return v.redirect(v.linkIn(flow{For: v.Flow.For, Back: []string{securePath}}, signInPath))
	}
	return v.redirect(v.linkIn(flow{App: v.Flow.App}, signInPath))
}
