package account

import (
	"net/http"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

var phoneIsFixed = words.Key("field.phone_is_fixed")

func (a *API) getProfile(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	u, now, err := a.Owners.Account(r.Context(), bearer)
	if err != nil {
		return err
	}
	return web.OK(w, struct {
		wire.Profile
		NewDevices []newDeviceBody `json:"newDevices,omitempty"`
	}{wire.ProfileOf(u.ProfileFor(bearer.Session, now)), web.MapAll(u.NewDevicesFor(bearer.Session, now), a.newDeviceOf)})
}

func (a *API) updateProfile(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		FirstName   string `json:"firstName"`
		Email       string `json:"email"`
		PhoneNumber string `json:"phoneNumber"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	// A client may send back the whole profile that it read, so only what differs from it is judged.
	current, err := a.Owners.Profile(r.Context(), bearer)
	if err != nil {
		return err
	}
	f := web.FieldErrors{}
	firstName, email := f.Line("firstName", form.FirstName, user.MaxName), f.NewEmail(form.Email, current.Email)
	if form.PhoneNumber != "" && form.PhoneNumber != current.Phone.E164() {
		number, _ := phone.Parse(form.PhoneNumber, a.Country)
		f.Check(number.Canonical() == current.Phone.Canonical(), "phoneNumber", phoneIsFixed)
	}
	if err := f.Err(); err != nil {
		return err
	}
	profile, err := a.Owners.UpdateProfile(r.Context(), bearer, firstName, email)
	if err != nil {
		return err
	}
	return web.OK(w, wire.ProfileOf(profile))
}

func (a *API) removeEmail(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	return web.NoContent(w, a.Owners.Change(r.Context(), bearer, (*user.User).RemoveEmail))
}

func (a *API) askToConfirmEmail(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	return web.NoContent(w, a.Owners.AskToConfirmEmail(r.Context(), bearer, 0))
}

func (a *API) closeAccount(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	return web.NoContent(w, a.Owners.Change(r.Context(), bearer, (*user.User).Close))
}
