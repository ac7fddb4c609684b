package cli

import (
	"slices"
	"strings"
	"testing"
)

// An unset shell variable must not turn into "everyone", "no comparison" or "a new run".
func TestNoFlagOrUserIsTakenEmpty(t *testing.T) {
	// The last then means its default. The others are refused by the command itself, or grant nothing.
	harmless := []string{
		"users-file", "scope", "audience", "redirect-uri", "logout-uri", "push-host", "topic", "results-dir",
		"id-token-claims",
	}
	for _, command := range commands() {
		arguments := map[string][]string{}
		for _, f := range command.Flags {
			if len(f.Envs) == 0 && !f.IsBool() && !slices.Contains(harmless, f.Name) {
				arguments["--"+f.Name] = []string{"--" + f.Name, ""}
			}
		}
		if len(command.Positional) > 0 && !command.Positional[0].Required {
			arguments[command.Positional[0].Summary()] = []string{""}
		}
		for name, args := range arguments {
			_, err := newParser(&commandLine{}).Parse(slices.Concat(strings.Fields(command.Path()), args))
			if err == nil || !strings.HasPrefix(err.Error(), name) {
				t.Errorf("identity %s %q: got %v, want a refusal of %s", command.Path(), args, err, name)
			}
		}
	}
}

func TestABadSessionArgumentIsNotEchoed(t *testing.T) {
	const refreshToken = "c2VjcmV0LXJlZnJlc2gtdG9rZW4"
	_, err := newParser(&commandLine{}).Parse([]string{"ledger", "list", "--session", refreshToken})
	if err == nil || strings.Contains(err.Error(), refreshToken) {
		t.Errorf("got %v, want a refusal without the token", err)
	}
}
