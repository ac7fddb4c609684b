package sample

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/zitadel/oidc/v3/pkg/client/rp"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"golang.org/x/oauth2"

	"pin.internal/identity/gateway"
)

type waitingWithdrawal struct {
	UserID string
	Asked  withdrawal
	// Dropped means that she has signed out since.
	Dropped bool
}

// withdraw sends her to approve it, unless it is made already or cannot be.
func (s *site) withdraw(w http.ResponseWriter, r *http.Request, held *session, who gateway.Identity) error {
	amount, _ := strconv.Atoi(r.PostFormValue("amount")) // the bank refuses a zero
	asked := withdrawal{Key: r.PostFormValue("key"), Amount: amount}
	if made, err := s.bank.check(who.UserID, asked); made || err != nil {
		held.Notice = s.noticeOf(asked, err)
		return goHome(w, r)
	}
	details, err := json.Marshal([]gateway.Act{asked.payment()})
	if err != nil {
		return err
	}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	pushed, err := s.push(r.Context(), url.Values{
		"response_type": {"code"}, "scope": {oidc.ScopeOpenID}, "redirect_uri": {s.url + approvedPath}, "state": {state},
		"code_challenge": {oidc.NewSHACodeChallenge(verifier)}, "code_challenge_method": {"S256"},
		"authorization_details": {string(details)}, "login_hint": {who.UserID}, "ui_locales": {cookie(r, languageCookie)},
	})
	if err != nil {
		return err
	}
	if err := s.waiting.put(state, waitingWithdrawal{UserID: who.UserID, Asked: asked}); err != nil {
		return err
	}
	setCookie(w, tryCookie+state, verifier, tryLife)
	query := url.Values{"client_id": {ClientID}, "request_uri": {pushed}}
	http.Redirect(w, r, s.provider.OAuthConfig().Endpoint.AuthURL+"?"+query.Encode(), http.StatusSeeOther)
	return nil
}

// push gives the request to the service directly (RFC 9126), so that nobody can edit it in the browser.
func (s *site) push(ctx context.Context, form url.Values) (requestURI string, _ error) {
	call, err := http.NewRequestWithContext(ctx, http.MethodPost, s.Service.URL+"/oauth/par", strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	call.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	call.SetBasicAuth(ClientID, s.Service.ClientSecret)
	answer, err := s.provider.HttpClient().Do(call)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusCreated {
		return "", fmt.Errorf("pushing a request: %s", answer.Status)
	}
	var pushed struct {
		URI string `json:"request_uri"`
	}
	err = json.NewDecoder(answer.Body).Decode(&pushed)
	return pushed.URI, err
}

// finishWithdrawal takes her answer. After a failure the browser stays at this address, and a reload goes on from there.
func (s *site) finishWithdrawal(w http.ResponseWriter, r *http.Request) error {
	state := r.FormValue("state")
	defer s.lock(tryCookie + state)()
	waits, err := s.waiting.get(state)
	if err != nil {
		return err
	} else if waits.UserID == "" || r.FormValue("iss") != s.provider.Issuer() {
		return goHome(w, r)
	}
	approvalID, err := s.approved.get(state)
	if err == nil && approvalID == "" {
		approvalID, err = s.collect(context.WithoutCancel(r.Context()), r, state)
	}
	if err != nil {
		return err
	}
	err = s.asUser(s.settleAndGoHome)(w, r)
	if hasEnded := errors.Is(err, errSignedOut) || errors.Is(err, gateway.ErrRevoked); hasEnded && approvalID != "" && !waits.Dropped {
		s.signIn(w, r, state) // setting up a factor on the way can end her session, and an approval brings no new one
		return nil
	}
	return err
}

// collect redeems the code, which works once, and keeps the approval's id. That is empty if she has given none.
func (s *site) collect(ctx context.Context, r *http.Request, state string) (approvalID string, _ error) {
	code, verifier := r.FormValue("code"), cookie(r, tryCookie+state)
	if code == "" || verifier == "" {
		return "", nil
	}
	tokens, err := rp.CodeExchange[*oidc.IDTokenClaims](ctx, code, s.provider, rp.WithCodeVerifier(verifier),
		rp.CodeExchangeOpt(rp.WithURLParam("redirect_uri", s.url+approvedPath)))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.ErrorCode == string(oidc.InvalidGrant) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	approval, err := s.guard.VerifyApproval(ctx, tokens.AccessToken)
	if err != nil {
		return "", err
	}
	// A real bank might refuse a small approval.FactorAge here. In the sample, every factor is new.
	return approval.ID, s.approved.put(state, approval.ID)
}

// dropWaiting keeps a tab that was left open from making its withdrawal after a sign-out.
func (s *site) dropWaiting(r *http.Request) (err error) {
	for _, c := range r.Cookies() {
		state, isTry := strings.CutPrefix(c.Name, tryCookie)
		if waits, _ := s.waiting.get(state); isTry && waits.UserID != "" { // one that cannot be read is not made either
			waits.Dropped = true
			err = errors.Join(err, s.waiting.put(state, waits))
		}
	}
	return err
}

// settleAndGoHome makes or drops the withdrawal that waits under the request's state, if one does.
func (s *site) settleAndGoHome(w http.ResponseWriter, r *http.Request, held *session, who gateway.Identity) error {
	state := r.FormValue("state")
	waits, err := s.waiting.get(state)
	approvalID, unread := s.approved.get(state)
	switch {
	case err != nil || unread != nil:
		return errors.Join(err, unread)
	case waits.UserID == "":
		return goHome(w, r)
	case waits.UserID != who.UserID:
		held.Notice = notice{ID: "OtherPerson"}
	case waits.Dropped:
		held.Notice = notice{ID: "Dropped"}
	case approvalID == "":
		held.Notice = notice{ID: "NotApproved"}
	default:
		err := s.bank.withdraw(context.WithoutCancel(r.Context()), who.UserID, waits.Asked, approvalID)
		if errors.Is(err, gateway.ErrOutcomeUnknown) { // it goes on waiting, for a retry with the same key
			return err
		}
		held.Notice = s.noticeOf(waits.Asked, err)
	}
	if err := errors.Join(s.waiting.remove(state), s.approved.remove(state)); err != nil {
		return err
	}
	setCookie(w, tryCookie+state, "", -1)
	return goHome(w, r)
}

// noticeOf words the bank's answer.
func (s *site) noticeOf(asked withdrawal, err error) notice {
	switch _, isRefused := errors.AsType[gateway.Refusal](err); {
	case isRefused:
		return notice{ID: "ApprovalRefused"}
	case errors.Is(err, errAmount):
		return notice{ID: "WrongAmount"}
	case errors.Is(err, errFormUsed):
		return notice{ID: "FormUsed"}
	case err != nil:
		s.Service.Log.Warn("the sample's bank failed", "error", err)
		return notice{ID: "BankFailed"}
	}
	return notice{"Withdrawn", asked.Amount}
}
