package cli

import (
	"os"

	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/words"
)

type messagesCommand struct {
	Language terminal.NonEmpty `default:"en" placeholder:"TAG" help:"en, which is the default, or ru."`
}

func (m *messagesCommand) Run() error {
	file, err := words.File(string(m.Language))
	if err == nil {
		_, err = os.Stdout.Write(file)
	}
	return err
}
