package portable

import (
	"fmt"
	"net/mail"
	"strings"
	"unicode"
	"unicode/utf8"

	"pin.internal/identity/internal/user"
)

// mendTexts refuses nothing, since no sign-in depends on these fields.
func (u *User) mendTexts() (notes []string) {
	mend := func(field string, text *string, limit int) {
		if *text = oneLine(*text); strings.ContainsRune(*text, utf8.RuneError) {
			*text, notes = "", append(notes, field+": dropped, since it is not UTF-8")
		} else if letters := []rune(*text); len(letters) > limit {
			*text, notes = oneLine(string(letters[:limit])), append(notes, fmt.Sprintf("%s: cut to %d characters", field, limit))
		}
	}
	mend("firstName", &u.FirstName, user.MaxName)
	if u.LastName != "" {
		u.LastName, notes = "", append(notes, "lastName: dropped, since only a first name is kept")
	}
	mend("referrerUrl", &u.ReferrerURL, user.MaxReferrer)
	for i := range u.Passkeys {
		mend("a passkey's name", &u.Passkeys[i].Name, user.MaxName)
	}
	if u.Email = oneLine(u.Email); u.Email != "" && !isEmail(u.Email) {
		u.Email, notes = "", append(notes, "email: dropped, since it is not an address")
	}
	return notes
}

func oneLine(text string) string {
	spaced := strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
	return strings.TrimFunc(spaced, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

// isEmail is laxer than the rule for a typed address, since this one was good enough where it came from.
func isEmail(text string) bool {
	address, err := mail.ParseAddress(text)
	return err == nil && address.Address == text && utf8.RuneCountInString(text) <= user.MaxEmail &&
		!strings.ContainsRune(text, utf8.RuneError)
}
