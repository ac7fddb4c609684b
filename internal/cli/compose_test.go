package cli

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"go.yaml.in/yaml/v4"

	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/test/machine"
)

func TestComposeIsValidAndGivesServeSettingsThatItAccepts(t *testing.T) {
	config := exec.Command(machine.Program(t, "docker-compose"), "-f", "../../docker-compose.yml", "config")
	config.Env = []string{"PATH=" + os.Getenv("PATH"), "IDENTITY_MASTER_KEY=" + keyring.NewMasterKey().Reveal(), "POSTGRES_PASSWORD=0a1b"}
	config.Stderr = os.Stderr
	resolved, err := config.Output()
	if err != nil {
		t.Fatal(err)
	}
	var compose struct {
		Services map[string]struct{ Environment map[string]string }
	}
	if err := yaml.Unmarshal(resolved, &compose); err != nil {
		t.Fatal(err)
	}

	for _, line := range os.Environ() {
		if name, _, _ := strings.Cut(line, "="); strings.HasPrefix(name, "IDENTITY_") {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	settings := compose.Services["identity"].Environment
	for name, value := range settings {
		t.Setenv(name, value)
	}
	cli, c := &commandLine{}, &check{}
	parsed, err := newParser(cli).Parse([]string{"serve"})
	if err != nil {
		t.Fatal(err)
	}
	for name := range settings {
		if !slices.ContainsFunc(parsed.Flags(), func(flag *kong.Flag) bool { return slices.Contains(flag.Envs, name) }) {
			t.Errorf("serve does not read %s", name)
		}
	}
	cli.Serve.check(c)
	cli.Serve.Database.check(c)
	if c.err() != nil {
		t.Error(c.err())
	}
}
