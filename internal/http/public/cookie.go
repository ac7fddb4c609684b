package public

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/http/web"
)

// net/http drops a cookie with a colon in its name, though browsers take it.
// So this file reads and writes the header itself.
const (
	cookieName        = "pin:refresh"
	maxRefreshCookies = 8
)

func (a *API) setRefreshCookie(w http.ResponseWriter, token secret.Text, life time.Duration) {
	cookie := fmt.Sprintf("%s=%s; Max-Age=%d; Path=%s/api/v1/auth; HttpOnly; SameSite=Strict",
		cookieName, token.Reveal(), web.WholeSeconds(life), a.PathPrefix)
	if a.DevInbox == nil {
		cookie += "; Secure"
	}
	w.Header().Set("Set-Cookie", cookie)
}

func (a *API) clearRefreshCookie(w http.ResponseWriter, r *http.Request) {
	if !declinesCookie(r) || len(refreshCookies(r.Header)) > 0 {
		a.setRefreshCookie(w, "", 0)
	}
}

// declinesCookie is for a native app whose HTTP stack throws on the cookie's name.
func declinesCookie(r *http.Request) bool {
	return strings.EqualFold(r.Header.Get("X-Refresh-Cookie"), "none")
}

func refreshCookies(header http.Header) []secret.Text {
	var tokens []secret.Text
	for _, line := range header.Values("Cookie") {
		for pair := range strings.SplitSeq(line, ";") {
			if value, found := strings.CutPrefix(strings.TrimSpace(pair), cookieName+"="); found && len(tokens) < maxRefreshCookies {
				tokens = append(tokens, secret.Text(strings.Trim(value, `"`)))
			}
		}
	}
	return tokens
}
