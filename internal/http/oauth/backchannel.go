package oauth

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands/approvals"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

const (
	backchannelGrant oidc.GrantType = "urn:openid:params:grant-type:ciba"
	// A poll waits for her answer, by default for less than the usual timeouts of proxies and clients.
	usualPollWait, longestPollWait = 8 * time.Second, 30 * time.Second
	pollInterval                   = 1
)

type backchannelBody struct {
	RequestID string      `json:"auth_req_id"`
	ExpiresIn int         `json:"expires_in"`
	Interval  int         `json:"interval"`
	Approval  id.Approval `json:"approval_id"`
}

// askApproval is CIBA's backchannel authentication endpoint, in poll mode. It signs nobody in.
func (a *API) askApproval(w http.ResponseWriter, r *http.Request) error {
	client, _, err := a.approvalsClient(r)
	if err != nil {
		return err
	}
	q, owner := r.PostForm, id.User{}
	wish, code, why := a.ApprovalWish(q, client)
	seconds, notSeconds := strconv.ParseUint(cmp.Or(q.Get("requested_expiry"), "1"), 10, 31)
	switch unfit := approvals.CheckBindingMessage(q.Get("binding_message")); {
	case q.Get("request") != "":
		return invalidRequest("Send the parameters themselves, not a request object")
	case !clients.HasScope(q.Get("scope"), oidc.ScopeOpenID):
		return refuse("invalid_scope", "The scope must include openid")
	case q.Get("login_hint") == "" || q.Get("login_hint_token") != "" || q.Get("id_token_hint") != "":
		return invalidRequest("Name the user by login_hint alone")
	case code != "":
		return refuse(code, why)
	case unfit != nil:
		return refuse("invalid_binding_message", unfit.Error())
	case notSeconds != nil || seconds == 0:
		return invalidRequest("requested_expiry must be a whole number of seconds, above zero")
	case owner.UnmarshalText([]byte(q.Get("login_hint"))) != nil:
		return refuse("unknown_user_id", "login_hint must be the user's id")
	}
	if wish.BindingMessage = q.Get("binding_message"); q.Get("requested_expiry") != "" {
		wish.Life = min(time.Duration(seconds)*time.Second, user.MaxApprovalLife)
	}
	asked, err := a.Sessions.Approvals.Ask(r.Context(), client, owner, wish)
	if err != nil {
		return err
	}
	return web.OK(w, backchannelBody{asked.RequestID.Reveal(), web.WholeSeconds(asked.Life), pollInterval, asked.ID})
}

func (a *API) approvalsClient(r *http.Request) (clients.Client, accesstoken.Thumbprint, error) {
	client, key, err := a.clientAndKey(r, 0)
	if err == nil && !client.MayAskApproval() {
		err = refuse("unauthorized_client", "The client lacks the scope approvals")
	}
	return client, key, err
}

// pollApproval holds the request until she answers, so that the client hears of it at once.
func (a *API) pollApproval(w http.ResponseWriter, r *http.Request) error {
	a.Entrance.Pass()
	client, key, err := a.approvalsClient(r)
	switch {
	case err != nil:
		return err
	case client.FAPI && key == "":
		return errUnbound
	case r.PostForm.Get("auth_req_id") == "":
		return invalidRequest("auth_req_id is required")
	}
	ctx, waiting, cancel := web.WaitUpTo(w, r, pollWait(r))
	defer cancel()
	approval, err := a.Sessions.Approvals.Await(ctx, waiting, client, secret.Text(r.PostForm.Get("auth_req_id")))
	if err == nil && web.CallerContext(r).Err() != nil { // the token is given out once, so keep it for a poll that is heard
		err = user.ApprovalClosed{Status: user.Waiting}
	}
	if err != nil {
		return err
	}
	issued, err := a.Sessions.Approvals.Collect(ctx, approvals.Collection{Client: client, Approval: approval, Key: key, WithID: true})
	if err != nil {
		return err
	}
	return web.OK(w, tokenBodyOf(signin.GrantOf(issued)))
}

var preferredWait = regexp.MustCompile(`(?i)\bwait *= *(\d{1,9})`)

// pollWait heeds the header Prefer of RFC 7240.
func pollWait(r *http.Request) time.Duration {
	preferred := preferredWait.FindStringSubmatch(strings.Join(r.Header.Values("Prefer"), ","))
	if preferred == nil {
		return usualPollWait
	}
	seconds, _ := strconv.Atoi(preferred[1]) // it is digits
	return min(time.Duration(seconds)*time.Second, longestPollWait)
}
