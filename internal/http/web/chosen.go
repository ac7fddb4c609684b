package web

import (
	"net/mail"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

// The rules for what people choose for themselves, through the API or on a page.

const minPassword, maxPassword = 8, 128

var (
	pinCodeShape = regexp.MustCompile(`^[0-9]{4,16}$`)
	// mailDomain is a name of two or more labels, in ASCII, that ends as a top-level domain can.
	mailDomain = regexp.MustCompile(`^([a-z0-9-]{1,63}\.)+([a-z]{2,63}|xn--[a-z0-9-]+)$`)
)

// NewPinCode reads the field pinCode.
func (f FieldErrors) NewPinCode(pin secret.Text) secret.Text {
	pin = NormaliseDigits(pin)
	f.Check(pinCodeShape.MatchString(pin.Reveal()), "pinCode", words.Key("field.pin_shape"))
	return pin
}

// NewPassword reads the field password, and makes it the same whichever keyboard composed its letters.
func (f FieldErrors) NewPassword(password secret.Text) secret.Text {
	const field = "password"
	text := norm.NFC.String(password.Reveal())
	f.Check(utf8.RuneCountInString(text) >= minPassword, field, words.Key("field.too_short").Counting(minPassword))
	f.Check(!strings.ContainsRune(text, utf8.RuneError), field,
		NotText) // JSON turns every half of a surrogate pair into this one character
	f.MaxLength(field, text, maxPassword)
	return secret.Text(text)
}

// NewEmail reads the field email, and judges it only if it differs from the current one, masked or not.
func (f FieldErrors) NewEmail(email, current string) string {
	email = f.Line("email", email, user.MaxEmail)
	f.Check(email == "" || email == current || email == user.MaskEmail(current) || isEmail(email), "email",
		words.Key("field.not_an_email"))
	return email
}

func isEmail(text string) bool {
	// The mapping below would pass look-alikes and invisible characters, which would then be stored.
	if text != typed.Plain(text) || strings.Contains(text, "。") {
		return false
	}
	address, addressErr := mail.ParseAddress(text)
	domain, domainErr := idna.Lookup.ToASCII(text[strings.LastIndex(text, "@")+1:])
	return addressErr == nil && address.Address == text && domainErr == nil && mailDomain.MatchString(domain)
}
