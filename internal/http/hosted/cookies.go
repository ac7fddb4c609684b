package hosted

import (
	"net/http"
	"strings"
	"time"

	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/words"
)

const (
	sessionCookie  = "pin_session"
	deviceCookie   = "pin_known"
	languageCookie = "pin_language"
	stepCookie     = "pin_step_"
	setUpCookie    = "pin_set_up"
	secureCookie   = "pin_secure"
	seedCookie     = "pin_seed"
	flashCookie    = "pin_flash"

	stepLife, flashLife = 20 * time.Minute, time.Minute
)

// cookieName has the prefix that keeps other hosts of the domain from setting it.
func (v *visit) cookieName(name string) string {
	if v.DevInbox != nil {
		return name
	}
	return "__Host-" + name
}

func (v *visit) cookie(name string) string {
	if c, err := v.r.Cookie(v.cookieName(name)); err == nil {
		return c.Value
	}
	return ""
}

// setCookie is Lax, so that a browser which comes from an app is known.
func (v *visit) setCookie(name, value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: v.cookieName(name), Value: value, Path: "/", MaxAge: web.WholeSeconds(life),
		HttpOnly: true, Secure: v.DevInbox == nil, SameSite: http.SameSiteLaxMode,
	})
}

func (v *visit) clearCookie(name string) {
	if v.cookie(name) != "" {
		v.setCookie(name, "", -time.Hour)
	}
}

// kept is a cookie's value for a while, and for one person. User is zero for whoever is signing in.
type kept[T any] struct {
	User  id.User
	Until time.Time
	Value T
}

func keep[T any](v *visit, cookie string, value T, life time.Duration) {
	sealed, _ := seal.WrapText(v.Keys.Tickets(), cookie, kept[T]{v.person, v.Now().Add(life), value}) // these types always encode
	v.setCookie(cookie, sealed, life)
}

func recall[T any](v *visit, cookie string) (value T) {
	k, genuine := seal.UnwrapText[kept[T]](v.Keys.Tickets(), cookie, v.cookie(cookie))
	if genuine && k.User == v.person && v.Now().Before(k.Until) {
		return k.Value
	}
	return value
}

// flash is shown once, on the next page.
type flash struct {
	Notice, Refusal string `json:",omitzero"`
	// Typed is what was refused, unless it is a secret.
	Typed string `json:",omitzero"`
}

func (v *visit) tell(sentences ...words.Text) {
	keep(v, flashCookie, flash{Notice: strings.Join(web.MapAll(sentences, v.Lang.Say), " ")}, flashLife)
}
