package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/test/apitest"
)

// apps compares the token endpoint's refresh with the API's, on the same accounts.
func (r *rig) apps(ctx context.Context) error {
	app := apitest.RelyingParty{ID: "bench"}
	password, err := r.stores.Clients.Add(ctx, app.ID, clients.Powers{RedirectURIs: []string{app.RedirectURI()}})
	if err != nil {
		return err
	}
	tokens, credentials := make([]string, *active), "client_id=bench&client_secret="+password.Reveal()
	ask := func(i int, form string) error {
		var got answer
		err := call(http.MethodPost, r.url+"/oauth/token", "", credentials+"&"+form, &got)
		tokens[i] = got.AppRefreshToken
		return err
	}
	if _, err := each(ctx, *active, func(i int) error {
		code, err := r.codeFromPages(app, r.accounts[i].phone)
		return errors.Join(err, ask(i, apitest.Form("grant_type", "authorization_code", "code", code, "redirect_uri", app.RedirectURI(),
			"code_verifier", apitest.Verifier).Encode()))
	}); err != nil {
		return err
	}
	refresh := func(i int) error { return ask(i, "grant_type=refresh_token&refresh_token="+tokens[i]) }
	for _, algorithm := range []string{"ES256", "RS256"} { // each account's first refresh under an algorithm has no ID token to reuse
		_, err := r.stores.Clients.Update(ctx, app.ID, func(p *clients.Powers) { p.IDTokenAlg = algorithm })
		time.Sleep(clients.Memory)
		load, loadErr := each(ctx, *active, refresh)
		if err := errors.Join(err, loadErr); err != nil {
			return err
		}
		say("refresh, signing with "+algorithm, "%.0f/s, %s", load.rate(), load.latency())
	}
	return r.compareWithRefresh(ctx, "refresh at the token endpoint", refresh)
}

// codeFromPages signs in as a browser does. max_age spares it the questions about the profile.
func (r *rig) codeFromPages(app apitest.RelyingParty, phone string) (string, error) {
	jar, _ := cookiejar.New(nil) // it has no options to get wrong
	browser := http.Client{Transport: client.Transport, Jar: jar, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if !strings.HasPrefix(next.URL.String(), r.url) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	page, err := browser.Get(r.url + app.Authorize("max_age", "60"))
	for _, field := range []string{"phone", "value"} {
		if err != nil {
			return "", err
		}
		page.Body.Close()
		typed := phone
		if field == "value" {
			code, _ := r.codes.Load(phone)
			typed = fmt.Sprint(code)
		}
		page, err = browser.PostForm(page.Request.URL.String(), url.Values{field: {typed}})
	}
	if err != nil {
		return "", err
	}
	defer page.Body.Close()
	back, err := page.Location()
	if err != nil {
		return "", err
	}
	return back.Query().Get("code"), nil
}
