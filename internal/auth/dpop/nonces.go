package dpop

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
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

// timeOf is zero for a nonce that was not made under this secret.
func (n nonces) timeOf(nonce string) time.Time {
	digits, _, _ := strings.Cut(nonce, ".")
	seconds, _ := strconv.ParseInt(digits, 10, 64) // then it does not match
	if at := time.Unix(seconds, 0); hmac.Equal([]byte(nonce), []byte(n.at(at))) {
		return at
	}
	return time.Time{}
}
