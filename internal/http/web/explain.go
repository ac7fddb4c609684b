package web

import (
	"errors"
	"fmt"

	"pin.internal/identity/internal/archive/files"
	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

// explanations says more of the errors that several routes share than their codes do.
var explanations = map[error]error{
	sms.ErrCountry:               FieldErrors{"phoneNumber": words.Key("field.country")},
	commands.ErrTakesNoSMS:       FieldErrors{"phoneNumber": words.Key("field.takes_no_sms")},
	account.ErrGuessablePin:      FieldErrors{"pinCode": words.Key("field.guessable_pin")},
	account.ErrGuessablePassword: FieldErrors{"password": words.Key("field.guessable_password")},
	account.ErrExposedPin:        FieldErrors{"pinCode": words.Key("field.exposed_pin")},
	account.ErrExposedPassword:   FieldErrors{"password": words.Key("field.exposed_password")},
	account.ErrNoMail:            Explained{fault.NotFound, words.Key("error.mail_off")},
	user.ErrPlantedEmail:         FieldErrors{"email": words.Key("field.planted_email")},

	user.ErrUsedCode:                          Explained{fault.ConfirmationInvalid, words.Key("error.used_code")},
	signin.ErrPushedRequest:                   Explained{fault.Validation, words.Key("refusal.stale_request")},
	account.ErrOutdatedForm:                   Explained{fault.ConcurrencyConflict, words.Key("refusal.outdated_form")},
	user.ErrNoEmail:                           FieldErrors{"email": words.Key("field.no_email")},
	user.ErrOwnDevice:                         FieldErrors{"sessionId": words.Key("field.own_device")},
	account.ErrSameNumber:                     FieldErrors{"phoneNumber": words.Key("field.same_number")},
	passkey.ErrUnreadable:                     FieldErrors{"credential": words.Key("field.not_a_credential")},
	user.ErrNoSuchPasskey:                     FieldErrors{"keepPasskeys": words.Key("field.no_such_passkey")},
	user.ErrNoApp:                             FieldErrors{"keepTotp": words.Key("field.no_app")},
	user.ErrNoneKept:                          Explained{fault.ReauthenticationRequired, words.Key("error.none_kept")},
	staff.ErrProviderAway:                     Explained{fault.Unavailable, words.Key("staff.provider_away")},
	files.ErrUnreachable:                      Explained{fault.Unavailable, words.Key("error.archive_away")},
	files.ErrDamaged:                          Explained{fault.Unavailable, words.Key("error.archive_damaged")},
	user.ErrNoApproval:                        Explained{fault.NotFound, words.Key("error.no_approval")},
	user.ErrOwnRequest:                        Explained{fault.Forbidden, words.Key("error.own_approval")},
	user.ErrNobodyToAsk:                       FieldErrors{"userId": words.Key("staff.nobody_to_ask")},
	user.ApprovalClosed{Status: user.Waiting}: Explained{fault.ApprovalClosed, words.Key("staff.approval_waits")},
	commands.ErrNoPasskeys:                    Explained{fault.NotFound, words.Key("error.passkeys_off")},
}

func explained(err error) error {
	for cause, explanation := range explanations {
		if errors.Is(err, cause) {
			return fmt.Errorf("%w: %s", explanation, err.Error())
		}
	}
	return err
}
