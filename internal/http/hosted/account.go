package hosted

import (
	"slices"
	"strings"
	"time"

	"github.com/mileusna/useragent"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

const (
	dataPath  = "/account/data"
	closePath = "/account/close"
)

// device is a phone's or a browser's session, with those of its apps.
type device struct {
	Session        id.Session
	Name, Place    string
	Apps           []events.App
	UsedAt         time.Time
	Current, IsNew bool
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
			}
			byFamily[s.DeviceFamily()], devices = d, append(devices, d)
		}
		if s.CreatedAt.After(d.UsedAt) {
			d.UsedAt = s.CreatedAt
		}
		if !s.Via.IsZero() && !slices.Contains(d.Apps, s.App) {
			d.Apps = append(d.Apps, s.App)
		}
	}
	byFamily[v.held.Session.DeviceFamily()].UsedAt = now
	slices.SortStableFunc(devices, func(a, b *device) int { return b.UsedAt.Compare(a.UsedAt) })
	return show(v, "account", devices)
}

// nameOf goes by what the device says of itself, so it is only a help to the eye.
func (v *visit) nameOf(platform events.Platform, d events.Device) string {
	switch agent := useragent.Parse(d.UserAgent); {
	case platform == events.IOS:
		return web.Say("Приложение для iOS", "iOS app").In(v.Lang)
	case platform == events.Android:
		return web.Say("Приложение для Android", "Android app").In(v.Lang)
	case agent.Name != "" && agent.OS != "":
		return web.Say("%.30s на %s", "%.30s on %s").With(agent.Name, agent.OS).In(v.Lang)
	}
	return web.Say("Неизвестное устройство", "Unknown device").In(v.Lang)
}

func (v *visit) placeOf(d events.Device) string {
	at := v.Atlas.Locate(d.IPAddress)
	return strings.Join(slices.DeleteFunc([]string{at.City, at.Country, d.IPAddress}, func(s string) bool { return s == "" }), ", ")
}

func endDevice(v *visit) error {
	var target id.Session
	if target.UnmarshalText([]byte(v.typed("session"))) != nil {
		return fault.SessionNotFound
	}
	if err := v.Devices.End(v.r.Context(), v.bearer(), target); err != nil {
		return err
	}
	if v.tell(web.Say("Устройство отключено.", "That device is signed out.")); v.typed("intruder") != "" {
		return v.goTo("/account/secure")
	}
	return v.goTo(accountPath)
}

func endAllDevices(v *visit) error {
	if err := v.Sessions.SignOut(v.r.Context(), v.bearer(), nil, true); err != nil {
		return err
	}
	return v.leave(web.Say("Вы вышли на всех устройствах.", "You are signed out on every device."))
}

func closeAccount(v *visit) error {
	if v.typed("sure") == "" {
		return web.Findings{"sure": web.Say("Отметьте, что понимаете последствия", "Tick the box to say that you understand")}
	}
	if err := v.Profiles.CloseAccount(v.r.Context(), v.bearer()); err != nil {
		return err
	}
	return v.leave(web.Say("Аккаунт закрыт.", "Your account is closed."))
}
