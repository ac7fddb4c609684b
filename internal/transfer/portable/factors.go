package portable

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	"github.com/go-webauthn/webauthn/protocol/webauthncose"

	"pin.internal/identity/internal/auth/onetime"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// maxPasskeyPart holds WebAuthn's longest credential id, or an RSA key of 8192 bits.
const maxPasskeyPart = 1100

func checkHash(hash secret.Hash) error {
	if hash == "" {
		return nil
	}
	return hash.Check()
}

func (u *User) hasTOTP() bool { return u.TOTP != events.Authenticator{} }

func (u *User) checkTOTP() (err error) {
	if u.hasTOTP() {
		u.TOTP, err = onetime.Adopt(u.TOTP)
	}
	return err
}

// checkStrong turns it on for an app, which would otherwise never be asked for.
func (u *User) checkStrong() error {
	if u.Strong = u.Strong || u.hasTOTP(); u.Strong && !u.hasTOTP() && len(u.Passkeys) == 0 {
		return errors.New("needs totp or passkeys, which an export holds only if it was made with secrets")
	}
	return nil
}

func (u *User) checkRecoveryCodes() error {
	u.RecoveryCodes = slices.DeleteFunc(u.RecoveryCodes, id.RecoveryCode.IsZero)
	switch most := len(events.RecoveryCodes{}); {
	case len(u.RecoveryCodes) > most:
		return fmt.Errorf("more than %d", most)
	case len(u.RecoveryCodes) > 0 && !u.Strong:
		return errors.New("need strongSignIn")
	}
	for i, code := range u.RecoveryCodes {
		if slices.Contains(u.RecoveryCodes[:i], code) {
			return errors.New("one is listed twice, and would work twice")
		}
	}
	return nil
}

func (u *User) checkPasskeys() error {
	if len(u.Passkeys) > user.MaxPasskeys {
		return fmt.Errorf("more than %d", user.MaxPasskeys)
	}
	for i := range u.Passkeys {
		passkey := &u.Passkeys[i]
		if slices.ContainsFunc(u.Passkeys[:i], func(earlier Passkey) bool { return earlier.ID == passkey.ID }) {
			return errors.New("one is listed twice")
		}
		if err := passkey.check(); err != nil {
			return fmt.Errorf("number %d: %w", i+1, err)
		}
	}
	return nil
}

func (p *Passkey) check() error {
	if decodePart(p.ID) == nil {
		return fmt.Errorf("id: not 1 to %d bytes in base64url without padding", maxPasskeyPart)
	}
	if _, err := webauthncose.ParsePublicKey(decodePart(p.PublicKey)); err != nil {
		return errors.New("publicKey: not a COSE key in base64url without padding")
	}
	return inField("addedAt", checkTime(&p.AddedAt))
}

// decodePart returns nil for any spelling but the service's own, since a passkey is found by the text of its id.
func decodePart(text string) []byte {
	part, _ := base64.RawURLEncoding.DecodeString(text)
	if len(part) == 0 || len(part) > maxPasskeyPart || base64.RawURLEncoding.EncodeToString(part) != text {
		return nil
	}
	return part
}
