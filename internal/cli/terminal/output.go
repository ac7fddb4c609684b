package terminal

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// UnusedPath reads an --output flag. The empty path is standard output.
func UnusedPath(output NonEmpty) (string, error) {
	if output == "-" {
		return "", nil
	}
	return string(output), CheckUnused(string(output))
}

// CheckUnused fails unless a new file can go to the path.
func CheckUnused(path string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and an earlier export is evidence: choose another name", path)
	}
	return nil
}

// WriteWhole leaves a file, for its owner alone, only if write succeeds.
func WriteWhole(path string, write func(io.Writer) error) error {
	if path == "" {
		return write(os.Stdout)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if err := write(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
