package cli

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"

	"pin.internal/identity/internal/cli/settings"
)

var update = flag.Bool("update", false, "rewrite the table in docs/settings.md")

func commands() []*kong.Node { return newParser(&commandLine{}).Model.Leaves(false) }

func TestEveryCommandsHelpHasAnExampleThatParses(t *testing.T) {
	for _, command := range commands() {
		if group := command.Parent; group.Parent != nil && !strings.Contains(group.Detail, "Example:\n\n  identity "+group.Name) {
			t.Errorf("%s has no example", group.Name)
		}
		_, example, found := strings.Cut(command.Detail, "Example:\n\n")
		_, example, _ = strings.Cut(example, "identity ")
		var args []string
		for i, part := range strings.Split(example, `"`) {
			if part, _, _ = strings.Cut(part, ">"); i%2 == 0 {
				args = append(args, strings.Fields(part)...)
			} else {
				args = append(args, part)
			}
		}
		if parsed, err := newParser(&commandLine{}).Parse(args); !found || err != nil || parsed.Selected().Path() != command.Path() {
			t.Errorf("%s: %q: %v", command.Path(), example, err)
		}
	}
}

func TestTheSettingsPageListsTheFlags(t *testing.T) {
	const path, heading = "../../docs/settings.md", "| Variable | Default | Meaning |\n|---|---|---|\n"
	serveFirst := append(slices.DeleteFunc(commands(), func(c *kong.Node) bool { return c.Name != "serve" }), commands()...)
	var names, rows []string
	for _, command := range serveFirst {
		for _, f := range slices.Concat(command.AllFlags(false)...) {
			if len(f.Envs) == 0 || slices.Contains(names, f.Envs[0]) {
				continue
			}
			if want := "IDENTITY_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_")); f.Envs[0] != want {
				t.Errorf("--%s reads %s, not %s", f.Name, f.Envs[0], want)
			}
			names = append(names, f.Envs[0])
			variable := f.Envs[0]
			if _, isSecret := settings.FileVariable(f); isSecret {
				variable += "`, `…_FILE"
			}
			rows = append(rows, strings.ReplaceAll(fmt.Sprintf("| `%s` | `%s` | %s |\n", variable, f.Default, f.Help), " `` ", " "))
		}
	}

	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	intro, table, _ := strings.Cut(string(page), heading)
	if want := strings.Join(rows, ""); *update {
		err = os.WriteFile(path, []byte(intro+heading+want), 0o644)
	} else if diff := cmp.Diff(want, table); diff != "" {
		err = fmt.Errorf("run `go test ./internal/cli -update` (-want +got):\n%s", diff)
	}
	if err != nil {
		t.Error(err)
	}
}
