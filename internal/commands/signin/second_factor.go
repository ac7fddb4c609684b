package signin

import (
	"cmp"
	"context"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

const secondFactorPurpose = "second-factor"

// SecondFactorDue is the refusal of a right first factor.
type SecondFactorDue struct {
	Token secret.Text
	// Methods are those with which the account can go on.
	Methods []events.Method
}

func (SecondFactorDue) Error() string { return string(fault.SecondFactorRequired) }

func (SecondFactorDue) Unwrap() error { return fault.SecondFactorRequired }

// pendingSecondFactor is what the token holds, so that the second request need repeat nothing of the first.
type pendingSecondFactor struct {
	User         id.User
	First        user.FirstFactor
	FirstName    string
	ReferrerURL  string
	DeviceTokens []string
	// Key, if the first request proved one, must come with the second too.
	Key events.Thumbprint `json:",omitzero"`
}

func (s Attempts) askForSecondFactor(outcome journal.Outcome, in SignIn) error {
	var passed events.Proof
	for _, event := range outcome.Events {
		if first, ok := event.(*events.FirstFactorPassed); ok {
			passed = first.Proof
		}
	}
	h := pendingSecondFactor{
		User: outcome.User.Profile().ID, First: outcome.User.FirstFactor(passed, id.NewTicket(), outcome.At),
		FirstName: in.Attempt.FirstName, ReferrerURL: in.Attempt.Attribution.ReferrerURL, Key: in.Attempt.Key,
	}
	for _, shown := range in.DeviceTokens[:len(in.Attempt.Shown)] {
		h.DeviceTokens = append(h.DeviceTokens, shown.Reveal())
	}
	sealed, err := seal.WrapText(s.Proofs.Keys.Tickets(), secondFactorPurpose, h)
	return cmp.Or[error](err, SecondFactorDue{secret.Text(sealed), outcome.User.StrongMethods()})
}

// ConfirmSecondFactor finishes a strong sign-in, with an authenticator app's code or a recovery code.
func (s Attempts) ConfirmSecondFactor(ctx context.Context, firstFactor secret.Text, in SignIn) (grant Grant, err error) {
	defer func() { s.reportSignIn(ctx, in, err) }()
	if err := s.Refusals.admit(ctx, in.refusal(id.User{})); err != nil {
		return Grant{}, err
	}
	h, genuine := seal.UnwrapText[pendingSecondFactor](s.Proofs.Keys.Tickets(), secondFactorPurpose, firstFactor.Reveal())
	if !genuine || h.Key != "" && h.Key != in.Attempt.Key {
		return Grant{}, s.Refusals.refuse(ctx, in.refusal(id.User{}), journal.Outcome{}, fault.ConfirmationExpired)
	}
	for _, shown := range h.DeviceTokens {
		in.DeviceTokens = append(in.DeviceTokens, secret.Text(shown))
	}
	in.Attempt.FirstName, in.Attempt.Attribution.ReferrerURL = h.FirstName, h.ReferrerURL
	in.Visitor = in.arrive()
	second, err := s.Proofs.claimOf(ctx, h.User, in.Proof, in.Attempt)
	if err != nil {
		return Grant{}, err
	}
	return s.signIn(ctx, h.User, user.BothFactors{First: h.First, Second: second}, in)
}
