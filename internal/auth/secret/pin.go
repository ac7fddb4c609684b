package secret

import (
	"regexp"
	"slices"
	"strings"

	"pin.internal/identity/internal/platform/phone"
)

var (
	// A year, a round number or 007.
	memorable = regexp.MustCompile(`^(19\d\d|20[0-3]\d|\d0{3,}|0{3,}\d)$`)
	// Any stretch of a run counts, and a whole line or figure on a keypad. Both count backwards too.
	runs    = strings.Repeat("0123456789", 3) + " 13579 024680"
	figures = strings.Fields("2580 1470 3690 1379 1397 147258 258369 147258369 159357 159753 789456 456123 " +
		"7410 8520 9630 123654 789456123")
)

// IsGuessablePin reports whether a PIN is among the first that a thief tries, knowing the owner's number.
func IsGuessablePin(pin Text, owner phone.Number) bool {
	digits, backwards := pin.Reveal(), []byte(pin)
	if digits == "" {
		return false
	}
	slices.Reverse(backwards)
	isRepeat := strings.Contains((digits + digits)[1:2*len(digits)-1], digits)
	isPath := func(digits string) bool { return strings.Contains(runs, digits) || slices.Contains(figures, digits) }
	isMirrored := len(digits)%2 == 0 && digits == string(backwards)
	isOwnNumber := strings.HasSuffix(owner.E164(), digits) || owner != "" && strings.Contains(digits, owner.National())
	return isRepeat || isPath(digits) || isPath(string(backwards)) || isMirrored || isDoubled(digits) || memorable.MatchString(digits) ||
		isOwnNumber
}

// isDoubled is true of 1122 and 007799.
func isDoubled(digits string) bool {
	return digits == "" || len(digits) >= 2 && digits[0] == digits[1] && isDoubled(digits[2:])
}
