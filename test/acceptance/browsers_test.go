package acceptance

import (
	"net/http"
	"strings"
	"testing"

	apihttp "pin.internal/identity/internal/http"
	. "pin.internal/identity/test/apitest"
)

func TestCORSIsForListedOriginsAndAppRoutesOnly(t *testing.T) {
	t.Parallel()
	const listed = "https://app.example.com"
	w := newWorld(t, func(w *world) { w.config.CORSOrigins = []apihttp.Origin{listed} })
	allowed := func(method, path, origin string) []string {
		header := w.Do(method, path, "", Header{Name: "Origin", Value: origin},
			Header{Name: "Access-Control-Request-Method", Value: "POST"},
			Header{Name: "Access-Control-Request-Headers", Value: "X-Device-Id, Content-Type"}).Header
		variesBy, _, _ := strings.Cut(header.Get("Vary"), ",")
		return []string{header.Get("Access-Control-Allow-Origin"), header.Get("Access-Control-Allow-Credentials"), variesBy}
	}
	Equal(t, "preflight", allowed("OPTIONS", RefreshPath, listed), []string{listed, "true", "Origin"})
	Equal(t, "a refusal", allowed("POST", RefreshPath, listed), []string{listed, "true", "Origin"})
	Equal(t, "another origin", allowed("OPTIONS", RefreshPath, listed+".evil.test"), []string{"", "", "Origin"})
	Equal(t, "an admin route", allowed("OPTIONS", "/api/admin/v1/users", listed), []string{"", "", ""})
}

func TestAnotherSitesPageCannotSignABrowserInUnlessItIsListed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.CORSOrigins = []apihttp.Origin{"capacitor://localhost"} })
	from := func(origin, site string) []Header {
		return []Header{{Name: "Origin", Value: origin}, {Name: "Sec-Fetch-Site", Value: site}, {Name: "Content-Type", Value: "text/plain"}}
	}
	d, form := w.NewUser(), w.RequestCode(NewPhone()).Form()
	for _, headers := range [][]Header{
		from("https://evil.test", "cross-site"), from("https://evil.test", ""), from("null", "cross-site"),
		from("https://blog.identity.test", "same-site"),
	} {
		for _, path := range []string{ConfirmSignInPath, RequestSignInPath, verifyPasswordPath, RefreshPath, SignOutPath} {
			answer := w.Do("POST", path, form, append(headers, Cookie(d.Refresh))...)
			Equal(t, "the cause is named", strings.Contains(answer.WantProblem(403, "FORBIDDEN").Detail, "IDENTITY_CORS_ORIGINS"), true)
			Equal(t, "cookie", answer.Header.Get("Set-Cookie"), "")
		}
	}
	// A gateway passes on the headers of a request to the site that it guards.
	w.Do("POST", "/api/internal/v1/forward-auth", "", append(from("https://shop.test", "cross-site"), Bearer(d.Access))...).Want(200)

	for _, headers := range [][]Header{from("", ""), from("capacitor://localhost", "cross-site"), from(issuer, ""),
		from(w.URL, "same-origin")} {
		d = w.Refresh(d, headers...)
	}
}

func TestTheCookiesPathHasTheIssuersPrefix(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Tokens.Issuer = "https://example.com/id/" })
	code := w.RequestCode(NewPhone())
	signIn := w.Confirm(code.Form())
	for _, answer := range []*Response{signIn, w.SignOut(signIn.Device(code.Phone), "")} {
		if cookie := answer.Header.Get("Set-Cookie"); !strings.Contains(cookie, "; Path=/id/api/v1/auth;") {
			t.Error(cookie)
		}
	}
}

func TestSignOutAlsoEndsTheCookiesSessionIfItIsTheSameUsers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	devices, stranger := w.devices(3), w.NewUser()
	earlier, current, elsewhere := devices[0], devices[1], devices[2]
	w.Do("POST", SignOutPath, "", Bearer(earlier.Access), Cookie(stranger.Refresh, current.Refresh)).Want(204)
	Equal(t, "revocations", w.revocations(earlier.UserID), revokedAs("UserLogout", earlier.UserID, earlier, current))
	w.Refresh(elsewhere)
	w.Refresh(stranger)
}

func TestHEADWorksWhereverGETDoes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	for _, path := range []string{"/.well-known/jwks.json", "/openapi.yaml", MePath, MePath + "/sessions"} {
		head, get := w.Do("HEAD", path, "", Bearer(d.Access)).Want(200), w.Do("GET", path, "", Bearer(d.Access))
		Equal(t, path, head.Header.Get("Content-Type"), get.Header.Get("Content-Type"))
	}
	w.Admin("HEAD", "/users/"+d.UserID, "").Want(200)
	w.Do("HEAD", MePath, "").Want(401)
	w.Do("HEAD", RefreshPath, "").Want(405)
}

func TestABodyMayStartWithABOM(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	code := w.RequestCode(NewPhone())
	d := w.Confirm("\ufeff" + code.Form()).Device(code.Phone)
	Equal(t, "revoked", w.Revoke(d.UserID, "\ufeff"+only(d)).Result().RevokedSessionIDs, sessionIDs(d))
}

func TestAPreflightDoesNotPassForwardAuth(t *testing.T) {
	t.Parallel()
	const page = "https://app.example.com"
	w := newWorld(t, func(w *world) { w.config.CORSOrigins = []apihttp.Origin{page} })
	for _, origin := range []string{page, "https://elsewhere.example"} {
		request, err := http.NewRequest("OPTIONS", w.URL+"/api/internal/v1/forward-auth/orders", nil)
		NoError(t, err)
		request.Header = http.Header{"Origin": {origin}, "Access-Control-Request-Method": {"POST"}}
		response, err := http.DefaultClient.Do(request)
		NoError(t, err)
		response.Body.Close()
		Equal(t, origin, response.StatusCode, 401)
	}
}
