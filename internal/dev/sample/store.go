package sample

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// table stands in for one of your database's. It keeps each row in a file, so that a restart forgets nobody.
type table[Row any] string

// path hides the key, which may be a cookie.
func (t table[Row]) path(key string) string {
	return filepath.Join(string(t), fmt.Sprintf("%x.json", sha256.Sum256([]byte(key))))
}

// get returns the zero Row if there is none.
func (t table[Row]) get(key string) (row Row, _ error) {
	file, err := os.ReadFile(t.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return row, nil
	} else if err != nil {
		return row, err
	}
	return row, json.Unmarshal(file, &row)
}

func (t table[Row]) put(key string, row Row) error {
	file, err := json.Marshal(row)
	if err = errors.Join(err, os.MkdirAll(string(t), 0o700)); err != nil {
		return err
	}
	return renameio.WriteFile(t.path(key), file, 0o600)
}

func (t table[Row]) remove(key string) error { return os.RemoveAll(t.path(key)) }
