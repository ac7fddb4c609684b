package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASecretComesFromItsFileUnlessThatIsInDoubt(t *testing.T) {
	read := func(content string, args ...string) string {
		path := filepath.Join(t.TempDir(), "key")
		t.Setenv("IDENTITY_MASTER_KEY_FILE", path)
		if content != "missing" {
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		cli := &commandLine{}
		if _, err := newParser(cli).Parse(append([]string{"migrate"}, args...)); err != nil {
			return err.Error()
		}
		return cli.Operator.Migrate.Database.MasterKey
	}
	t.Setenv("IDENTITY_MASTER_KEY", "")
	const failed = "--master-key: IDENTITY_MASTER_KEY_FILE: "
	for content, want := range map[string]string{
		"key": "key", "key\n": "key", "\ufeffkey\r\n\r\n": "key", "key \t\n": "key \t", "\n": failed + "the file is empty",
		"missing": failed + "no such file or directory", "\xff\xfek\x00": "k",
		"k\xe9y": failed + "want text in UTF-8, of at most 64 KiB",
	} {
		if got := read(content); got != want {
			t.Errorf("%q gave %q, want %q", content, got, want)
		}
	}
	if got := read("key", "--master-key", "flag"); got != "flag" {
		t.Errorf("the flag must win, but got %q", got)
	}
	t.Setenv("IDENTITY_MASTER_KEY", "variable")
	if got := read("key"); !strings.Contains(got, "remove one") {
		t.Errorf("both were set, and gave %q", got)
	}
}
