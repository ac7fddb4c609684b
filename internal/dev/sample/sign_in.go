package sample

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"

	"github.com/zitadel/oidc/v3/pkg/client/rp"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"golang.org/x/oauth2"
)

// signIn sends the browser to the hosted pages. Each try has a cookie of its own, so that tabs do not get in each other's way.
func (s *site) signIn(w http.ResponseWriter, r *http.Request, state string) {
	verifier := oauth2.GenerateVerifier()
	setCookie(w, tryCookie+state, verifier, tryLife)
	address := rp.AuthURL(state, s.provider, rp.WithCodeChallenge(oidc.NewSHACodeChallenge(verifier)),
		rp.AuthURLOpt(rp.WithURLParam("ui_locales", cookie(r, languageCookie))))
	http.Redirect(w, r, address, http.StatusSeeOther)
}

// beginSignIn lets nobody past a sign-out that is not finished, since the service might still take them for the last person.
func (s *site) beginSignIn(w http.ResponseWriter, r *http.Request) error {
	return s.withSession(cookie(r, sessionCookie), func(held *session) error {
		if held.Leaving != "" {
			return errLeaving
		}
		s.signIn(w, r, rand.Text())
		return nil
	})
}

// finishSignIn redeems a code once. If its answer is lost and the browser comes again, a second time would end the session.
func (s *site) finishSignIn(w http.ResponseWriter, r *http.Request) error {
	state := r.FormValue("state")
	verifier := cookie(r, tryCookie+state)
	if r.FormValue("iss") != s.provider.Issuer() {
		return goHome(w, r)
	}
	setCookie(w, tryCookie+state, "", -1)
	if r.FormValue("error") != "" {
		return s.asUser(s.settleAndGoHome)(w, r)
	} else if verifier == "" { // the answer is late, or not one for this browser
		if err := s.asUser(s.settleAndGoHome)(w, r); !errors.Is(err, errSignedOut) {
			return err
		}
		return errLate
	}
	defer s.lock(tryCookie + state)()
	key, err := s.redeemed.get(verifier)
	if err == nil && key == "" {
		key, err = s.redeem(context.WithoutCancel(r.Context()), r, verifier)
	}
	if err != nil {
		return err
	}
	setCookie(w, sessionCookie, key, month)
	return s.withSession(key, func(held *session) error {
		if held.UserID == "" { // it has ended since the code was redeemed
			return goHome(w, r)
		}
		who, err := s.identify(r.Context(), held)
		if err != nil {
			return err
		}
		return s.settleAndGoHome(w, r, held, who)
	})
}

// redeem returns the key of the session that has the code's tokens. It is the browser's present one only for the same person.
func (s *site) redeem(ctx context.Context, r *http.Request, verifier string) (key string, _ error) {
	tokens, err := rp.CodeExchange[*oidc.IDTokenClaims](ctx, r.FormValue("code"), s.provider, rp.WithCodeVerifier(verifier))
	if err != nil {
		return "", err
	}
	info, err := rp.Userinfo[*oidc.UserInfo](ctx, tokens.AccessToken, tokens.TokenType, tokens.IDTokenClaims.Subject, s.provider)
	if err != nil {
		return "", err
	}
	key = cookie(r, sessionCookie)
	if present, err := s.sessions.get(key); err != nil || present.UserID != info.Subject {
		key = rand.Text()
	}
	err = s.withSession(key, func(held *session) error {
		if held.UserID != "" {
			_ = rp.RevokeToken(ctx, s.provider, held.Refresh, "") // nobody has it any more, so it only has to expire
		}
		held.UserID, held.Name, held.Phone = info.Subject, info.GivenName, info.PhoneNumber
		held.Access, held.Refresh, held.IDToken, held.KeyID = tokens.AccessToken, tokens.RefreshToken, tokens.IDToken, s.key.id
		return nil
	})
	return key, cmp.Or(err, s.redeemed.put(verifier, key))
}

// signOut closes the session to the browser, but keeps it until the service has signed her out too.
func (s *site) signOut(w http.ResponseWriter, r *http.Request) error {
	return s.withSession(cookie(r, sessionCookie), func(held *session) error {
		if held.Leaving == "" {
			if err := checkForm(r, held); err != nil {
				return err
			}
			held.Leaving = rand.Text()
		}
		if err := s.dropWaiting(r); err != nil {
			return err
		}
		query := url.Values{
			"client_id": {ClientID}, "post_logout_redirect_uri": {s.url + signedOutPath}, "state": {held.Leaving},
			"id_token_hint": {held.IDToken}, "ui_locales": {cookie(r, languageCookie)},
		}
		http.Redirect(w, r, s.provider.GetEndSessionEndpoint()+"?"+query.Encode(), http.StatusSeeOther)
		return nil
	})
}

func (s *site) finishSignOut(w http.ResponseWriter, r *http.Request) error {
	return s.withSession(cookie(r, sessionCookie), func(held *session) error {
		if held.Leaving != "" && held.Leaving == r.FormValue("state") {
			*held = session{}
			setCookie(w, sessionCookie, "", -1)
		}
		return goHome(w, r)
	})
}
