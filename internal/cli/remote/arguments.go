package remote

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/typed"
)

var numberShape = regexp.MustCompile(`^\+?[0-9]{5,20}$`)

// userArgument is a user's id or else their number.
type userArgument struct {
	id id.User
	// phone is as typed, since only the service knows its default country.
	phone phone.Number
}

func (u *userArgument) UnmarshalText(text []byte) error {
	if u.id.UnmarshalText(text) == nil && !u.id.IsZero() {
		return nil
	}
	if u.phone = phone.Number(typed.Digits(string(text))); !numberShape.MatchString(string(u.phone)) {
		return fmt.Errorf("%q is neither a user's id nor a phone number", text)
	}
	return nil
}

// sessionArgument is a session's id, or an access token that names one.
type sessionArgument struct{ id id.Session }

func (s *sessionArgument) UnmarshalText(text []byte) error {
	var claims accesstoken.Claims
	if _, _, err := jwt.NewParser().ParseUnverified(string(text), &claims); err == nil {
		text = []byte(claims.SessionID)
	}
	if s.id.UnmarshalText(text) != nil || s.id.IsZero() {
		return errors.New("want a session's whole id, or a user's access token") // text may be a secret
	}
	return nil
}
