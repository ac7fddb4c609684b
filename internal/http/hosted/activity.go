package hosted

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/notices"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

const (
	activityPath  = "/account/activity"
	activityReach = 30 * 24 * time.Hour
	activityLines = 50
)

type activityLine struct {
	ledger.Happening
	Title string
	// On is the device that it is about, and By another that has brought it about.
	On, By string
	// Disowns is the session that a sign-in started, unless it is this device's.
	Disowns      id.Session
	IsThisDevice bool
}

func showActivity(v *visit) error {
	all, err := v.Ledger.OwnActivity(v.r.Context(), v.person, v.Now().Add(-activityReach), v.Now())
	if err != nil {
		return err
	}
	var page struct {
		Lines        []activityLine
		Newer, Older string
	}
	pages := slices.Collect(slices.Chunk(all, activityLines))
	number, _ := strconv.Atoi(v.r.URL.Query().Get("page")) // anything else is the first
	number = max(1, min(number, len(pages)))
	if number > 1 {
		page.Newer = v.linkWith(activityPath, url.Values{"page": {strconv.Itoa(number - 1)}})
	}
	if number < len(pages) {
		page.Older = v.linkWith(activityPath, url.Values{"page": {strconv.Itoa(number + 1)}})
	}
	for _, h := range all[(number-1)*activityLines : min(len(all), number*activityLines)] {
		page.Lines = append(page.Lines, v.lineOf(h))
	}
	return show(v, "activity", page)
}

func (v *visit) lineOf(h ledger.Happening) activityLine {
	line := activityLine{Happening: h, Title: v.describe(h), On: v.nameAndPlace(h.On), By: v.nameAndPlace(h.By)}
	line.IsThisDevice = !h.On.Session.IsZero() && v.held.Session.IsOn(user.Session{ID: h.On.Session, KnownDevice: h.On.Known})
	if h.What == ledger.SignedIn && !line.IsThisDevice {
		line.Disowns = h.On.Session
	}
	return line
}

func (v *visit) nameAndPlace(d ledger.SeenDevice) string {
	if d.Device == (events.Device{}) {
		return ""
	}
	return v.nameOf(d.Platform, d.Device) + " · " + v.placeOf(d.Device)
}

var (
	activities = map[ledger.Activity]words.Text{
		ledger.SignedIn:       words.Key("activity.signed_in"),
		ledger.TriedWrongly:   words.Key("activity.wrong_proof"),
		ledger.LockedOut:      words.Key("activity.locked_out"),
		ledger.SignedOut:      words.Key("activity.signed_out"),
		ledger.WasSignedOut:   words.Key("activity.was_signed_out"),
		ledger.WasCopied:      words.Key("activity.was_copied"),
		ledger.WasDisowned:    words.Key("activity.was_disowned"),
		ledger.TrustedByProof: words.Key("activity.trusted_by_proof"),
		ledger.TrustedByWord:  words.Key("activity.trusted_by_word"),
		ledger.TrustedByTime:  words.Key("activity.trusted_by_time"),
		ledger.Approved:       words.Key("activity.approved"),
		ledger.Changed:        words.Key("change.unnamed"),
	}
	//nolint:exhaustive // a passkey cannot be guessed at
	wrongTries = map[events.Method]words.Text{
		events.SMS:          words.Key("activity.wrong_sms"),
		events.PinCode:      words.Key("activity.wrong_pin"),
		events.Password:     words.Key("activity.wrong_password"),
		events.TOTP:         words.Key("activity.wrong_authenticator"),
		events.RecoveryCode: words.Key("activity.wrong_recovery_code"),
	}
)

func (v *visit) describe(h ledger.Happening) string {
	text := activities[h.What]
	switch {
	case h.What == ledger.Changed:
		return notices.Change(h.Change, v.Lang)
	case h.What == ledger.TriedWrongly:
		return v.Lang.Say(cmp.Or(wrongTries[h.Method], text))
	case h.Method != "":
		return notices.MadeWith(text, h.Method, v.Lang)
	}
	return v.Lang.Say(text.With("device", v.nameOf(h.On.Platform, h.On.Device)))
}
