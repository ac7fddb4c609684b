package signin

import (
	"context"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

func resultOf(err error) string {
	if err == nil {
		return "success"
	}
	return string(commands.CodeOf(err))
}

// StepUp returns a token of the bearer's session that tells of a fresh proof. It keeps the reach and the key of the bearer's own token.
func (s Attempts) StepUp(
	ctx context.Context, bearer token.Bearer, by clients.Holder, proof commands.Proof, from events.Device,
) (Grant, error) {
	outcome, err := s.stepUp(ctx, bearer, proof, user.Attempt{Device: from},
		func(u *user.User, claim user.Claim, attempt user.Attempt, now time.Time) ([]events.Event, error) {
			return u.StepUp(bearer.Session, claim, attempt, s.Sessions.policyFor(by.App), now)
		})
	if err != nil {
		return Grant{}, err
	}
	session, _ := outcome.User.ActiveSession(bearer.Session, outcome.At)
	return s.Sessions.grant(outcome, session.HeldWith(bearer.Key), s.Sessions.shortcutOf(bearer), by.Reach)
}

// proofRule judges a claim by a device that is signed in.
type proofRule func(*user.User, user.Claim, user.Attempt, time.Time) ([]events.Event, error)

func (s Attempts) stepUp(
	ctx context.Context, bearer token.Bearer, proof commands.Proof, attempt user.Attempt, rule proofRule,
) (journal.Outcome, error) {
	outcome, err := s.prove(ctx, bearer, proof, attempt, rule)
	s.Metrics.StepUps.WithLabelValues(string(proof.Method), resultOf(err)).Inc()
	return outcome, err
}

func (s Attempts) prove(
	ctx context.Context, bearer token.Bearer, proof commands.Proof, attempt user.Attempt, rule proofRule,
) (outcome journal.Outcome, _ error) {
	u, now, err := commands.ReadAs(ctx, s.Journal, bearer, commands.ByOwner)
	if err != nil {
		return outcome, err
	}
	session, _ := u.ActiveSession(bearer.Session, now)
	attempt = attempt.On(session)
	attempt.ShortcutKeys = map[id.KnownDevice]secret.ShortcutKey{session.KnownDevice: s.Sessions.shortcutOf(bearer)}
	var claim user.Claim
	if err = s.Sessions.Denied.CheckSession(attempt.Device, session.Device, now); err == nil {
		claim, err = s.Proofs.claimOf(ctx, bearer.User, proof, attempt)
	}
	if err == nil {
		outcome, err = s.Journal.Update(ctx, commands.ByOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
			return rule(u, claim, attempt, now)
		})
	}
	if err != nil {
		return outcome, s.Refusals.refuse(ctx, SignIn{Visitor{Attempt: attempt}, proof}.refusal(bearer.User), outcome, err)
	}
	s.Proofs.spareNextHash(ctx, outcome.User, claim, proof.Text)
	return outcome, nil
}
