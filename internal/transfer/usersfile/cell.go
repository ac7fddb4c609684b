package usersfile

import (
	"fmt"
	"net"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/typed"
)

var (
	truncatedID = regexp.MustCompile(`[0-9A-Fa-f]{6}-\w{3,5}-|[0-9A-Fa-f]{20}`)
	// The apostrophe and the equals sign are how spreadsheets are told that a number is text.
	phoneShape  = regexp.MustCompile(`^(?:'|="?)?(\(?\+?[\d\s().\p{Pd}−]+)"?$`)
	phoneDigits = regexp.MustCompile(`^\+?\d{7,17}$`)
	dateOrSum   = regexp.MustCompile(`^(\d{4}[-.]\d\d[-.]\d\d|\d\d[-.]\d\d[-.]\d{4}|[\d ]+\.\d\d?)$`)
	wholeNumber = regexp.MustCompile(`^(\d+)[.,]0+$`)
	// A spreadsheet shows a long number with six digits, and saves what it shows. Formatted again, that ends in zeros.
	scientific = regexp.MustCompile(`^\d([.,]\d+)?[EeЕе]\+\d\d?$`)
	rounded    = regexp.MustCompile(`^\d{6,}0{5}$`)
)

func parseUser(cell string) (Entry, error) {
	if user, valid := parseID(cell); valid {
		return Entry{User: user}, nil
	}
	if number, err := PhoneIn(cell); number != "" || err != nil {
		return Entry{Phone: number}, err
	}
	cause := " or a phone number"
	if at := strings.IndexFunc(cell, func(r rune) bool { return r > unicode.MaxASCII }); at >= 0 && isDamagedID(cell) {
		stray, _ := utf8.DecodeRuneInString(cell[at:])
		cause = fmt.Sprintf(": character %d is %#U, not a Latin letter, digit or hyphen", at+1, stray)
	}
	return Entry{}, fmt.Errorf("%.60q is not a user id%s", shown(cell), cause)
}

// PhoneIn returns the number in a cell as it was typed, or "" if there is none. It refuses one that a spreadsheet has mangled.
func PhoneIn(cell string) (phone.Number, error) {
	const remedy = "format the column as text, and take the numbers from their source again"
	number := parsePhone(cell)
	switch {
	case scientific.MatchString(cell):
		return "", fmt.Errorf("%q is a number that Excel turned into scientific notation, losing its last digits: %s", cell, remedy)
	case rounded.MatchString(wholeNumber.ReplaceAllString(cell, "$1")):
		return "", fmt.Errorf("%s looks rounded by Excel: %s (or write it with a +, if it is right)", number, remedy)
	}
	return number, nil
}

func parseID(cell string) (user id.User, valid bool) {
	valid = len(cell) >= 32 && user.UnmarshalText([]byte(cell)) == nil && !user.IsZero()
	return user, valid
}

// parsePhone judges only the shape, and returns "" for any other.
func parsePhone(cell string) phone.Number {
	const longest = 64
	if len(cell) > longest {
		return ""
	}
	match := phoneShape.FindStringSubmatch(wholeNumber.ReplaceAllString(typed.Plain(cell), "$1"))
	if match == nil || dateOrSum.MatchString(match[1]) || net.ParseIP(cell) != nil {
		return ""
	}
	return phone.Number(phoneDigits.FindString(typed.Digits(match[1])))
}

func isID(cell string) bool {
	_, valid := parseID(cell)
	return valid
}

func isNumber(cell string) bool { return parsePhone(cell) != "" || scientific.MatchString(cell) }

// isDamagedID tells a mistyped first row from a header.
func isDamagedID(cell string) bool {
	const mostOfAnID = 24
	word, _, _ := strings.Cut(cell, " ")
	hexDigits := 0
	for _, r := range word {
		if unicode.Is(unicode.ASCII_Hex_Digit, r) {
			hexDigits++
		}
	}
	return hexDigits >= mostOfAnID || truncatedID.MatchString(word)
}

func isGarbled(text string) bool { return strings.ContainsRune(text, utf8.RuneError) }

// shown puts a question mark for each letter of an unknown encoding.
func shown(text string) string { return strings.ReplaceAll(text, string(utf8.RuneError), "?") }
