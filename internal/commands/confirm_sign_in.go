package commands

import (
	"context"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/phone"
	"pin.internal/identity/internal/user"
)

// SignIn is a claim to a number, with one proof.
type SignIn struct {
	Phone     phone.Number
	Method    events.Method
	Proof     secret.Text    // the code, PIN or password
	RequestID id.CodeRequest // of a code
	Attempt   user.Attempt
}

// ConfirmSignIn starts a session if the proof holds.
func (s *Service) ConfirmSignIn(ctx context.Context, in SignIn) (grant Grant, err error) {
	defer func() { s.reportSignIn(ctx, in, err) }()
	in.Attempt.Family = id.NewFamily()
	prepare := s.prepareSecret
	if in.Method == events.SMS {
		prepare = s.prepareCode
	}
	var outcome journal.Outcome
	userID, decide, err := prepare(ctx, in)
	if err == nil {
		outcome, err = s.Journal.Update(ctx, anonymously(userID), decide)
	}
	if err != nil {
		return Grant{}, s.refuse(ctx, in.refusal(userID), outcome, err)
	}
	return s.grant(outcome, id.SessionOf(in.Attempt.Family, 0))
}

func (s *Service) prepareCode(ctx context.Context, in SignIn) (id.User, journal.Decision, error) {
	userID, err := s.Vault.Find(ctx, in.Phone)
	if err != nil {
		return userID, nil, err
	}
	if userID.IsZero() {
		return userID, nil, fault.SignInFailed
	}
	guess := user.Guess{RequestID: in.RequestID, HashFor: func(request id.CodeRequest) events.CodeHash {
		return s.hashCode(request, in.Proof)
	}}
	return userID, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.SignInByCode(guess, in.Attempt, s.Policy, now)
	}, nil
}

func (s *Service) prepareSecret(ctx context.Context, in SignIn) (id.User, journal.Decision, error) {
	userID, comparison, err := s.compare(ctx, in, (*user.User).Challenge)
	return userID, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.SignInBySecret(comparison, in.Attempt, s.Policy, now)
	}, err
}

type challenge func(*user.User, events.Method, time.Time) (secret.Hash, error)

// compare hashes the guess outside the user's lock. It does so for an unknown
// number and an unset secret too, so that timing does not tell them from a wrong guess.
func (s *Service) compare(ctx context.Context, in SignIn, challenge challenge) (userID id.User, c user.Comparison, err error) {
	c.Method = in.Method
	if userID, err = s.Vault.Find(ctx, in.Phone); err != nil {
		return userID, c, err
	}
	if !userID.IsZero() {
		u, now, err := s.Journal.Read(ctx, anonymously(userID))
		if err != nil {
			return userID, c, err
		}
		if c.Against, err = challenge(u, in.Method, now); err != nil {
			return userID, c, err
		}
	}
	c.Matched, err = s.Hasher.Matches(ctx, c.Against, in.Proof)
	if err == nil && userID.IsZero() {
		err = fault.SignInFailed
	}
	return userID, c, err
}

func (s *Service) reportSignIn(ctx context.Context, in SignIn, err error) {
	result := "success"
	if err != nil {
		result = string(CodeOf(err))
	}
	s.Metrics.SignIns.WithLabelValues(string(in.Method), result).Inc()
	s.Log.InfoContext(ctx, "sign-in", "method", in.Method, "phoneNumber", in.Phone, "result", result)
}
