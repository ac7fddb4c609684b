package web

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/commands/approvals"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// MaxEcho bounds the state and the nonce, which travel in each page's URL.
const MaxEcho = 2000

// hashShape is that of SHA-256 in base64url.
var hashShape = regexp.MustCompile(`^[\w-]{43}$`)

// AuthorizationFault returns OAuth's code for what is wrong with an authorization request, if anything is.
// The request may be in a browser's query, or pushed by the app.
func (s *Server) AuthorizationFault(q url.Values, app clients.Client) (code, why string) {
	const invalid = "invalid_request"
	_, notAnAge := strconv.ParseUint(cmp.Or(q.Get("max_age"), "0"), 10, 31)
	challenge, mode, prompts := q.Get("code_challenge"), cmp.Or(q.Get("response_mode"), "query"), strings.Fields(q.Get("prompt"))
	switch {
	case RepeatsParameter(q):
		return invalid, "A parameter is given twice"
	case q.Get("request") != "":
		return "request_not_supported", "Send the parameters themselves, not a request object"
	case q.Get("request_uri") != "":
		return "request_uri_not_supported", "A request_uri must come from /oauth/par"
	case q.Get("response_type") == "":
		return invalid, "response_type is required"
	case q.Get("response_type") != string(oidc.ResponseTypeCode):
		return "unsupported_response_type", "The only response_type is code"
	case mode != "query" && !AnswersByForm(mode, q.Get("redirect_uri")):
		return invalid, "The response_mode is query, or form_post for an http or https redirect URI"
	case challenge == "" && (app.Public || app.FAPI):
		return invalid, "This app must send a code_challenge"
	case challenge != "" && (q.Get("code_challenge_method") != "S256" || !hashShape.MatchString(challenge)):
		return invalid, "The code_challenge must be 43 characters, and its method S256"
	case q.Get("dpop_jkt") != "" && !hashShape.MatchString(q.Get("dpop_jkt")):
		return invalid, "dpop_jkt must be a key's SHA-256 thumbprint, of 43 characters"
	case len(q.Get("state"))+len(q.Get("nonce")) > MaxEcho || !utf8.ValidString(q.Get("state")) || !utf8.ValidString(q.Get("nonce")):
		return invalid, "state and nonce must be text, of at most 2,000 bytes together"
	case s.namesOtherResource(q, app):
		return "invalid_target", otherResource
	case notAnAge != nil:
		return invalid, "max_age must be a whole number of seconds"
	case len(prompts) > 1 && slices.Contains(prompts, oidc.PromptNone):
		return invalid, "prompt=none goes with no other value"
	case q.Has(DetailsParameter) && !s.namesAnyone(q.Get("login_hint")): // or a typing mistake would let anyone approve
		return invalid, "login_hint must be the user's id or phone number"
	case q.Has(DetailsParameter):
		_, code, why = s.ApprovalWish(q, app)
	}
	return code, why
}

func (s *Server) namesAnyone(hint string) bool {
	_, noNumber := phone.Parse(hint, s.Country)
	var named id.User
	return hint == "" || noNumber == nil || named.UnmarshalText([]byte(hint)) == nil && !named.IsZero()
}

const otherResource = "A resource is not one of the audiences that the app is registered with"

func (s *Server) namesOtherResource(q url.Values, app clients.Client) bool {
	return slices.ContainsFunc(Resources(q), func(r string) bool { return r != s.Tokens.Issuer && !slices.Contains(app.Audiences, r) })
}

// WantsStrong reports whether a request's acr_values leave only a passkey or a second factor.
func WantsStrong(q url.Values) bool {
	levels := strings.Fields(q.Get("acr_values"))
	return slices.Contains(levels, accesstoken.AAL2) && !slices.Contains(levels, accesstoken.AAL1)
}

// DetailsParameter makes a request one for an approval (RFC 9396).
const DetailsParameter = "authorization_details"

// ApprovalWish reads what both doors take, or returns OAuth's code for what is wrong with that.
func (s *Server) ApprovalWish(q url.Values, client clients.Client) (_ approvals.Wish, code, why string) {
	act, err := approvals.ReadDetails([]byte(q.Get(DetailsParameter)))
	switch {
	case !client.MayAskApproval():
		code, why = "unauthorized_client", "The client lacks the scope approvals"
	case !q.Has(DetailsParameter):
		code, why = "invalid_request", DetailsParameter+" is required"
	case err != nil:
		code, why = "invalid_authorization_details", DetailsParameter+": "+err.Error()
	case s.namesOtherResource(q, client):
		code, why = "invalid_target", otherResource
	}
	return approvals.Wish{Act: act, Strong: WantsStrong(q), Resources: Resources(q)}, code, why
}

// AnswersByForm reports whether an app asks to have its answer posted, and can.
func AnswersByForm(mode, redirectURI string) bool {
	return mode == string(oidc.ResponseModeFormPost) && clients.OriginOf(redirectURI) != ""
}
