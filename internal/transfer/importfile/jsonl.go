package importfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"

	"pin.internal/identity/internal/platform/id"
)

// readJSONL refuses an unknown field, since it may be a misspelt hash or second factor.
func readJSONL(t *text, emit func(Row) error) error {
	lines := bufio.NewReader(t)
	for number := 1; ; number++ {
		t.startRow()
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if len(line) == 0 {
			return nil
		}
		// Files that were joined keep their byte order marks.
		if line = bytes.Trim(line, " \t\n\ufeff"); len(line) == 0 {
			continue
		}
		row := Row{Line: number}
		row.LeftOut = unmarshal(line, &row.User, json.RejectUnknownMembers(true))
		row.Name = nameOf(row.User.ID)
		if err := emit(row); err != nil {
			return err
		}
	}
}

func nameOf(user id.User) string {
	if user.IsZero() {
		return ""
	}
	return user.String()
}
