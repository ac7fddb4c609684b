// Package files is where the archive is kept: a folder, or a bucket of S3. A file is written once and never changed.
package files

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"pin.internal/identity/internal/eventstore"
)

var (
	// ErrUnreachable means that the archive did not answer.
	ErrUnreachable = errors.New("the archive cannot be reached")
	// ErrDamaged means that a file is missing, or is not as it was written.
	ErrDamaged = errors.New("the archive is damaged")
)

// Store holds files by names with slashes. Each of its errors is one of this package's.
type Store interface {
	// Add writes a file whole or not at all. If there is one of that name, it stays.
	Add(ctx context.Context, name string, content []byte) error
	// Read returns a part of a file, or less where the file ends.
	Read(ctx context.Context, name string, offset, length int64) ([]byte, error)
}

// Open reads a file:// or s3:// URL. It does not connect.
func Open(address string) (Store, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil:
	case u.User != nil:
		return nil, errors.New("put the keys into AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, not into the URL")
	case u.Scheme == "file" && u.Host == "" && u.Path != "" && u.RawQuery+u.Fragment == "":
		return folder(u.Path), nil
	case u.Scheme == "s3" && u.Host != "":
		return openBucket(u)
	}
	return nil, errors.New("want file:///an/absolute/path or s3://bucket/prefix")
}

// None stands in while no archive is set.
type None struct{}

var errNone = unreachable(errors.New("IDENTITY_ARCHIVE_URL is not set"))

// Add implements Store.
func (None) Add(context.Context, string, []byte) error { return errNone }

// Read implements Store.
func (None) Read(context.Context, string, int64, int64) ([]byte, error) { return nil, errNone }

func unreachable(cause error) error {
	if cause == nil {
		return nil
	}
	return eventstore.Unavailable(fmt.Errorf("%w: %w", ErrUnreachable, cause))
}

func missing(name string) error { return fmt.Errorf("%w: a file is missing: %s", ErrDamaged, name) }
