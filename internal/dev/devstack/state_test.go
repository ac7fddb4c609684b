package devstack

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pin.internal/identity/internal/platform/id"
)

// Without its master key and password, a dev folder from an earlier release is lost.
func TestAReleasedStateFileOpensWhole(t *testing.T) {
	const version1 = `{
  "masterKey": "a key",
  "postgresPassword": "a password",
  "clientSecret": "a secret",
  "adminUserId": "07000000-0000-0000-0000-000000000000",
  "ports": {"api": 1, "ops": 2, "kafka": 3, "postgres": 4}
}`
	s := &Stack{Dir: t.TempDir()}
	if err := os.WriteFile(s.Dir+"/dev.json", []byte(version1), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := s.load(); err != nil {
		t.Fatal(err)
	}
	want := State{MasterKey: "a key", PostgresPassword: "a password", ClientSecret: "a secret", AdminUserID: id.User{7}}
	want.Ports.API, want.Ports.Ops, want.Ports.Kafka, want.Ports.Postgres = 1, 2, 3, 4
	if diff := cmp.Diff(want, s.State); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
