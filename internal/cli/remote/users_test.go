package remote

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/transfer/usersfile"
)

const userA, userB = "aaaaaaaa-1111-4111-8111-111111111111", "bbbbbbbb-2222-4222-8222-222222222222"

func timesIn(file string, flag terminal.Moment) string {
	list, err := usersfile.Read(strings.NewReader(file), usersfile.Options{UndoSince: (&resetUsers{UndoSince: flag}).timeIn})
	if err != nil {
		return err.Error()
	}
	var got []string
	for _, entry := range list.Entries {
		got = append(got, entry.UndoSince.Format("01-02 15:04"))
	}
	for _, bad := range list.Bad {
		got = append(got, bad.Reason)
	}
	return strings.Join(got, "; ")
}

func TestEachRowIsUndoneFromItsOwnTime(t *testing.T) {
	flag := terminal.Moment{Start: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	for _, c := range []struct {
		rows string
		flag terminal.Moment
		want string
	}{
		{"userId,undoSince\n%[1]s,2026-03-03T14:30:00.123Z\n%[2]s,", flag, "03-03 14:30; 01-01 00:00"},
		{"Wave\n\nUndo Since;User ID\n03.03.2026 9:30;%[1]s\n2026-03-04;%[2]s\n2026-03-02;%[2]s", terminal.Moment{},
			"03-03 09:30; 03-02 00:00"},
		{"userId,undoSince\n%[1]s,\n%[2]s,2999-01-01", terminal.Moment{},
			"undoSince is empty: fill it in, or give --undo-since for such rows; undoSince is in"},
		{"userId,undoSince\n%[1]s,3/4/2026\n%[2]s,24h", flag, `undoSince: "3/4/2026" is not a time`},
		{"userId,undoSince,undo_since\n%[1]s,,\n%[2]s,,", flag, "the time could be in column 2"},
	} {
		if got := timesIn(fmt.Sprintf(c.rows, userA, userB), c.flag); !strings.HasPrefix(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.rows, got, c.want)
		}
	}
}

func TestAWorkbooksOwnTimesAreRead(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		book, file := excelize.NewFile(), bytes.Buffer{}
		_ = book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904})
		_ = book.SetSheetRow("Sheet1", "A1", &[]string{"userId", "undoSince"})
		_ = book.SetSheetRow("Sheet1", "A2", &[]any{userA, time.Date(2026, 3, 3, 14, 30, 0, 0, time.UTC)})
		if err := book.Write(&file); err != nil || timesIn(file.String(), terminal.Moment{}) != "03-03 14:30" {
			t.Errorf("from 1904: %t: %v, %s", from1904, err, timesIn(file.String(), terminal.Moment{}))
		}
	}
}
