package signin

import (
	"context"
	"log/slog"
	"time"

	"github.com/go-webauthn/webauthn/protocol"

	"pin.internal/identity/internal/auth/onetime"
	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/user"
)

// Proofs turns what a caller has shown into claims that a rule can judge.
type Proofs struct {
	Journal *journal.Journal
	Codes   commands.Codes
	Hasher  *secret.Hasher
	Guesses defence.Guesses
	// Site is nil while passkeys are off.
	Site    *passkey.Site
	Keys    *keyring.Keyring
	Policy  user.Policy
	Metrics *telemetry.Metrics
	Log     *slog.Logger
	Now     func() time.Time
}

// claimOf makes a proof ready for a rule. userID may be zero, for a number that has no account.
func (s Proofs) claimOf(ctx context.Context, userID id.User, proof commands.Proof, attempt user.Attempt) (user.Claim, error) {
	switch proof.Method {
	case events.SMS:
		return s.Codes.Guess(proof), nil
	case events.TOTP:
		return onetime.Guess(proof.Text), nil
	case events.RecoveryCode:
		return onetime.RecoveryGuess(proof.Text), nil
	case events.Passkey:
		_, claim, err := s.assertion(ctx, proof)
		return claim, err
	case events.PinCode, events.Password:
	}
	return s.compare(ctx, userID, user.Comparison{Method: proof.Method}, proof.Text, attempt)
}

func (s Proofs) assertion(ctx context.Context, proof commands.Proof) (id.User, user.Assertion, error) {
	if s.Site == nil {
		return id.User{}, user.Assertion{}, commands.ErrNoPasskeys
	}
	return s.Site.ReadAssertion(s.Keys.Tickets(), []byte(proof.Text), commands.LogPasskeyRefusal(ctx, s.Log))
}

// compare hashes the guess outside the user's lock. It does so for an unknown
// number and an unset secret too, so that timing does not tell them from a wrong guess.
func (s Proofs) compare(
	ctx context.Context, userID id.User, c user.Comparison, guess secret.Text, attempt user.Attempt,
) (_ user.Comparison, err error) {
	stranger, refund := true, func() {}
	if !userID.IsZero() {
		u, now, err := s.Journal.Read(ctx, commands.Anonymously(userID))
		if err != nil {
			return c, err
		}
		if c.Against, err = u.Challenge(c, attempt, s.Policy, now); err != nil {
			return c, err
		}
		var judged bool
		if c, judged = u.CompareByShortcut(c, guess, attempt, now); judged {
			s.Metrics.SecretChecks.WithLabelValues("shortcut").Inc()
			return c, nil
		}
		stranger = !u.Knows(attempt, now)
	}
	if stranger {
		if refund, err = s.Guesses.Take(ctx, attempt.Device); err != nil {
			return c, err
		}
	}
	if c.Matched, err = s.Hasher.Matches(ctx, c.Against, guess); c.Matched || err != nil {
		refund()
	}
	if err == nil {
		s.Metrics.SecretChecks.WithLabelValues("hash").Inc()
	}
	return c, err
}

// spareNextHash keeps a device's shortcut, or replaces an imported hash. If that fails, the next proof tries again.
// Call it only after success, or the delay would reveal a right guess.
func (s Proofs) spareNextHash(ctx context.Context, u *user.User, claim user.Claim, guess secret.Text) {
	update := func(rule func(*user.User) []events.Event) {
		_, _ = s.Journal.Update(ctx, commands.Anonymously(u.Profile().ID), func(u *user.User, _ time.Time) ([]events.Event, error) {
			return rule(u), nil
		})
	}
	switch c, _ := claim.(user.Comparison); {
	case c.BringsShortcut():
		update(func(u *user.User) []events.Event { return u.KeepShortcut(c) })
	case c.Matched && c.Against.NeedsReplacing(guess):
		if own, err := s.Hasher.Hash(ctx, guess, secret.NewSalt()); err == nil {
			update(func(u *user.User) []events.Event { return u.Rehash(c.Method, c.Against, own) })
		}
	}
}

// PasskeyRequestOptions asks any passkey to sign a challenge.
func (s Proofs) PasskeyRequestOptions() (*protocol.CredentialAssertion, error) {
	if s.Site == nil {
		return nil, commands.ErrNoPasskeys
	}
	return s.Site.RequestOptions(s.Keys.Tickets(), s.Now())
}
