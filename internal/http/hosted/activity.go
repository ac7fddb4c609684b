package hosted

import (
	"cmp"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/notices"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

const (
	activityReach = 30 * 24 * time.Hour
	activityLines = 50
)

type activity struct {
	What          string
	At            time.Time
	Device, Place string
	ByStaff       bool
	// Session is the one that a sign-in started, unless it is this device's.
	Session id.Session
}

// showActivity shows a device on probation nothing, since it gets no export either.
func showActivity(v *visit) error {
	if v.Me().Probation != nil {
		return show(v, "activity", []activity{})
	}
	recent, err := v.Ledger.OwnRecent(v.r.Context(), v.userID(), v.Now().Add(-activityReach), activityLines,
		func(e events.Event) bool { return v.describe(e) != "" })
	if err != nil {
		return err
	}
	return show(v, "activity", web.MapAll(recent, func(h ledger.Happening) activity {
		line, platform := activity{What: v.describe(h.Event), At: h.OccurredAt, ByStaff: h.ByStaff}, events.Web
		if e, ok := h.Event.(*events.UserSignedIn); ok {
			if platform = e.Platform; !v.held.Session.IsOn(user.Session{ID: e.SessionID, KnownDevice: e.KnownDevice}) {
				line.Session = e.SessionID
			}
		}
		if h.Origin != (events.Device{}) {
			line.Device, line.Place = v.nameOf(platform, h.Origin), v.placeOf(h.Origin)
		}
		return line
	}))
}

// describe says nothing of what is routine, or is the staff's own record.
func (v *visit) describe(event events.Event) string {
	say := func(ru, en string) string { return web.Say(ru, en).In(v.Lang) }
	switch e := event.(type) {
	case *events.UserSignedIn:
		if e.Via.IsZero() {
			return notices.SignIn(cmp.Or(e.Strong.Method, e.Method), v.Lang)
		}
	case *events.SignInFailed:
		return say("Неверный код, пин-код или пароль", "A wrong code, PIN or password was tried")
	case *events.UserLockedOut:
		return say("Вход временно закрыт", "Sign-in was locked for a while")
	case *events.SessionRevoked:
		if e.Reason == events.TokenReuse {
			return say("Сессия завершена: её, похоже, скопировали", "A session was ended, as it seemed to have been copied")
		} else if e.Reason != events.SessionLimit && (e.App == "" || e.App == events.HostedPages) {
			return say("Устройство отключено", "A device was signed out")
		}
	case *events.DeviceDisowned:
		return say("Устройство названо чужим", "A device was reported as not yours")
	case *events.ProbationEnded:
		if e.Vouched {
			return say("Новое устройство одобрено", "A new device was approved")
		}
	default:
		if change := user.ChangeIn(event); change != "" {
			return notices.Change(change, v.Lang)
		}
	}
	return ""
}
