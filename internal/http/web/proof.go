package web

import (
	"encoding/json"
	"strings"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

const (
	maxDigits       = 16
	maxRecoveryCode = 64
	// maxGuess is above maxPassword, since an imported password was set under other rules.
	maxGuess = 1024
)

// ProofForm holds every kind of proof. A route takes one, of the kinds that it names.
type ProofForm struct {
	PinCode          secret.Text
	Password         secret.Text
	RequestID        string
	ConfirmationCode secret.Text
	TOTPCode         secret.Text
	RecoveryCode     secret.Text
	Credential       json.RawMessage
}

var notOneProof = words.Key("field.not_one_proof")

// Proof returns the one that was given.
func (form ProofForm) Proof(f FieldErrors, taken ...events.Method) (proof commands.Proof) {
	var fields []string
	offered := 0
	for _, method := range taken {
		field, text, given, limit := form.read(method)
		if fields = append(fields, field); !given && len(taken) > 1 {
			continue
		}
		offered, proof = offered+1, commands.Proof{Method: method, Text: text}
		f.Check(text != "", field, Required)
		f.MaxLength(field, text.Reveal(), limit)
		if method == events.SMS {
			f.Check(form.RequestID != "", "signInConfirmationRequestId", Required)
			f.GUID("signInConfirmationRequestId", form.RequestID, &proof.RequestID)
		}
	}
	f.Check(offered == 1, BodyField, notOneProof.With("fields", strings.Join(fields, ", ")))
	return proof
}

func (form ProofForm) read(method events.Method) (field string, _ secret.Text, given bool, limit int) {
	switch method {
	case events.PinCode:
		return "pinCode", NormaliseDigits(form.PinCode), form.PinCode != "", maxDigits
	case events.Password:
		return "password", form.Password, form.Password != "", maxGuess
	case events.SMS:
		return "confirmationCode", NormaliseDigits(form.ConfirmationCode), form.ConfirmationCode != "" || form.RequestID != "", maxDigits
	case events.TOTP:
		return "totpCode", NormaliseDigits(form.TOTPCode), form.TOTPCode != "", maxDigits
	case events.RecoveryCode:
		return "recoveryCode", form.RecoveryCode, form.RecoveryCode != "", maxRecoveryCode
	case events.Passkey:
	}
	return "credential", secret.Text(form.Credential), len(form.Credential) > len("null"), maxBodySize
}

// TicketOf leaves out what only the pages show.
func TicketOf(t commands.CodeTicket) wire.Ticket {
	return wire.Ticket{SignInConfirmationRequestID: t.RequestID, ExpiresAt: t.ExpiresAt, ResendAt: t.ResendAt}
}
