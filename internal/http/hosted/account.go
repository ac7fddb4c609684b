package hosted

import (
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/notices"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

const (
	dataPath   = "/account/data"
	closePath  = "/account/close"
	endAllPath = "/account/devices/end-all"
)

// device is a phone's or a browser's session, with those of its apps.
type device struct {
	Session     id.Session
	Name, Place string
	// Apps says of each whether all its sessions are bound to a key.
	Apps                    map[events.App]bool
	UsedAt                  time.Time
	Current, IsNew, IsBound bool
}

func showAccount(v *visit) error {
	if v.Me().Probation != nil { // the page then offers a passkey
		v.giveSeed()
	}
	var devices []*device
	byFamily, now := map[id.Family]*device{}, v.Now()
	for _, s := range v.held.User.ActiveSessions(now) {
		d := byFamily[s.DeviceFamily()]
		if d == nil {
			d = &device{
				Session: s.ID, Name: v.nameOf(s.Platform, s.Device), Place: v.placeOf(s.Device),
				Current: s.DeviceFamily() == v.held.Session.DeviceFamily(), IsNew: v.held.User.ProbationOf(s, now) != nil,
				IsBound: s.Via.IsZero() && s.IsBound(), Apps: make(map[events.App]bool),
			}
			byFamily[s.DeviceFamily()], devices = d, append(devices, d)
		}
		if s.CreatedAt.After(d.UsedAt) {
			d.UsedAt = s.CreatedAt
		}
		if wasBound, listed := d.Apps[s.App]; !s.Via.IsZero() {
			d.Apps[s.App] = s.IsBound() && (wasBound || !listed)
		}
	}
	byFamily[v.held.Session.DeviceFamily()].UsedAt = now
	slices.SortStableFunc(devices, func(a, b *device) int { return b.UsedAt.Compare(a.UsedAt) })
	return show(v, "account", devices)
}

func (v *visit) nameOf(platform events.Platform, d events.Device) string {
	return notices.DeviceName(platform, d, v.Lang)
}

func (v *visit) placeOf(d events.Device) string {
	at := v.Atlas.Locate(d.IPAddress)
	return strings.Join(slices.DeleteFunc([]string{at.City, at.Country, d.IPAddress}, func(s string) bool { return s == "" }), ", ")
}

// arrival is a sign-in that the person is asked about.
type arrival struct {
	Session          id.Session
	Name, Place, How string
	At               time.Time
	SignedIn, Filled bool
}

func (v *visit) arrivalOf(a user.Arrival) arrival {
	how := notices.MadeWith(words.Key("activity.signed_in"), a.Method, v.Lang)
	return arrival{Name: v.nameOf(a.Platform, a.From), Place: v.placeOf(a.From), How: how, At: a.At}
}

// NewDevices returns those that wait for this browser's word.
func (v *visit) NewDevices() []arrival {
	return web.MapAll(v.held.User.NewDevicesFor(v.held.Session.ID, v.Now()), func(d user.NewDevice) arrival {
		a := v.arrivalOf(d.Arrival)
		a.Session, a.SignedIn, a.Filled = d.Session, d.SignedIn, d.Filled != nil
		return a
	})
}

func (v *visit) namedSession() (target id.Session, _ error) {
	if target.UnmarshalText([]byte(v.typed("session"))) != nil {
		return target, fault.SessionNotFound
	}
	return target, nil
}

func endDevice(v *visit) error {
	target, err := v.namedSession()
	if err != nil {
		return err
	} else if v.typed("intruder") == "" {
		return v.stay(v.Devices.End(v.r.Context(), v.bearer(), target), words.Key("account.device_ended"))
	}
	did, err := v.Devices.Disown(v.r.Context(), v.bearer(), target)
	if err != nil {
		return err
	}
	v.tell(report(did)...)
	v.clearCookie(secureCookie) // what she did before, the device may have seen
	return v.goTo(securePath)
}

func trustDevice(v *visit) error {
	target, err := v.namedSession()
	if err != nil {
		return err
	}
	return v.stay(v.change(account.With((*user.User).Vouch, target)), words.Key("account.device_trusted"))
}

func endAllDevices(v *visit) error {
	if err := v.Sessions.SignOut(v.r.Context(), v.bearer(), nil, true); err != nil {
		return err
	}
	return v.leave(words.Key("sign_out.done_everywhere"))
}

func closeAccount(v *visit) error {
	if v.typed("sure") == "" {
		return web.FieldErrors{"sure": words.Key("close.not_ticked")}
	}
	if err := v.change((*user.User).Close); err != nil {
		return err
	}
	return v.leave(words.Key("close.done"))
}
