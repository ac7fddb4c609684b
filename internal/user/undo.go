package user

import "pin.internal/identity/internal/events"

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
	return restoring, undone
}
