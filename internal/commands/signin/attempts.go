// Package signin holds the use cases that give and end tokens: signing in, refreshing, stepping up and signing out.
package signin

import (
	"context"
	"crypto/rand"
	"encoding/base32"
	"errors"
	"log/slog"
	"slices"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/user"
)

// Attempts judges those who sign in or step up.
type Attempts struct {
	Journal  *journal.Journal
	Vault    *vault.Vault
	Proofs   Proofs
	Codes    commands.Codes
	Sessions Sessions
	Refusals *Refusals
	Policy   user.Policy
	Metrics  *telemetry.Metrics
	Log      *slog.Logger
}

// SignIn is a claim to an account, with one proof.
type SignIn struct {
	Visitor
	commands.Proof
}

// ConfirmSignIn starts a session if the proof holds for the attempt's number.
func (s Attempts) ConfirmSignIn(ctx context.Context, in SignIn) (grant Grant, err error) {
	defer func() { s.reportSignIn(ctx, in, err) }()
	if err := s.Refusals.admit(ctx, in.refusal(id.User{})); err != nil {
		return Grant{}, err
	}
	in.Visitor = in.arrive()
	userID, err := s.Vault.Find(ctx, in.Attempt.Phone)
	if err != nil {
		return Grant{}, err
	}
	claim, err := s.Proofs.claimOf(ctx, userID, in.Proof, in.Attempt)
	if err != nil {
		return Grant{}, s.Refusals.refuse(ctx, in.refusal(userID), journal.Outcome{}, err)
	}
	return s.signIn(ctx, userID, claim, in)
}

// SignInByPasskey needs no number, as the passkey names its user.
func (s Attempts) SignInByPasskey(ctx context.Context, in SignIn) (grant Grant, err error) {
	defer func() { s.reportSignIn(ctx, in, err) }()
	if err := s.Refusals.admit(ctx, in.refusal(id.User{})); err != nil {
		return Grant{}, err
	}
	userID, claim, err := s.Proofs.assertion(ctx, in.Proof)
	if err != nil {
		return Grant{}, err
	}
	in.Visitor = in.arrive()
	return s.signIn(ctx, userID, claim, in)
}

func (s Attempts) signIn(ctx context.Context, userID id.User, claim user.Claim, in SignIn) (Grant, error) {
	outcome, err := s.attempt(ctx, userID, claim, in, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.SignIn(claim, in.Attempt, s.Policy, now)
	})
	if err != nil {
		return Grant{}, err
	}
	return s.welcome(outcome, in.Visitor)
}

// attempt runs a rule that may sign in. It puts a refusal on record, and gives a first factor its token.
func (s Attempts) attempt(
	ctx context.Context, userID id.User, claim user.Claim, in SignIn, decide journal.Decision,
) (outcome journal.Outcome, err error) {
	if err = fault.SignInFailed; !userID.IsZero() {
		outcome, err = s.Journal.Update(ctx, commands.Anonymously(userID), decide)
	}
	s.Sessions.Copies.NoteDevice(ctx, outcome, in.Attempt)
	if err == nil || errors.Is(err, fault.SecondFactorRequired) && len(outcome.Events) > 0 {
		s.Proofs.spareNextHash(ctx, outcome.User, claim, in.Text)
	}
	switch {
	case errors.Is(err, fault.SecondFactorRequired):
		return outcome, s.askForSecondFactor(outcome, in)
	case err != nil:
		return outcome, s.Refusals.refuse(ctx, in.refusal(userID), outcome, err)
	}
	return outcome, nil
}

func (s Attempts) welcome(outcome journal.Outcome, v Visitor) (Grant, error) {
	session, _ := outcome.User.SessionOf(v.Attempt, outcome.At)
	grant, err := s.Sessions.grant(outcome, session.AsRefreshed(v.Attempt.Device.Network()),
		v.Attempt.ShortcutKeys[session.KnownDevice], clients.Reach{})
	grant.DeviceToken = v.tokenOf(session.KnownDevice)
	return grant, err
}

func (s Attempts) reportSignIn(ctx context.Context, in SignIn, err error) {
	s.Metrics.SignIns.WithLabelValues(string(in.Method), resultOf(err)).Inc()
	s.Log.InfoContext(ctx, "sign-in", "method", in.Method, "phoneNumber", in.Attempt.Phone, "result", resultOf(err))
}

// Visitor is whoever tries to sign in.
type Visitor struct {
	Attempt user.Attempt
	// DeviceTokens are all that they hold. A browser may hold those of several accounts.
	DeviceTokens []secret.Text
	// Retry, if set, is a secret that is the same only when one browser sends one proof again.
	Retry secret.Text
	// Form knows a request for a code that is sent again.
	Form commands.Retry
	// AppName is the display name of the app that they are signing in to, if it has one.
	AppName string
}

// A device token is random, and the account keeps only its digest. So not even the service's keys can forge one.
func deviceOf(token secret.Text) id.KnownDevice { return id.Digest([]byte(token)) }

// arrive completes the attempt, with a token for the case that the device is new.
func (v Visitor) arrive() Visitor {
	for _, token := range v.DeviceTokens {
		v.Attempt.Shown = append(v.Attempt.Shown, deviceOf(token))
	}
	fresh := secret.Text(rand.Text())
	if v.Retry != "" {
		fresh, v.Attempt.RetryKey = secret.Text(v.derive("device")), events.RetryKey(v.derive("retry"))
	}
	v.Attempt.Family, v.Attempt.NewDevice, v.DeviceTokens = id.NewFamily(), deviceOf(fresh), append(slices.Clip(v.DeviceTokens), fresh)
	v.Attempt.ShortcutKeys = map[id.KnownDevice]secret.ShortcutKey{}
	for _, token := range v.DeviceTokens {
		v.Attempt.ShortcutKeys[deviceOf(token)] = secret.ShortcutKeyOf(token)
	}
	return v
}

func (v Visitor) derive(purpose string) string {
	digest := id.Digest([]byte(purpose + v.Retry.Reveal()))
	return base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(digest[:])
}

// tokenOf is empty only if a retry no longer shows the token that its first try did.
func (v Visitor) tokenOf(device id.KnownDevice) secret.Text {
	for _, token := range v.DeviceTokens {
		if deviceOf(token) == device {
			return token
		}
	}
	return ""
}

func (in SignIn) refusal(userID id.User) refusal {
	return refusal{user: userID, method: in.Method, platform: in.Attempt.Platform, device: in.Attempt.Device, number: in.Attempt.Phone}
}
