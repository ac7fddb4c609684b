package notices

import (
	"crypto/hmac"
	"encoding/base32"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
)

// The paths under which the hosted pages take the links.
const (
	NotMePath        = "/not-me"
	ConfirmEmailPath = "/confirm-email"
)

const (
	// The last four bytes of a family's id are zero.
	familySize, tagSize = 12, 8
	emailLinkLife       = 7 * 24 * time.Hour
)

// shortCode has no sign at which a phone would end the link.
var shortCode = base32.StdEncoding.WithPadding(base32.NoPadding)

// Links makes and reads the links in messages. Nothing is stored for one.
type Links struct {
	Keys *keyring.Keyring
	// Home is where browsers reach the hosted pages.
	Home string
}

func tagOfFamily(keys *keyring.Generation, family id.Family) []byte {
	return keys.Codes.Sum([]byte(NotMePath), family[:])[:tagSize]
}

// NotMe returns the link in a message about a sign-in.
func (l Links) NotMe(signIn id.Family) string {
	code := shortCode.EncodeToString(slices.Concat(signIn[:familySize], tagOfFamily(l.Keys.Current(), signIn)))
	return l.Home + NotMePath + "/" + strings.ToLower(code)
}

// SignIn returns the sign-in that the last part of a link names.
func (l Links) SignIn(code string) (signIn id.Family, genuine bool) {
	raw, err := shortCode.DecodeString(strings.ToUpper(code))
	if err != nil || len(raw) != familySize+tagSize {
		return signIn, false
	}
	copy(signIn[:], raw[:familySize])
	return signIn, slices.ContainsFunc(l.Keys.Accepted(), func(keys *keyring.Generation) bool {
		return hmac.Equal(raw[familySize:], tagOfFamily(keys, signIn))
	})
}

// Address is an email address that a link would confirm.
type Address struct {
	User  id.User
	Email string
	Until time.Time
}

func (l Links) confirmEmail(a Address) string {
	sealed, _ := seal.WrapText(l.Keys.Tickets(), ConfirmEmailPath, a) // it always encodes
	return l.Home + ConfirmEmailPath + "/" + sealed
}

// Address returns the address that the last part of a link names.
func (l Links) Address(code string, now time.Time) (_ Address, valid bool) {
	a, genuine := seal.UnwrapText[Address](l.Keys.Tickets(), ConfirmEmailPath, code)
	return a, genuine && now.Before(a.Until)
}
