package remote

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pin.internal/identity/internal/cli/remote/bulk"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/transfer/usersfile"
	"pin.internal/identity/internal/wire"
)

const previewedUsers = 5

func preview(list usersfile.List) {
	if list.Garbled {
		fmt.Printf("Note: %s.\n", usersfile.ErrNotUTF8)
	}
	read := fmt.Sprintf("%s from %s", typed.Counted(countUsers(list.Entries), "user"), list.Column)
	if list.SessionColumn != "" {
		read += fmt.Sprintf(", and %s from %s", typed.Counted(len(list.Entries), "session"), list.SessionColumn)
	}
	if list.TimeColumn != "" {
		read += ", and the times to undo from in " + list.TimeColumn
	}
	fmt.Printf("Read %s. Duplicates: %d. Bad rows: %d.\n", read, list.Duplicates, len(list.Bad))
	for _, entry := range list.Entries[:min(len(list.Entries), previewedUsers)] {
		fmt.Println(strings.TrimRight("  "+entry.Who()+"  "+terminal.UnlessZero(entry.Session)+terminal.RFC3339(entry.UndoSince), " "))
	}
	if rest := len(list.Entries) - previewedUsers; rest > 0 {
		fmt.Printf("  and %d more\n", rest)
	}
	for _, text := range list.Skipped {
		fmt.Printf("Taken for a title or header: %.100q\n", text)
	}
	for _, bad := range list.Bad {
		fmt.Printf("line %d: %s\n", bad.Line, bad.Reason)
	}
	if list.SessionColumn != "" {
		fmt.Println("Only the devices of those sessions are signed out. For all of each user's, add --all-sessions.")
	}
}

func countUsers(entries []usersfile.Entry) int {
	users := map[usersfile.Entry]bool{}
	for _, entry := range entries {
		users[usersfile.Entry{User: entry.User, Phone: entry.Phone}] = true
	}
	return len(users)
}

func question(action bulk.Action, todo []usersfile.Entry, url string) string {
	verb, undoing := action.Verb, ""
	if len(todo) > 0 && !todo[0].Session.IsZero() {
		verb = fmt.Sprintf("Revoke %s of", typed.Counted(len(todo), "session"))
	}
	if len(todo) > 0 && !todo[0].UndoSince.IsZero() {
		undoing = ", undoing changes since each row's time,"
	} else if !action.UndoSince.IsZero() {
		undoing = ", undoing changes since " + terminal.LocalTime(action.UndoSince) + ","
	}
	return fmt.Sprintf("%s %s%s at %s?", verb, typed.Counted(countUsers(todo), "user"), undoing, url)
}

func printFailures(results []bulk.Result, action bulk.Action) {
	for _, result := range slices.SortedFunc(slices.Values(results), func(a, b bulk.Result) int { return cmp.Compare(a.Line, b.Line) }) {
		if result.Outcome != action.Done {
			fmt.Printf("line %d: %s\n", result.Line, strings.TrimPrefix(terminal.UnlessZero(result.User)+": "+result.Detail, ": "))
		}
	}
}

func summarise(results []bulk.Result, action bulk.Action) {
	sessions, users, details := 0, map[id.User]bool{}, map[string]int{}
	for _, result := range results {
		if result.Outcome == action.Done {
			sessions, users[result.User] = sessions+result.Sessions, true
			details[result.Detail]++
		}
	}
	if action.Route == wire.RevokeSessionsRoute {
		fmt.Printf("Revoked %s of %s.\n", typed.Counted(sessions, "session"), typed.Counted(len(users), "user"))
	} else {
		fmt.Printf("%s %s, %s revoked.\n", typed.Counted(len(users), "user"), action.Done, typed.Counted(sessions, "session"))
	}
	delete(details, "")
	for _, detail := range slices.Sorted(maps.Keys(details)) {
		fmt.Printf("  %s: %s\n", typed.Counted(details[detail], "row"), detail)
	}
}

func countDone(results []bulk.Result, action bulk.Action) int {
	return len(slices.DeleteFunc(slices.Clone(results), func(r bulk.Result) bool { return r.Outcome != action.Done }))
}

func unfinished(rows int, action bulk.Action) error {
	if rows == 0 {
		return nil
	}
	return fmt.Errorf("%s cannot be %s: see the lines above", typed.Counted(rows, "row"), action.Done)
}
