package dpop

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// nonces is the secret under which a checker tells its time to a caller whose own clock is wrong. So it stores no nonce.
type nonces []byte

func (n nonces) at(now time.Time) string {
	mac := hmac.New(sha256.New, n)
	fmt.Fprint(mac, "dpop-nonce ", now.Unix())
	return fmt.Sprintf("%d.%.16x", now.Unix(), mac.Sum(nil))
}

// A request may pass several checkers, such as a proxy's and then a service's. So a nonce has a part from each of the last few.
const mostParts = 3

var partShape = regexp.MustCompile(`\d{1,12}\.[0-9a-f]{32}`)

// read returns the time of this checker's part, which is zero if there is none, and the others' parts.
func (n nonces) read(nonce string) (given time.Time, others []string) {
	for _, part := range partShape.FindAllString(nonce, mostParts) {
		digits, _, _ := strings.Cut(part, ".")
		seconds, _ := strconv.ParseInt(digits, 10, 64) // it has that shape
		if at := time.Unix(seconds, 0); hmac.Equal([]byte(part), []byte(n.at(at))) {
			given = at
		} else if len(others) < mostParts-1 {
			others = append(others, part)
		}
	}
	return given, others
}
