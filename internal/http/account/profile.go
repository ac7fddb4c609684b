package account

import (
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

func (a *API) getProfile(c *web.Call, _ web.NoInput) (profile wire.Profile, _ error) {
	u, now, err := a.Owners.Account(c.Ctx, c.Bearer)
	if err == nil {
		profile = wire.ProfileOf(u.ProfileFor(c.Bearer.Session, now))
		profile.NewDevices = web.MapAll(u.NewDevicesFor(c.Bearer.Session, now), a.newDeviceOf)
	}
	return profile, err
}

// updateProfile judges only what differs from the profile, since a client may send back the whole of what it read.
func (a *API) updateProfile(c *web.Call, in updateProfileInput) (wire.Profile, error) {
	current, err := a.Owners.Profile(c.Ctx, c.Bearer)
	if err != nil {
		return wire.Profile{}, err
	}
	firstName, email := c.Invalid.Line("firstName", in.FirstName, user.MaxName), c.Invalid.NewEmail(in.Email, current.Email)
	if in.PhoneNumber != "" && in.PhoneNumber != current.Phone.E164() {
		number, _ := phone.Parse(in.PhoneNumber, a.Country)
		c.Invalid.Check(number.Canonical() == current.Phone.Canonical(), "phoneNumber", words.Key("field.phone_is_fixed"))
	}
	if err := c.Invalid.Err(); err != nil {
		return wire.Profile{}, err
	}
	profile, err := a.Owners.UpdateProfile(c.Ctx, c.Bearer, firstName, email)
	return wire.ProfileOf(profile), err
}

func (a *API) askToConfirmEmail(c *web.Call, _ web.NoInput) (web.Done, error) {
	return web.Done{}, a.Owners.AskToConfirmEmail(c.Ctx, c.Bearer, 0)
}
