package hosted

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"html/template"
	"net/http"
	"net/url"

	"strings"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/http/web"
)

// chooseAnswer also looks into a request object. That will be refused, but the refusal must come the way that the app expects.
func (asked *appRequest) chooseAnswer(q url.Values) {
	var object struct {
		jwt.RegisteredClaims
		Mode  string `json:"response_mode"`
		State string `json:"state"`
	}
	_, _, _ = jwt.NewParser().ParseUnverified(q.Get("request"), &object) // most requests have none
	asked.State = cmp.Or(asked.State, object.State)
	asked.ByForm = web.AnswersByForm(cmp.Or(q.Get("response_mode"), object.Mode), asked.RedirectURI)
}

func (v *visit) refuseApp(code, why string) error {
	return v.answerApp(url.Values{"error": {code}, "error_description": {why}})
}

// answerApp is for an app that this request has looked up.
func (v *visit) answerApp(answer url.Values) error {
	answer.Set("iss", v.Tokens.Issuer)
	asked := v.Flow.App
	if !asked.ByForm {
		return v.redirect(withAnswer(asked.RedirectURI, answer, asked.State))
	}
	if asked.State != "" {
		answer.Set("state", asked.State)
	}
	// Like a redirect, this page works in the app's own hidden frame.
	v.w.Header().Del("X-Frame-Options")
	v.w.Header().Set("Content-Security-Policy", policyWith("'self' "+submitHash, clients.OriginOf(asked.RedirectURI)))
	return render(v, http.StatusOK, "answer", struct {
		To     string
		Fields url.Values
		Submit template.JS
	}{asked.RedirectURI, answer, submit})
}

// submit stands in the page, so that the answer waits for no file.
const submit = "document.forms[0].submit()"

var submitHash = func() string {
	sum := sha256.Sum256([]byte(submit))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}()

func withAnswer(uri string, answer url.Values, state string) string {
	if state != "" {
		answer.Set("state", state)
	}
	switch {
	case len(answer) == 0:
		return uri
	case strings.Contains(uri, "?"):
		return uri + "&" + answer.Encode()
	}
	return uri + "?" + answer.Encode()
}
