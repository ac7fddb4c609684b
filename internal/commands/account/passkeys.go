package account

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/go-webauthn/webauthn/protocol"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/user"
)

// Passkeys adds and renames a user's passkeys.
type Passkeys struct {
	Owners
	Keys *keyring.Keyring
	// Site is nil while passkeys are off.
	Site *passkey.Site
	Log  *slog.Logger
}

// CreationOptions asks the bearer's device to make a passkey.
func (s Passkeys) CreationOptions(ctx context.Context, bearer token.Bearer) (*protocol.CredentialCreation, error) {
	if s.Site == nil {
		return nil, commands.ErrNoPasskeys
	}
	u, now, err := s.Account(ctx, bearer)
	if err == nil {
		err = u.MayAddPasskey(bearer.Caller(), now)
	}
	if err != nil {
		return nil, err
	}
	return s.Site.CreationOptions(s.Keys.Tickets(), u, now)
}

// Add registers what the device made.
func (s Passkeys) Add(ctx context.Context, bearer token.Bearer, name string, credential []byte) (user.Passkey, error) {
	if s.Site == nil {
		return user.Passkey{}, commands.ErrNoPasskeys
	}
	added, err := s.Site.ReadCreation(s.Keys.Tickets(), bearer.User, name, credential, commands.LogPasskeyRefusal(ctx, s.Log))
	if err != nil {
		return user.Passkey{}, err
	}
	outcome, err := s.update(ctx, bearer, With((*user.User).AddPasskey, added))
	return user.Passkey{ID: added.ID, Credential: added.Credential.Value, AddedAt: outcome.At}, err
}

// Rename gives a passkey another name, and returns the passkey.
func (s Passkeys) Rename(ctx context.Context, bearer token.Bearer, credentialID, name string) (user.Passkey, error) {
	passkeyID := passkey.IDOf(credentialID)
	outcome, err := s.update(ctx, bearer, func(u *user.User, by user.Caller, now time.Time) ([]events.Event, error) {
		return u.RenamePasskey(by, passkeyID, name, now)
	})
	if err != nil {
		return user.Passkey{}, err
	}
	all := outcome.User.Passkeys()
	return all[slices.IndexFunc(all, func(p user.Passkey) bool { return p.ID == passkeyID })], nil
}
