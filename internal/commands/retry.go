package commands

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"

	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/id"
)

// Retry is a random secret that is the same only when one form is sent again. It is empty for a request that has none.
//
// A command derives from it what it would otherwise draw at random. It then finds that in the account, and does nothing twice.
type Retry secret.Text

// Seed is random for the empty Retry.
func (r Retry) Seed() secret.Text { return secret.Text(cmp.Or(string(r), rand.Text())) }

// ID derives one for a purpose, and for the value that it is about.
func (r Retry) ID(purpose, about string) uuid.UUID {
	digest := id.Digest(fmt.Appendf(nil, "%q %q %q", purpose, r.Seed().Reveal(), about))
	return uuid.Must(uuid.NewRandomFromReader(bytes.NewReader(digest[:])))
}
