package files_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pin.internal/identity/internal/archive/files"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/s3test"
)

func TestAFileIsWrittenOnceAndAnOutageIsNoMissingFile(t *testing.T) {
	for name, start := range map[string]func(*testing.T) (string, func()){
		"folder": func(t *testing.T) (string, func()) {
			dir := filepath.Join(t.TempDir(), "the archive")
			return "file://" + dir, func() { NoError(t, os.RemoveAll(dir)) }
		},
		"S3": func(t *testing.T) (string, func()) {
			for _, setting := range s3test.Env {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			return s3test.Start(t)
		},
	} {
		t.Run(name, func(t *testing.T) {
			address, stop := start(t)
			store, err := files.Open(address)
			NoError(t, err)
			NoError(t, errors.Join(store.Add(t.Context(), "a/b", []byte("the first")), store.Add(t.Context(), "a/b", []byte("another"))))
			for part, want := range map[[2]int64]string{{0, math.MaxInt32}: "the first", {4, 2}: "fi", {20, 5}: ""} {
				got, err := store.Read(t.Context(), "a/b", part[0], part[1])
				NoError(t, err)
				Equal(t, fmt.Sprint(part), string(got), want)
			}
			_, err = store.Read(t.Context(), "a/c", 0, 1)
			WantError(t, err, files.ErrDamaged)
			stop()
			_, err = store.Read(t.Context(), "a/b", 0, 1)
			WantError(t, err, files.ErrUnreachable)
		})
	}
}

func TestABadURLIsRefusedWithoutItsSecret(t *testing.T) {
	for _, address := range []string{"/var/archive", "file://var/archive", "s3://", "s3://key:hunter2@bucket", "s3://bucket?endpoint=host",
		"s3://bucket?secret=hunter2", "gs://bucket", "s3://b"} {
		if _, err := files.Open(address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
