package settings

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxSecretFile = 64 << 10

// FileVariable returns the name under which a flag's value may be given as a file, if the flag is tagged as a secret.
func FileVariable(flag *kong.Flag) (name string, isSecret bool) {
	if !flag.Tag.Has("secret") {
		return "", false
	}
	return flag.Envs[0] + "_FILE", true
}

// FromFile is a kong.ResolverFunc. It is not asked about a flag that was given.
func FromFile(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	name, isSecret := FileVariable(flag)
	switch {
	case !isSecret || os.Getenv(name) == "":
		return nil, nil
	case os.Getenv(flag.Envs[0]) != "":
		return nil, fmt.Errorf("both %s and %s are set: remove one", flag.Envs[0], name)
	}
	value, err := ReadSecret(os.Getenv(name))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return value, nil
}

// ReadSecret keeps the path out of its errors, in case someone has put the secret itself there.
func ReadSecret(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxSecretFile+1))
	value := strings.TrimRight(string(AsUTF8(content)), "\r\n")
	switch {
	case err != nil:
		return "", errors.Unwrap(err)
	case value == "":
		return "", errors.New("the file is empty")
	case len(content) > maxSecretFile || strings.ContainsRune(value, utf8.RuneError):
		return "", errors.New("want text in UTF-8, of at most 64 KiB")
	}
	return value, nil
}

// ReadSmallFile is for keys, certificates and cursors.
func ReadSmallFile(path string) ([]byte, error) {
	const limit = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if len(content) > limit {
		return nil, fmt.Errorf("%s is larger than 1 MiB, so it is not the file that is meant", path)
	}
	return content, err
}

// AsUTF8 goes by the byte order mark, if there is one. PowerShell saves UTF-16.
func AsUTF8(text []byte) []byte {
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	return text
}
