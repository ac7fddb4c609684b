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
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/user"
)

// explanations says more of the errors that several routes share than their codes do.
var explanations = map[error]error{
	sms.ErrCountry: Findings{"phoneNumber": Say("Мы не отправляем СМС в эту страну", "Codes are not sent to this country")},
	commands.ErrTakesNoSMS: Findings{"phoneNumber": Say(
		"Это городской или сервисный номер, он не принимает СМС. Укажите мобильный",
		"This is a fixed, toll-free or premium line, which takes no SMS. Give a mobile number",
	)},
	account.ErrGuessablePin: Findings{"pinCode": Say(
		"Такой пин-код легко угадать: избегайте повторов (1111, 1122), последовательностей (1234, 2580), годов и конца своего номера",
		"This PIN is too easy to guess: avoid repeats (1111, 1122), runs (1234, 2580), years and the end of your number",
	)},
	account.ErrGuessablePassword: Findings{"password": Say(
		"Такой пароль легко угадать: он слишком распространён или повторяет ваш номер. Попробуйте несколько несвязанных слов",
		"This password is too easy to guess: it is common, or your own number. Try several unrelated words",
	)},
	account.ErrExposedPin: Findings{"pinCode": Say(
		"Этот пин-код известен устройству, которое вы назвали чужим. Выберите другой",
		"A device that was reported as not yours knows this PIN. Choose another",
	)},
	account.ErrExposedPassword: Findings{"password": Say(
		"Этот пароль известен устройству, которое вы назвали чужим. Выберите другой",
		"A device that was reported as not yours knows this password. Choose another",
	)},
	account.ErrNoMail: Explained{fault.NotFound, Say(
		"Почта не отправляется: не задан IDENTITY_SMTP_URL", "Mail is off: IDENTITY_SMTP_URL is not set",
	)},
	user.ErrPlantedEmail: Findings{"email": Say(
		"Этот адрес указало устройство, которое вы назвали чужим. Замените или удалите его",
		"A device that was reported as not yours has set this address. Replace or remove it",
	)},
	user.ErrNoEmail:       Findings{"email": Say("У аккаунта нет почты", "The account has no email")},
	user.ErrOwnDevice:     Findings{"sessionId": Say("Это сессия этого же устройства", "That session is this device's own")},
	account.ErrSameNumber: Findings{"phoneNumber": Say("Это ваш нынешний номер", "This is your number already")},
	passkey.ErrUnreadable: Findings{"credential": Say(
		"Ожидается ответ WebAuthn в JSON, с проверкой пользователя и с сайта из IDENTITY_PASSKEY_ORIGINS",
		"Must be WebAuthn's answer as JSON, with user verification, from an origin in IDENTITY_PASSKEY_ORIGINS",
	)},
	user.ErrNoSuchPasskey: Findings{"keepPasskeys": Say("У аккаунта нет такого ключа доступа", "The account has no such passkey")},
	user.ErrNoApp:         Findings{"keepTotp": Say("У аккаунта нет аутентификатора", "The account has no authenticator app")},
	user.ErrNoneKept: Explained{fault.ReauthenticationRequired, Say(
		"Подтвердите ключ доступа или код аутентификатора, либо назовите их в keepPasskeys или keepTotp",
		"Step up with a passkey or the authenticator app, or name those to keep in keepPasskeys or keepTotp",
	)},
	staff.ErrProviderAway: Explained{fault.Unavailable, Say(
		"Провайдер входа сотрудников не отвечает", "The company's sign-in provider does not answer",
	)},
	files.ErrUnreachable: Explained{fault.Unavailable, Say(
		"Для ответа нужен архив, а он недоступен", "The answer needs the archive, which cannot be reached",
	)},
	files.ErrDamaged: Explained{fault.Unavailable, Say(
		"Для ответа нужен файл архива, который изменён или пропал", "The answer needs a file of the archive that is changed or missing",
	)},
	commands.ErrNoPasskeys: Explained{fault.NotFound, Say(
		"Ключи доступа выключены: не задан IDENTITY_PASSKEY_RP_ID", "Passkeys are off: IDENTITY_PASSKEY_RP_ID is not set",
	)},
}

func explained(err error) error {
	for cause, explanation := range explanations {
		if errors.Is(err, cause) {
			return fmt.Errorf("%w: %s", explanation, err.Error())
		}
	}
	return err
}
