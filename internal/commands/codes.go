package commands

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
)

// Codes makes, sends and compares SMS codes.
type Codes struct {
	Journal *journal.Journal
	Keys    *keyring.Keyring
	Courier sms.Courier
	Policy  user.Policy
}

// Proof is what a caller typed, or their passkey's answer.
type Proof struct {
	Method    events.Method
	Text      secret.Text
	RequestID id.CodeRequest // of an SMS code
}

// Guess makes a typed code ready for a rule.
func (s Codes) Guess(proof Proof) user.Guess {
	return user.Guess{RequestID: proof.RequestID, HashesFor: func(request id.CodeRequest) (hashes []events.CodeHash) {
		for _, keys := range s.Keys.Accepted() {
			hashes = append(hashes, hashCode(keys, request, proof.Text))
		}
		return hashes
	}}
}

// CodeTicket is what a caller needs to confirm an SMS code.
type CodeTicket struct {
	RequestID id.CodeRequest
	ExpiresAt time.Time
	ResendAt  time.Time
	// InDoubt says that no provider has confirmed the SMS.
	InDoubt bool `json:",omitzero"`
	// Bar is why the account's status lets no code go out. Only the pages show it.
	Bar error `json:"-"`
}

// Ticket is the answer to the request that stored a code.
func (s Codes) Ticket(code user.Code, outcome journal.Outcome) CodeTicket {
	u := outcome.User
	return CodeTicket{
		RequestID: code.RequestID, ExpiresAt: outcome.At.Add(s.Policy.CodeTTL), ResendAt: u.ResendAt(code.RequestID, s.Policy, outcome.At),
		InDoubt: u.IsCodeInDoubt(code.RequestID), Bar: u.Bar(),
	}
}

// New returns a code as the stream will hold it, and its digits.
func (s Codes) New(number phone.Number, retry Retry) (user.Code, secret.Text) {
	n, _ := rand.Int(rand.Reader, big.NewInt(1_000_000)) // Go ends the program before it lets rand.Reader fail
	fixed, isTest := s.Courier.TestNumbers.CodeOf(number)
	request, digits := id.CodeRequest(retry.ID("code", number.E164())), cmp.Or(fixed, secret.Text(fmt.Sprintf("%06d", n)))
	hash := hashCode(s.Keys.Current(), request, digits)
	return user.Code{RequestID: request, Hash: hash, Fixed: isTest, MayRepeat: retry != ""}, digits
}

func hashCode(keys *keyring.Generation, request id.CodeRequest, digits secret.Text) events.CodeHash {
	return events.CodeHash(hex.EncodeToString(keys.Codes.Sum(request[:], []byte(digits))))
}

// Send sends a code that a decision has stored. For a retry, it has stored nothing.
func (s Codes) Send(ctx context.Context, stored journal.Outcome, code user.Code, message sms.Message) (CodeTicket, error) {
	if len(stored.Events) == 0 {
		return s.Ticket(code, stored), nil
	}
	userID := stored.User.Profile().ID
	message.RequestID, message.Life, message.Resends = code.RequestID, s.Policy.CodeTTL, stored.User.Resends(code.RequestID)
	switch err := s.Courier.Send(ctx, message, stored.User.AskerOf(code.RequestID)); {
	case errors.Is(err, sms.ErrInDoubt):
		doubted, err := s.Journal.Update(ctx, Anonymously(userID), func(u *user.User, _ time.Time) ([]events.Event, error) {
			return u.DoubtCode(code.RequestID), nil
		})
		if err == nil { // or else the code only counts in full
			stored.User = doubted.User
		}
	case err != nil:
		return CodeTicket{}, errors.Join(err, s.Withdraw(ctx, userID, code))
	}
	return s.Ticket(code, stored), nil
}

// Withdraw takes back a code that was not sent.
func (s Codes) Withdraw(ctx context.Context, userID id.User, code user.Code) error {
	_, err := s.Journal.Update(ctx, Anonymously(userID), func(u *user.User, _ time.Time) ([]events.Event, error) {
		return u.WithdrawCode(code.RequestID), nil
	})
	return err
}

// ErrTakesNoSMS means that a number without an account is not a mobile.
var ErrTakesNoSMS = fmt.Errorf("%w: the line takes no SMS", fault.Validation)
