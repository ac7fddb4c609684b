package commands

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/go-webauthn/webauthn/protocol"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/user"
)

// ErrNoPasskeys means that passkeys are off.
var ErrNoPasskeys = fmt.Errorf("%w: passkeys are off", fault.NotFound)

// PasskeyRequestOptions asks any passkey to sign a challenge.
func (s Proofs) PasskeyRequestOptions() (*protocol.CredentialAssertion, error) {
	if s.Site == nil {
		return nil, ErrNoPasskeys
	}
	return s.Site.RequestOptions(s.Keys.Tickets(), s.Now())
}

// PasskeyCreationOptions asks the bearer's device to make a passkey.
func (s Passkeys) PasskeyCreationOptions(ctx context.Context, bearer token.Bearer) (*protocol.CredentialCreation, error) {
	if s.Site == nil {
		return nil, ErrNoPasskeys
	}
	u, now, err := readAs(ctx, s.Journal, bearer, byOwner)
	if err == nil {
		err = u.MayAddPasskey(bearer.Caller(), now)
	}
	if err != nil {
		return nil, err
	}
	return s.Site.CreationOptions(s.Keys.Tickets(), u, now)
}

// AddPasskey registers what the device made.
func (s Passkeys) AddPasskey(ctx context.Context, bearer token.Bearer, name string, credential []byte) (user.Passkey, error) {
	if s.Site == nil {
		return user.Passkey{}, ErrNoPasskeys
	}
	added, err := s.Site.ReadCreation(s.Keys.Tickets(), bearer.User, name, credential, logPasskeyRefusal(ctx, s.Log))
	if err != nil {
		return user.Passkey{}, err
	}
	outcome, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.AddPasskey(bearer.Caller(), added, now)
	})
	return user.Passkey{ID: added.ID, Credential: added.Credential.Value, AddedAt: outcome.At}, err
}

// ListPasskeys works while passkeys are off too, and so does RemovePasskey.
func (s Passkeys) ListPasskeys(ctx context.Context, bearer token.Bearer) ([]user.Passkey, error) {
	u, _, err := readAs(ctx, s.Journal, bearer, byOwner)
	if err != nil {
		return nil, err
	}
	return u.Passkeys(), nil
}

// RenamePasskey takes its credential id.
func (s Passkeys) RenamePasskey(ctx context.Context, bearer token.Bearer, credentialID, name string) (user.Passkey, error) {
	passkeyID := passkey.IDOf(credentialID)
	outcome, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.RenamePasskey(bearer.Caller(), passkeyID, name, now)
	})
	if err != nil {
		return user.Passkey{}, err
	}
	all := outcome.User.Passkeys()
	return all[slices.IndexFunc(all, func(p user.Passkey) bool { return p.ID == passkeyID })], nil
}

// logPasskeyRefusal returns where the cause goes, which the caller is not told.
func logPasskeyRefusal(ctx context.Context, log *slog.Logger) func(cause string) {
	return func(cause string) { log.WarnContext(ctx, "passkey-refused", "cause", cause) }
}

// RemovePasskey takes its credential id.
func (s Passkeys) RemovePasskey(ctx context.Context, bearer token.Bearer, credentialID string) error {
	_, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.RemovePasskey(bearer.Caller(), passkey.IDOf(credentialID), now)
	})
	return err
}
