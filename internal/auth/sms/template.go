package sms

import (
	"errors"
	"strings"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/words"
)

const codePlaceholder = "{code}"

// Template is the text of a message, with {code} where the code goes.
type Template string

// ParseTemplate refuses a text that would send no code. The empty one stands for none.
func ParseTemplate(text string) (Template, error) {
	if text != "" && !strings.Contains(text, codePlaceholder) {
		return "", errors.New("the text must contain " + codePlaceholder)
	}
	return Template(text), nil
}

// Wording says how codes read, apart from the catalogue.
type Wording struct {
	// ForAll, if set, replaces the catalogue's text of a code to sign in. English does so for that language, and goes first.
	ForAll, English Template
	// AutofillDomain, if set, is named in a last line, from which phones and browsers offer the code on that site.
	AutofillDomain string
}

func (w Wording) render(m Message) secret.Text {
	code := m.Code.Reveal()
	text := m.Language.Say(words.Key("sms.code").With("code", code))
	switch {
	case m.ForMove:
		text = m.Language.Say(words.Key("sms.code_for_move").With("code", code))
	case w.English != "" && m.Language.IsEnglish():
		text = strings.ReplaceAll(string(w.English), codePlaceholder, code)
	case w.ForAll != "":
		text = strings.ReplaceAll(string(w.ForAll), codePlaceholder, code)
	case m.App != "":
		text = m.Language.Say(words.Key("sms.code_for_app").With("code", code).With("app", m.App))
	}
	if w.AutofillDomain != "" {
		text += "\n\n@" + w.AutofillDomain + " #" + code
	}
	return secret.Text(text)
}
