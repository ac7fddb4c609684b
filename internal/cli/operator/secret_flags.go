package operator

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
)

// secretFlags say where a secret is that the operator has chosen. The secret itself is never an argument, which others could see.
type secretFlags struct {
	SecretEnv  terminal.NonEmpty `xor:"secret" placeholder:"NAME" help:"Take the secret from this environment variable, instead of making one."`
	SecretFile terminal.NonEmpty `xor:"secret" placeholder:"PATH" help:"Take the secret from this file, instead of making one."`
}

// plainName is too short or too orderly to be a secret that someone has put in a name's place.
var plainName = regexp.MustCompile(`^(.{1,24}|[A-Z0-9]+(_[A-Z0-9]+)+)$`)

// about names the flag that an error about the secret comes from.
func (f secretFlags) about(err error) error {
	switch {
	case err == nil:
		return nil
	case f.SecretEnv != "":
		return fmt.Errorf("secret-env: %w", err)
	}
	return fmt.Errorf("secret-file: %w", err)
}

// read returns nothing if neither flag is given. A relative path starts from a folder.
func (f secretFlags) read(folder string) (secret.Text, error) {
	variable, path := string(f.SecretEnv), string(f.SecretFile)
	value := strings.TrimSpace(os.Getenv(variable))
	switch {
	case variable != "" && value == "" && plainName.MatchString(variable):
		return "", fmt.Errorf("the variable %q is not set, or is empty", variable)
	case variable != "" && value == "":
		return "", errors.New("no variable has that name: give its name, not its value")
	case path == "":
		return secret.Text(value), nil
	}
	value, err := settings.ReadSecret(within(folder, path))
	if value = strings.TrimSpace(value); value == "" {
		return "", cmp.Or(err, errors.New("the file is empty"))
	}
	return secret.Text(value), nil
}
