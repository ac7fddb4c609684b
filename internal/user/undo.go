package user

import (
	"slices"

	"pin.internal/identity/internal/events"
)

// Undo follows a security reset. It restores the name, email and two-factor of an earlier state, and names each setting that
// differs from it. No earlier secret comes back, since it may be how the intruder got in: the reset clears them all.
func (u *User) Undo(earlier *User) (restoring []events.Event, undone []events.Setting) {
	if u.profile.Erased {
		return nil, nil
	}
	is, was := u.profile, earlier.profile
	if is.Public.FirstName != was.Public.FirstName {
		restoring = append(restoring, &events.UserRenamed{Status: is.Status, Public: events.Private(was.Public)})
		undone = append(undone, events.NameSetting)
	}
	if is.Email != was.Email {
		restoring = append(restoring, &events.EmailChanged{Email: events.Private(was.Email)})
		undone = append(undone, events.EmailSetting)
	}
	if is.HasPinCode && u.pinHash != earlier.pinHash {
		undone = append(undone, events.PinCodeSetting)
	}
	if is.HasPassword && u.passwordHash != earlier.passwordHash {
		undone = append(undone, events.PasswordSetting)
	}
	if was.TwoFactor && !is.TwoFactor {
		restoring = append(restoring, &events.TwoFactorSet{Enabled: true})
	}
	if is.TwoFactor != was.TwoFactor {
		undone = append(undone, events.TwoFactorSetting)
	}
	if slices.ContainsFunc(u.passkeys, func(p Passkey) bool { return earlier.passkey(p.ID) == nil }) {
		undone = append(undone, events.PasskeysSetting)
	}
	if is.Strong && (!was.Strong || u.second.Authenticator != earlier.second.Authenticator) {
		undone = append(undone, events.StrongSetting)
	}
	return restoring, undone
}

// UndoMove starts the way back to an earlier number. If another account has that
// by now, it blocks this one, which whoever holds the later number could sign in to.
func (u *User) UndoMove(earlier *User, isFree bool) (restoring []events.Event, undone []events.Setting) {
	switch was := earlier.profile.Phone; {
	case u.profile.Erased || was == "" || u.hasNumber(was) && !u.IsMoving():
	case isFree:
		return []events.Event{&events.PhoneMoveStarted{Phone: events.Private(was.Canonical())}}, []events.Setting{events.PhoneSetting}
	case !u.IsBarred():
		return []events.Event{&events.UserStatusChanged{Status: events.Blocked, Public: events.Private(earlier.profile.Public)}}, nil
	}
	return nil, nil
}
