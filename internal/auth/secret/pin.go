package secret

import "strings"

// IsCommonPin reports whether a PIN is among the first that a thief tries:
// a repeat such as 1111 or 1212, or a run such as 1234 or 0987.
func IsCommonPin(pin Text) bool {
	digits := pin.Reveal()
	if digits == "" {
		return false
	}
	isRepeat := strings.Contains((digits + digits)[1:2*len(digits)-1], digits)
	runs := func(order string) bool { return strings.Contains(strings.Repeat(order, 3), digits) }
	return isRepeat || runs("0123456789") || runs("9876543210")
}
