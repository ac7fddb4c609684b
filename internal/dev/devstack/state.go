package devstack

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/id"
)

// State is what a stack remembers between runs.
type State struct {
	MasterKey        string  `json:"masterKey"`
	PostgresPassword string  `json:"postgresPassword"`
	ClientSecret     string  `json:"clientSecret"`
	AdminUserID      id.User `json:"adminUserId"`
	Ports            struct {
		API      int `json:"api"`
		Ops      int `json:"ops"`
		Kafka    int `json:"kafka"`
		Postgres int `json:"postgres"`
	} `json:"ports"`
}

// StatePath names the file that holds the State.
func (s *Stack) StatePath() string { return filepath.Join(s.Dir, "dev.json") }

// EnvPath names the file that WriteEnv writes.
func (s *Stack) EnvPath() string { return filepath.Join(s.Dir, "env") }

// Save writes the State.
func (s *Stack) Save() error {
	encoded, err := json.MarshalIndent(s.State, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(s.StatePath(), encoded, 0o600)
}

// WriteEnv writes KEY=value lines for a shell to source.
func (s *Stack) WriteEnv(lines ...string) error {
	return renameio.WriteFile(s.EnvPath(), []byte(strings.Join(lines, "\n")+"\n"), 0o600)
}

func (s *Stack) load() error {
	encoded, err := os.ReadFile(s.StatePath())
	if errors.Is(err, fs.ErrNotExist) {
		for _, name := range []string{"postgres", "kafka", "env"} {
			if _, err := os.Lstat(filepath.Join(s.Dir, name)); err == nil {
				return fmt.Errorf("%s holds %q but no dev.json: put that file back, or choose another --data-dir", s.Dir, name)
			}
		}
		s.State = State{MasterKey: keyring.NewMasterKey().Reveal(), PostgresPassword: rand.Text(), AdminUserID: id.NewUser()}
		// Below those that the kernel gives out, so that nothing takes it while the cluster is being made.
		s.Ports.Postgres = 25_000 + mathrand.IntN(7_000)
		return nil
	}
	if err == nil {
		err = json.Unmarshal(encoded, &s.State)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", s.StatePath(), err)
	}
	return nil
}

// ArchiveURL is by default a folder that is made only if someone archives.
func (s *Stack) ArchiveURL() string {
	return cmp.Or(s.archiveURL, (&url.URL{Scheme: "file", Path: filepath.Join(s.Dir, "archive")}).String())
}
