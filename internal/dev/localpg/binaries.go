package localpg

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres"
)

const (
	oldestMajor     = 14
	downloadMajor   = "17"
	downloadVersion = embeddedpostgres.PostgresVersion("17.5.0")

	// BinVariable names a folder of Postgres programs to use, or is "download" to pass over installed ones.
	BinVariable = "IDENTITY_POSTGRES_BIN"
)

var majorVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// findBinaries returns the folder of a Postgres of the wanted major version, or of any if that is empty.
func findBinaries(h *home, wanted string, notices io.Writer) (string, error) {
	chosen := os.Getenv(BinVariable)
	for _, bin := range candidates(chosen) {
		// Running it also shows that the account that Postgres gets can reach it.
		output, _ := h.command(filepath.Join(bin, "initdb"), "--version").Output()
		if found := majorVersion.FindSubmatch(output); found != nil {
			major, _ := strconv.Atoi(string(found[1]))
			if string(found[1]) == wanted || wanted == "" && major >= oldestMajor {
				return bin, nil
			}
		}
	}
	if wanted != "" && wanted != downloadMajor {
		return "", fmt.Errorf("the data in %s needs Postgres %s: install it, or set %s to its bin folder",
			h.dir.Name(), wanted, BinVariable)
	}
	if chosen != "" && chosen != "download" {
		return "", fmt.Errorf("%s: %s holds no usable Postgres %s",
			BinVariable, chosen, cmp.Or(wanted, fmt.Sprint(oldestMajor, " or later")))
	}
	return download(notices)
}

func candidates(chosen string) []string {
	if chosen == "download" {
		return nil
	}
	if chosen != "" {
		bin, _ := filepath.Abs(chosen)
		return []string{bin}
	}
	var bins []string
	if onPath, err := exec.LookPath("postgres"); err == nil {
		target, _ := filepath.EvalSymlinks(onPath)
		bins = append(bins, filepath.Dir(target))
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin",
	} {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		bins = append(bins, matches...)
	}
	return bins
}

// download fetches Postgres into the cache, unless it is there.
func download(notices io.Writer) (string, error) {
	cache, err := os.UserCacheDir()
	if os.Geteuid() == 0 {
		cache, err = "/var/cache", nil // root's own is closed to the account that runs Postgres
	}
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "pin-identity")
	target := filepath.Join(cache, "postgres-"+string(downloadVersion))
	bin := filepath.Join(target, "bin")
	if _, err := os.Stat(bin); err == nil {
		return bin, nil
	}

	fmt.Fprintf(notices, "Downloading Postgres %s to %s, once.\n", downloadVersion, target)
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(cache, "download-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)

	// The library can fetch only as part of a start, and cannot be trusted with
	// real data. A locale that does not exist stops it once it has unpacked.
	unpacked := filepath.Join(scratch, "unpacked")
	stopped := embeddedpostgres.NewDatabase(embeddedpostgres.DefaultConfig().
		Version(downloadVersion).Port(0).Locale("stop-here").Logger(io.Discard).
		CachePath(scratch).BinariesPath(unpacked).RuntimePath(filepath.Join(scratch, "run"))).Start()
	if _, err := os.Stat(filepath.Join(unpacked, "bin", "pg_ctl")); err != nil {
		return "", fmt.Errorf("download Postgres (or install version %d or later): %w", oldestMajor, stopped)
	}
	// Another process may have finished first.
	if err := os.Rename(unpacked, target); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	return bin, nil
}
