package oauth

import (
	"cmp"
	"errors"
	"fmt"
	"mime"
	"net/http"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/dpop"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/user"
)

// oauthError is a refusal in the format of RFC 6749.
type oauthError struct {
	status      int
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func (e oauthError) Error() string { return e.Code }

func invalidRequest(why string) error { return refuse("invalid_request", why) }

func refuse(code, why string) error { return oauthError{http.StatusBadRequest, code, why} }

// oauth parses the form for a handler, and writes its errors OAuth's way.
func (a *API) oauth(h web.Handler) web.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		err := cmp.Or(a.Unfit(), parseForm(r))
		if err == nil {
			err = h(w, r)
		}
		if err == nil {
			return nil
		}
		refusal, isOAuth := errors.AsType[oauthError](err)
		if !isOAuth {
			refusal = oauthErrorFor(err)
			a.NoteRefusal(w, r, err)
		}
		takesToken := r.URL.Path == userinfoPath || r.URL.Path == introspectionPath && web.AccessToken(r) != ""
		switch unproved, isDPoP := errors.AsType[dpop.Refusal](err); {
		case isDPoP && takesToken:
			refusal.Code, refusal.Description = unproved.Code(), unproved.Error()
		case isDPoP:
			refusal = oauthError{http.StatusBadRequest, unproved.Code(), unproved.Error()}
			w.Header().Del("WWW-Authenticate")
		case refusal.status != http.StatusUnauthorized:
		case takesToken:
			refusal.Code, refusal.Description = "invalid_token", "The access token is not valid"
			w.Header().Set("WWW-Authenticate", dpop.SchemeOf(r.Header)+` realm="identity", error="invalid_token"`)
		case !isSigned(r):
			w.Header().Set("WWW-Authenticate", `Basic realm="identity"`)
		}
		return web.WriteJSON(w, refusal.status, "application/json", refusal)
	}
}

const formType = "application/x-www-form-urlencoded"

func parseForm(r *http.Request) error {
	err := r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fault.BodyTooLarge
	}
	// Userinfo takes its token from the header, whatever the body is.
	sent, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if sent != formType && r.ContentLength != 0 && r.URL.Path != userinfoPath {
		return invalidRequest("The Content-Type must be " + formType + ", but is " + cmp.Or(fmt.Sprintf("%.64s", sent), "missing"))
	}
	if err != nil {
		return invalidRequest("The body must be an " + formType + " form")
	}
	if web.RepeatsParameter(r.PostForm) {
		return invalidRequest("A parameter is given twice")
	}
	return nil
}

//nolint:exhaustive // a given one has a token, and a spent one has had it
var pollRefusals = map[user.ApprovalStatus]oauthError{
	user.Waiting:   {http.StatusBadRequest, "authorization_pending", "The person has not answered yet"},
	user.Expired:   {http.StatusBadRequest, "expired_token", "The approval has expired"},
	user.Declined:  {http.StatusBadRequest, "access_denied", "The person has declined"},
	user.Unasked:   {http.StatusBadRequest, "access_denied", "The person says that they did not ask for this"},
	user.Cancelled: {http.StatusBadRequest, "access_denied", "The approval was cancelled"},
}

func oauthErrorFor(err error) oauthError {
	status, detail := web.Explain(err)
	unapproved, isUnapproved := errors.AsType[user.ApprovalClosed](err)
	switch bad, isAssertion := errors.AsType[clients.BadAssertion](err); {
	case isAssertion:
		return oauthError{status, "invalid_client", bad.Error()}
	case errors.Is(err, user.ErrWithoutKey):
		return oauthError{http.StatusBadRequest, "invalid_grant", "The code or token is bound to a key that this request has not proved"}
	case errors.Is(err, signin.ErrScope):
		return oauthError{http.StatusBadRequest, "invalid_scope", "The scope is wider than the one that was granted"}
	case errors.Is(err, signin.ErrResource):
		return oauthError{http.StatusBadRequest, "invalid_target", "A resource is not among the audiences that were granted"}
	case errors.Is(err, fault.RefreshInvalid):
		return oauthError{http.StatusBadRequest, "invalid_grant", "The code or token is wrong, used, expired, revoked or another app's"}
	case isUnapproved:
		return pollRefusals[unapproved.Status]
	case errors.Is(err, fault.UserNotFound):
		return oauthError{http.StatusBadRequest, "unknown_user_id", detail}
	case errors.Is(err, fault.UserBlocked), errors.Is(err, fault.ApprovalUnwanted):
		return oauthError{http.StatusForbidden, "access_denied", detail}
	case errors.Is(err, fault.SourceDenied):
		return oauthError{http.StatusBadRequest, "invalid_grant", detail}
	}
	switch status {
	case http.StatusUnauthorized:
		return oauthError{status, "invalid_client", "The client is unknown, or its credentials are wrong"}
	case http.StatusForbidden:
		return oauthError{status, "insufficient_scope", detail}
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return oauthError{status, "temporarily_unavailable", detail}
	case http.StatusInternalServerError:
		return oauthError{status, "server_error", detail}
	default:
		return oauthError{status, "invalid_request", detail}
	}
}
