package sample

import (
	"crypto/rand"
	"net/http"
	"time"

	"pin.internal/identity/gateway"
	"pin.internal/identity/internal/http/apiclient"
)

func (s *site) showPortfolio(w http.ResponseWriter, r *http.Request, held *session, who gateway.Identity) (err error) {
	shown := page{Held: held, Notice: held.Notice, Key: rand.Text()}
	if shown.Portfolio, err = s.bank.portfolioOf(who.UserID); err != nil {
		return err
	}
	held.Notice = notice{}
	return s.show(w, r, http.StatusOK, shown)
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
