package secret

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
)

// Hash is our own Argon2id as a PHC string, or what an import brought. The empty one matches nothing.
// It prints and logs as [redacted], but marshals as it is.
type Hash string

const maxHashLength = 512

var (
	errUnknownScheme = errors.New("not a PHC string of Argon2 or PBKDF2, nor a bcrypt string, nor one of Django, Spring or ASP.NET")
	errLongHash      = fmt.Errorf("longer than %d characters", maxHashLength)
)

// verifier is a hash that has been read, and is within the limits.
type verifier struct {
	memoryKiB uint32
	matches   func(guess Text) bool
}

// Check says why a hash cannot be verified here. The error holds neither its salt nor its digest.
func (h Hash) Check() error {
	_, err := h.verifier()
	return err
}

func (h Hash) verifier() (verifier, error) {
	switch text := h.standard(); {
	case len(h) > maxHashLength:
		return verifier{}, errLongHash
	case strings.HasPrefix(text, "$argon2"):
		return parseArgon2(text)
	case strings.HasPrefix(text, "$pbkdf2"):
		return parsePBKDF2(text)
	case h.isBcrypt():
		return parseBcrypt(text)
	}
	return verifier{}, errUnknownScheme
}

// IsCurrent reports whether Hasher.Hash could have made h today.
func (h Hash) IsCurrent() bool { return currentShape.MatchString(string(h)) }

// NeedsReplacing reports whether a guess that has matched h should be hashed afresh.
// It should not if bcrypt read only its start, since a slip in the rest would become the password.
func (h Hash) NeedsReplacing(matched Text) bool {
	return !h.IsCurrent() && (!h.isBcrypt() || len(matched) < bcryptReads)
}

func (Hash) String() string { return redacted }

// GoString covers %#v.
func (Hash) GoString() string { return redacted }

// LogValue covers slog.
func (Hash) LogValue() slog.Value { return slog.StringValue(redacted) }
