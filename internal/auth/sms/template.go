package sms

import (
	"errors"
	"strings"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/auth/secret"
)

const codePlaceholder = "{code}"

// Template is the text of a message, with {code} where the code goes.
type Template string

// The texts that are built in.
const (
	RussianTemplate Template = "Код для входа в PIN: {code}. Никому его не сообщайте."
	EnglishTemplate Template = "Your PIN sign-in code: {code}. Do not share it with anyone."

	russianForMove Template = "Код для переноса аккаунта PIN на этот номер: {code}. Никому его не сообщайте."
	englishForMove Template = "Your code to move a PIN account to this number: {code}. Do not share it with anyone."

	russianToSupport secret.Text = "Аккаунт PIN недавно перенесён с этого номера. Чтобы войти, обратитесь в поддержку."
	englishToSupport secret.Text = "A PIN account was recently moved from this number. To sign in, contact support."
)

// ParseTemplate refuses a text that would send no code.
func ParseTemplate(text string) (Template, error) {
	if !strings.Contains(text, codePlaceholder) {
		return "", errors.New("the text must contain " + codePlaceholder)
	}
	return Template(text), nil
}

// Wording says how messages read.
type Wording struct {
	Default Template
	// English may be empty. It is then the built-in text, unless Default is the operator's own.
	English Template
	// AutofillDomain, if set, is named in a last line, from which phones and browsers offer the code on that site.
	AutofillDomain string
}

func (w Wording) render(m Message) secret.Text {
	template := w.Default
	switch {
	case m.ForMove && m.Language == language.English:
		template = englishForMove
	case m.ForMove:
		template = russianForMove
	case m.Language != language.English:
	case w.English != "":
		template = w.English
	case w.Default == RussianTemplate:
		template = EnglishTemplate
	}
	if w.AutofillDomain != "" {
		template += Template("\n\n@" + w.AutofillDomain + " #" + codePlaceholder)
	}
	return secret.Text(strings.ReplaceAll(string(template), codePlaceholder, m.Code.Reveal()))
}
