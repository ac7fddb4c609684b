package commands

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"math/big"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/phone"
	"pin.internal/identity/internal/secret"
	"pin.internal/identity/internal/sms"
	"pin.internal/identity/internal/user"
)

// CodeTicket is what a caller needs to confirm an SMS code.
type CodeTicket struct {
	RequestID id.CodeRequest
	ExpiresAt time.Time
	ResendAt  time.Time
}

// RequestSignIn sends a code to a number, and registers the number if it is new.
func (s *Service) RequestSignIn(ctx context.Context, number phone.Number, from events.Device) (CodeTicket, error) {
	userID, err := s.Vault.Enrol(ctx, number)
	if err != nil {
		return CodeTicket{}, err
	}
	digits, err := newCode()
	if err != nil {
		return CodeTicket{}, err
	}
	code := s.hashCode(id.NewCodeRequest(), digits)
	outcome, err := s.Journal.Update(ctx, userID, anonymous, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.RequestCode(number, code, from, s.Policy, now)
	})
	if err != nil {
		return CodeTicket{}, err
	}
	if !outcome.User.IsBarred() {
		message := sms.Message{RequestID: code.RequestID, To: number, Code: digits, Text: s.SMSTemplate.Render(digits)}
		if err := s.SMS.Send(ctx, message); err != nil {
			return CodeTicket{}, fmt.Errorf("%w: send an SMS: %w", fault.Unavailable, err)
		}
	}
	return CodeTicket{code.RequestID, outcome.At.Add(s.Policy.CodeTTL), outcome.User.ResendAt(s.Policy, outcome.At)}, nil
}

func newCode() (secret.Text, error) {
	n, err := rand.Int(rand.Reader, big.NewInt(1_000_000))
	return secret.Text(fmt.Sprintf("%06d", n)), err
}

func (s *Service) hashCode(request id.CodeRequest, digits secret.Text) user.Code {
	return user.Code{RequestID: request, Hash: events.CodeHash(hex.EncodeToString(s.Keys.Codes.Sum(request[:], []byte(digits))))}
}
