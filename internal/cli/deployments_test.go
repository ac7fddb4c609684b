package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"go.yaml.in/yaml/v4"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/cli/server"
	"pin.internal/identity/internal/cli/settings"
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

	acceptedByServe(t, compose.Services["identity"].Environment)
}

func acceptedByServe(t *testing.T, given map[string]string) (*server.Serve, app.Config) {
	for _, line := range os.Environ() {
		if name, _, _ := strings.Cut(line, "="); strings.HasPrefix(name, "IDENTITY_") {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	t.Setenv("IDENTITY_TRUSTED_PROXIES", "none") // only the operator knows
	for name, value := range given {
		t.Setenv(name, value)
	}
	cli, c := &commandLine{}, &settings.Check{}
	parsed, err := newParser(cli).Parse([]string{"serve"})
	if err != nil {
		t.Fatal(err)
	}
	for name := range given {
		if !slices.ContainsFunc(parsed.Flags(), func(flag *kong.Flag) bool {
			asFile, _ := settings.FileVariable(flag)
			return slices.Contains(flag.Envs, name) || asFile == name
		}) {
			t.Errorf("serve does not read %s", name)
		}
	}
	config, _ := cli.Serve.Check(c)
	if cli.Serve.Database.Check(c); c.Err() != nil {
		t.Error(c.Err())
	}
	return &cli.Serve, config
}

type podTemplate struct {
	Spec struct {
		Grace      int `yaml:"terminationGracePeriodSeconds"`
		Containers []struct {
			Args  []string
			Ports []struct {
				Name string
				Port int `yaml:"containerPort"`
			}
		}
	}
}

func TestTheManifestsAreOfKubernetesTypesAndGiveSettingsThatAreAccepted(t *testing.T) {
	built, err := exec.Command(machine.Program(t, "kustomize"), "build", "../../deploy/kubernetes").Output()
	dir := t.TempDir()
	files := map[string]string{
		"all.yaml": string(built), "database-url": "postgres://identity:secret@db/identity\n",
		"master-key": keyring.NewMasterKey().Reveal() + "\r\n", "sms-webhook-secret": "whsec_" + keyring.NewMasterKey().Reveal(),
	}
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	verdict, invalid := exec.Command(machine.Program(t, "kubernetes-validate"), "--strict", filepath.Join(dir, "all.yaml")).CombinedOutput()
	if err := errors.Join(err, invalid); err != nil || strings.Count(string(verdict), "passed for resource") != 7 {
		t.Fatalf("%v\n%s", err, verdict)
	}

	var (
		given map[string]string
		pods  = map[string]podTemplate{}
	)
	for document := range strings.SplitSeq(strings.ReplaceAll(string(built), "_FILE: /secrets", "_FILE: "+dir), "\n---\n") {
		var object struct {
			Kind string
			Data map[string]string
			Spec struct {
				Template    podTemplate
				JobTemplate struct {
					Spec struct{ Template podTemplate }
				} `yaml:"jobTemplate"`
			}
		}
		if err := yaml.Unmarshal([]byte(document), &object); err != nil {
			t.Fatal(err)
		}
		switch pods[object.Kind] = object.Spec.Template; object.Kind {
		case "ConfigMap":
			given = object.Data
		case "CronJob":
			pods[object.Kind] = object.Spec.JobTemplate.Spec.Template
		}
	}
	serve, config := acceptedByServe(t, given)
	for _, kind := range []string{"Deployment", "Job", "CronJob"} {
		if _, err := newParser(&commandLine{}).Parse(pods[kind].Spec.Containers[0].Args); err != nil {
			t.Errorf("%s: %v", kind, err)
		}
	}
	replica, on := pods["Deployment"].Spec, serve.Listeners
	ports := fmt.Sprint(replica.Containers[0].Ports)
	if ports != fmt.Sprintf("[{api %s} {ops %s} {admin %s}]", on.Listen[1:], on.OpsListen[1:], on.AdminListen[1:]) {
		t.Errorf("the ports %s are not those that serve listens on", ports)
	}
	if time.Duration(replica.Grace)*time.Second <= config.ShutdownDelay+app.DrainTimeout {
		t.Error("a replica would be killed before it has drained")
	}
}
