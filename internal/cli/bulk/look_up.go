package bulk

import (
	"context"
	"slices"

	"pin.internal/identity/internal/cli/apiclient"
	"pin.internal/identity/internal/cli/usersfile"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

// LookUp gives each entry that has a number its user, and drops those that then repeat. For a dry
// run it asks about the ids too. An entry that the action is bound to fail on becomes a result.
func (r Run) LookUp(ctx context.Context, entries []usersfile.Entry, dry bool) (found []usersfile.Entry, failed []Result, _ error) {
	entries, results := slices.Clone(entries), make([]Result, len(entries))
	err := r.each(ctx, len(entries), func(ctx context.Context, i int) (err error) {
		if !dry && entries[i].Phone == "" {
			return nil
		}
		if err = r.lookUpOne(ctx, &entries[i]); err != nil {
			results[i], err = resultOf(entries[i], err)
		}
		return err
	})
	seen := map[usersfile.Entry]bool{}
	for i, entry := range entries {
		if subject := (usersfile.Entry{User: entry.User, Session: entry.Session}); results[i].Outcome != "" {
			failed = append(failed, results[i])
		} else if !seen[subject] {
			seen[subject], found = true, append(found, entry)
		}
	}
	return found, failed, err
}

func (r Run) lookUpOne(ctx context.Context, entry *usersfile.Entry) (err error) {
	var user apiclient.User
	if entry.Phone == "" {
		user, err = r.Client.User(ctx, entry.User)
	} else if user, err = r.Client.FindUser(ctx, entry.Phone); err == nil {
		entry.User = user.ID
	}
	if user.Held && r.Action == Erase {
		return fault.LegalHold
	}
	return err
}

// Remaining returns the entries and failures that an earlier part of the run has not settled.
func Remaining(entries []usersfile.Entry, failed, done []Result) ([]usersfile.Entry, []Result) {
	users, lines := map[id.User]bool{}, map[int]bool{}
	for _, result := range done {
		users[result.User], lines[result.Line] = true, result.Outcome == Erase.Done
	}
	erasedWithItsNumber := func(r Result) bool { return r.Outcome == UnknownUser && r.User.IsZero() && lines[r.Line] }
	return slices.DeleteFunc(entries, func(e usersfile.Entry) bool { return users[e.User] }), slices.DeleteFunc(failed, erasedWithItsNumber)
}
