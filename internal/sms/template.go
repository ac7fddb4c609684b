package sms

import (
	"errors"
	"strings"

	"pin.internal/identity/internal/auth/secret"
)

const codePlaceholder = "{code}"

// Template is the text of a message, with {code} where the code goes.
type Template string

// Validate refuses a template that would send no code.
func (t Template) Validate() error {
	if !strings.Contains(string(t), codePlaceholder) {
		return errors.New("the text must contain " + codePlaceholder)
	}
	return nil
}

// Render fills in the code.
func (t Template) Render(code secret.Text) secret.Text {
	return secret.Text(strings.ReplaceAll(string(t), codePlaceholder, code.Reveal()))
}
