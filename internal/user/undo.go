package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// UndoIncomplete says what may still be as an intruder left it. The account stays barred meanwhile.
type UndoIncomplete struct{ Remaining, Undone []events.Setting }

func (UndoIncomplete) Error() string { return string(fault.UndoIncomplete) }
func (UndoIncomplete) Unwrap() error { return fault.UndoIncomplete }

// ResetSecurity clears every way in but a new SMS code, and ends every session.
func (u *User) ResetSecurity(request AdminRequest, now time.Time) []events.Event {
	return u.reset(&events.SecurityReset{}, request, now)
}

func (u *User) reset(reset *events.SecurityReset, request AdminRequest, now time.Time) []events.Event {
	if u.profile.Erased {
		return nil
	}
	return slices.Concat(u.dismiss(u.hasFills, now),
		[]events.Event{reset}, u.revokeAll(request.cause(events.SecurityWasReset), now))
}

// Undo is a reset that goes back to a baseline. No PIN, password or recovery code comes back, since it may be how the intruder got in.
// Without the baseline, or without its number, it does what it can and blocks the account.
func (u *User) Undo(
	to *Baseline, hasNumber bool, request AdminRequest, now time.Time,
) (decided []events.Event, remaining []events.Setting) {
	if u.profile.Erased {
		return nil, nil
	}
	reset := u.resetTo(to, hasNumber)
	decided = u.reset(reset, request, now)
	next := u.After(decided, now)
	add := func(more ...events.Event) { decided, next = append(decided, more...), next.After(more, now) }
	if to != nil {
		was := to.account.After(decided, now).profile // a fill goes, even if it is older
		if was.Public.FirstName != next.profile.Public.FirstName {
			add(&events.UserRenamed{Status: next.profile.Status, Public: events.Private(was.Public)})
		}
		if was.Email != next.profile.Email || was.EmailConfirmed && !next.profile.EmailConfirmed {
			add(&events.EmailChanged{Email: events.Private(was.Email), Confirmed: was.EmailConfirmed})
		}
		if hasNumber {
			add(next.moveTo(was.Phone)...)
		}
	}
	if next.profile.Status != events.Closed || reset.Remaining == nil && !to.closed {
		if reset.Remaining != nil || next.IsBarred() {
			add(next.changeStatus(next.statusIfOpen())...)
		}
	}
	return decided, reset.Remaining
}

func (u *User) resetTo(to *Baseline, hasNumber bool) *events.SecurityReset {
	reset := &events.SecurityReset{Undo: true, TwoFactor: u.profile.TwoFactor}
	switch {
	case to == nil:
		reset.Remaining = []events.Setting{
			events.NameSetting, events.EmailSetting, events.PhoneSetting,
			events.TwoFactorSetting, events.PasskeysSetting, events.TOTPSetting, events.StrongSetting,
		}
	case !hasNumber:
		reset.Remaining = []events.Setting{events.PhoneSetting}
	}
	if reset.Remaining != nil && u.profile.Status == events.Closed && (to == nil || !to.closed) {
		reset.Remaining = append(reset.Remaining, events.ClosureSetting)
	}
	if to == nil {
		return reset
	}
	was, passkeys := to.account, to.account.Passkeys()
	for i, passkey := range passkeys {
		if kept := u.passkey(passkey.ID); kept != nil && kept.Credential == passkey.Credential {
			passkeys[i] = *kept // its counter has gone on
		}
	}
	reset.TwoFactor, reset.Strong, reset.Passkeys = was.profile.TwoFactor, was.profile.Strong, whole(passkeys)
	if reset.Authenticator = events.Private(was.second.Authenticator); was.second.Authenticator == u.second.Authenticator {
		reset.Step = u.second.LastStep
	}
	return reset
}

// Differences names each setting that some events would change.
func (u *User) Differences(decided []events.Event, now time.Time) (settings []events.Setting) {
	next := u.After(decided, now)
	was, is := u.Profile(), next.Profile()
	note := func(setting events.Setting, differs bool) {
		if differs {
			settings = append(settings, setting)
		}
	}
	note(events.NameSetting, was.Public.FirstName != is.Public.FirstName)
	note(events.EmailSetting, was.Email != is.Email)
	note(events.PhoneSetting, !u.hasNumber(is.Phone))
	note(events.PinCodeSetting, was.HasPinCode != is.HasPinCode)
	note(events.PasswordSetting, was.HasPassword != is.HasPassword)
	note(events.TwoFactorSetting, was.TwoFactor != is.TwoFactor)
	note(events.PasskeysSetting,
		!slices.EqualFunc(u.passkeys, next.passkeys, func(a, b Passkey) bool { return a.Credential == b.Credential }))
	note(events.TOTPSetting, was.HasTOTP != is.HasTOTP || u.second.Authenticator != next.second.Authenticator)
	note(events.RecoverySetting, u.second.RecoveryCodes != next.second.RecoveryCodes)
	note(events.StrongSetting, was.Strong != is.Strong)
	note(events.ClosureSetting, was.Status == events.Closed && is.Status != events.Closed)
	return settings
}

func (u *User) applySecurityReset(e *events.SecurityReset) {
	if u.profile.Damaged {
		u.profile.Damaged, u.sessions = false, nil
	}
	if e.Undo {
		u.undoLeft = e.Remaining
	}
	u.contest, u.planted = contest{}, slices.Clone(u.planted)
	for i := range u.planted { // the disowner may have been the intruder
		u.planted[i].Firm = u.planted[i].Firm && !e.Undo
	}
	u.forgetLikenesses()
	u.setCredential(events.PinCode, "", false)
	u.setCredential(events.Password, "", false)
	u.setWholePasskeys(e.Passkeys, time.Time{})
	if u.second.Authenticator != e.Authenticator.Value {
		u.unplant(events.TOTPSetting)
	}
	u.second = secondFactors{Authenticator: e.Authenticator.Value, LastStep: e.Step}
	u.profile.TwoFactor, u.profile.Strong, u.profile.HasTOTP, u.devices = e.TwoFactor, e.Strong, isSet(e.Authenticator), nil
	u.spendCodes(id.CodeRequest{})
	u.applyUnlock()
}
