package sample

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/zitadel/oidc/v3/pkg/client/rp"

	"pin.internal/identity/gateway"
	"pin.internal/identity/internal/http/apiclient"
)

// proofLife is how long a passkey or a second factor counts for a withdrawal.
// The service is asked for one of half that age, since it allows the browser another minute to come back.
const proofLife = 2 * time.Minute

func (s *site) showPortfolio(w http.ResponseWriter, r *http.Request, held *session, who gateway.Identity) (err error) {
	shown := page{Held: held, Notice: held.Notice, Key: rand.Text()}
	if shown.Portfolio, err = s.bank.portfolioOf(who.UserID); err != nil {
		return err
	}
	held.Notice = notice{}
	return s.show(w, r, http.StatusOK, shown)
}

func (s *site) withdraw(w http.ResponseWriter, r *http.Request, held *session, who gateway.Identity) error {
	amount, _ := strconv.Atoi(r.PostFormValue("amount")) // the bank refuses a zero
	asked := withdrawal{Key: r.PostFormValue("key"), Amount: amount}
	if made, err := s.bank.check(who.UserID, asked); made || err != nil || mayWithdraw(who) {
		held.Notice = s.pay(who, asked)
		return goHome(w, r)
	}
	state := rand.Text()
	if err := s.waiting.put(state, waitingWithdrawal{UserID: who.UserID, Asked: asked}); err != nil {
		return err
	}
	s.signIn(w, r, state, rp.AuthURLOpt(rp.WithURLParam("acr_values", string(gateway.AAL2))),
		rp.AuthURLOpt(rp.WithURLParam("max_age", fmt.Sprint(proofLife.Seconds()/2))))
	return nil
}

type waitingWithdrawal struct {
	UserID string
	Asked  withdrawal
	// Dropped means that she has signed out since.
	Dropped bool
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

// settle makes or drops the withdrawal that waits for a sign-in, if one does.
func (s *site) settle(state string, held *session, who gateway.Identity, confirmed bool) error {
	switch waits, err := s.waiting.get(state); {
	case err != nil || waits.UserID == "":
		return err
	case waits.UserID != who.UserID:
		held.Notice = notice{ID: "OtherPerson"}
	case waits.Dropped:
		held.Notice = notice{ID: "Dropped"}
	case confirmed:
		held.Notice = s.pay(who, waits.Asked)
	default:
		held.Notice = notice{ID: "NotConfirmed"}
	}
	return s.waiting.remove(state)
}

// mayWithdraw goes by the token. What the sign-in asked for went through the browser, where anyone can change it.
func mayWithdraw(who gateway.Identity) bool {
	return who.Level == gateway.AAL2 && time.Since(who.SignedInAt) <= proofLife && !who.Probation
}

// pay returns what to tell her.
func (s *site) pay(who gateway.Identity, asked withdrawal) notice {
	made, err := s.bank.check(who.UserID, asked)
	if !made && err == nil {
		if !mayWithdraw(who) {
			return notice{ID: "NeedsProof"}
		}
		err = s.bank.withdraw(who.UserID, asked)
	}
	switch {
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

// revoke plays an admin, who can reach only the account that asks for it.
func (s *site) revoke(w http.ResponseWriter, r *http.Request, held *session, who gateway.Identity) error {
	form := map[string]string{"reason": "Tried in the sample app"}
	if err := apiclient.Change(r.Context(), s.Admin, "/users/"+who.UserID+"/sessions/revoke", form); err != nil {
		return err
	}
	for range 100 { // the browser could be back before the gateway has heard
		if _, err := s.verify(r.Context(), held); err != nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return goHome(w, r)
}
