package importfile

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"pin.internal/identity/internal/events"
)

// input is the files to read, and how far that has got.
type input struct {
	files           []string
	size, bytesRead int64
}

func findInput(path string, from events.Source) (_ *input, err error) {
	in := &input{files: []string{path}}
	if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
		if from != events.Keycloak {
			return nil, fmt.Errorf("%s is a folder, which only --from keycloak reads: name a file", path)
		}
		if in.files, err = jsonFilesIn(path); err != nil {
			return nil, err
		}
	}
	for _, name := range in.files {
		info, err := os.Stat(name)
		if err != nil {
			return nil, err
		}
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not an ordinary file, and an import reads its input twice: save it first", name)
		}
		in.size += info.Size()
	}
	return in, nil
}

// jsonFilesIn leaves out hidden files, such as those that macOS adds to an archive.
func jsonFilesIn(folder string) (files []string, _ error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".json") && !strings.HasPrefix(name, ".") {
			files = append(files, filepath.Join(folder, name))
		}
	}
	return files, err
}

func (in *input) readFile(name string, options Options, read reader, emit func(Row) error) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	t, err := newText(io.TeeReader(file, in), options)
	if err != nil {
		return err
	}
	return read(t, emit)
}

// Write counts what has been read.
func (in *input) Write(read []byte) (int, error) {
	in.bytesRead += int64(len(read))
	return len(read), nil
}

func (in *input) progress() float64 { return min(1, float64(in.bytesRead)/float64(in.size)) }
