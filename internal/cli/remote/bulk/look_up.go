package bulk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/transfer/usersfile"
	"pin.internal/identity/internal/wire"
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
	for i, entry := range entries {
		if results[i].Outcome != "" {
			failed = append(failed, results[i])
		} else {
			found = append(found, entry)
		}
	}
	return usersfile.Merge(found), failed, err
}

func (r Run) lookUpOne(ctx context.Context, entry *usersfile.Entry) (err error) {
	var user wire.User
	if entry.Phone == "" {
		user, err = r.Client.User(ctx, entry.User)
	} else if user, err = r.holderOf(ctx, entry.Phone); err == nil {
		entry.User = user.ID
	}
	if user.Held && r.Action.Mode == "erase" {
		return fault.LegalHold
	}
	return err
}

var (
	errChangedHands = errors.New("the number has changed hands, so name the user by id")
	errTwoReadings  = errors.New("the number is ambiguous, so write it with a + and its country code")
)

// holderOf does not guess whether a list means the number's old account or its new one.
func (r Run) holderOf(ctx context.Context, number phone.Number) (wire.User, error) {
	found, err := r.findEitherWay(ctx, number)
	switch {
	case err != nil:
		return wire.User{}, err
	case len(found) > 1 || found[0].Former != nil:
		return wire.User{}, fmt.Errorf("%w: %s", errChangedHands, apiclient.Holders(found))
	}
	return found[0], nil
}

// findEitherWay reads bare digits as a national number, and also as one whose plus a spreadsheet has dropped.
func (r Run) findEitherWay(ctx context.Context, number phone.Number) ([]wire.User, error) {
	isNobody := func(err error) bool { return errors.Is(err, fault.UserNotFound) || errors.Is(err, fault.Validation) }
	found, err := r.Client.FindUsers(ctx, number)
	abroad, invalid := phone.Parse("+"+number.E164(), "")
	if invalid != nil || number[0] == '+' || err != nil && !isNobody(err) || err == nil &&
		*cmp.Or(found[0].PhoneNumber, new("")) == abroad.E164() {
		return found, err
	}
	switch others, otherErr := r.Client.FindUsers(ctx, abroad); {
	case err != nil || otherErr != nil && !isNobody(otherErr):
		return others, otherErr
	case otherErr == nil && others[0].ID != found[0].ID:
		return nil, fmt.Errorf("%w: it could be %s or %s", errTwoReadings, found[0].ID, others[0].ID)
	}
	return found, nil
}

// Remaining returns the entries and failures that an earlier part of the run has not settled.
func Remaining(entries []usersfile.Entry, failed, done []Result) ([]usersfile.Entry, []Result) {
	users, lines := map[id.User]bool{}, map[int]bool{}
	for _, result := range done {
		users[result.User], lines[result.Line] = true, result.Outcome == erased
	}
	erasedWithItsNumber := func(r Result) bool { return r.Outcome == UnknownUser && r.User.IsZero() && lines[r.Line] }
	return slices.DeleteFunc(entries, func(e usersfile.Entry) bool { return users[e.User] }), slices.DeleteFunc(failed, erasedWithItsNumber)
}
