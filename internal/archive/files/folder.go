package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

type folder string

func (f folder) Add(_ context.Context, name string, content []byte) error {
	path := filepath.Join(string(f), name)
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return unreachable(err)
	}
	draft, err := os.CreateTemp(dir, ".draft-*")
	if err != nil {
		return unreachable(err)
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Chmod(0o440), draft.Sync(), draft.Close()); err != nil {
		return unreachable(err)
	}
	// Unlike a rename, a link never replaces a file.
	if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return unreachable(err)
	}
	return unreachable(errors.Join(flush(dir), flush(filepath.Dir(dir)), flush(string(f)), flush(filepath.Dir(string(f)))))
}

func flush(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (f folder) Read(_ context.Context, name string, offset, length int64) ([]byte, error) {
	file, err := os.Open(filepath.Join(string(f), name))
	if _, noFolder := os.Stat(string(f)); errors.Is(err, fs.ErrNotExist) && noFolder == nil {
		return nil, missing(name)
	} else if err != nil {
		return nil, unreachable(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, unreachable(err)
	}
	part := make([]byte, max(0, min(length, info.Size()-offset)))
	_, err = file.ReadAt(part, offset)
	return part, unreachable(err)
}
