package user

import (
	"cmp"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/phone"
)

// IsUnused reports whether the account only ever asked for a code, and no admin has invited, imported or touched it.
func (u *User) IsUnused() bool {
	return cmp.Or(u.profile.Status, events.Invited) == events.Invited && u.answerCount == 0 && !u.profile.Damaged && !u.profile.Imported
}

// GiveUpNumber erases an unused account. Any other keeps its number, and those that it has left lately.
func (u *User) GiveUpNumber(number phone.Number, now time.Time) ([]events.Event, error) {
	switch {
	case u.HasLetGo(number, now):
		return nil, nil
	case !u.IsUnused():
		return nil, fault.PhoneTaken
	}
	return []events.Event{&events.UserErased{Unused: true}}, nil
}

// ForgetIfUnused erases an unused account that has asked for no code after a time.
func (u *User) ForgetIfUnused(since time.Time) []events.Event {
	if !u.Exists() || !u.IsUnused() || slices.ContainsFunc(u.codes, func(c codeRequest) bool { return c.RequestedAt.After(since) }) {
		return nil
	}
	return []events.Event{&events.UserErased{Unused: true}}
}
