package hosted

import (
	"encoding/base64"
	"net/http"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

const (
	sessionCookie  = "pin_session"
	deviceCookie   = "pin_known"
	languageCookie = "pin_language"
	stepCookie     = "pin_step"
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

func sealed[T any](v *visit, purpose string, value T) string {
	wrapped, _ := seal.Wrap(v.Keys.Tickets(), purpose, value) // these types always encode
	return base64.RawURLEncoding.EncodeToString(wrapped)
}

func unsealed[T any](v *visit, purpose, text string) (_ T, genuine bool) {
	wrapped, _ := base64.RawURLEncoding.DecodeString(text)
	return seal.Unwrap[T](v.Keys.Tickets(), purpose, wrapped)
}

// kept is a cookie's value for a while, and for one person. User is zero for whoever is signing in.
type kept[T any] struct {
	User  id.User
	Until time.Time
	Value T
}

func keep[T any](v *visit, cookie string, value T, life time.Duration) {
	v.setCookie(cookie, sealed(v, cookie, kept[T]{v.userID(), v.Now().Add(life), value}), life)
}

func recall[T any](v *visit, cookie string) (value T) {
	if k, genuine := unsealed[kept[T]](v, cookie, v.cookie(cookie)); genuine && k.User == v.userID() && v.Now().Before(k.Until) {
		return k.Value
	}
	return value
}

func (v *visit) userID() id.User {
	if !v.SignedIn() {
		return id.User{}
	}
	return v.held.User.Profile().ID
}

// step is how far a browser has come with something that takes several pages.
type step struct {
	Phone phone.Number `json:",omitzero"`
	// Code is that of the last SMS, and ForMove says that it went to a new number.
	Code    commands.CodeTicket `json:",omitzero"`
	ForMove bool                `json:",omitzero"`
	// Seed lets the service know a sign-in that this browser sends again.
	Seed        string `json:",omitzero"`
	FirstFactor string `json:",omitzero"`
	// Authenticator is the otpauth URI of an app that is being set up.
	Authenticator string `json:",omitzero"`
}

func (v *visit) step() step      { return recall[step](v, stepCookie) }
func (v *visit) reach(next step) { keep(v, stepCookie, next, stepLife) }

// flash is shown once, on the next page.
type flash struct {
	Notice, Refusal string `json:",omitzero"`
	// Typed is what was refused, unless it is a secret.
	Typed         string   `json:",omitzero"`
	RecoveryCodes []string `json:",omitempty"`
}

func (v *visit) tell(notice web.Text) {
	keep(v, flashCookie, flash{Notice: notice.In(v.Lang)}, flashLife)
}
