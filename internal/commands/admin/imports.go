package admin

import (
	"context"
	"errors"
	"strconv"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/transfer/portable"
	"pin.internal/identity/internal/user"
)

// Imports opens accounts for users of other systems.
type Imports struct {
	Journal *journal.Journal
	Vault   *vault.Vault
	Numbers commands.Numbers
	Audit   Audit
	Now     func() time.Time
}

// Import opens an account for each user of a batch that it can, and says what became of each. It needs no idempotency key.
func (s Imports) Import(ctx context.Context, admin commands.Admin, batch portable.Batch, home phone.Country) ([]portable.Result, error) {
	im := importing{Imports: s, Batch: batch, admin: admin, results: make([]portable.Result, len(batch.Users))}
	for i := range batch.Users {
		if _, err := batch.Users[i].Check(home); err != nil {
			im.results[i] = portable.Result{Outcome: portable.Invalid, Detail: err.Error()}
		}
	}
	// The audit comes first, so that no account is opened without it. Each account's own event names the admin too.
	err := s.Audit.Note(ctx, admin, events.AdminAccessed{Operation: events.ImportUsers, Parameters: events.Parameters{
		"source": string(batch.Source), "users": strconv.Itoa(len(batch.Users)),
		"publish": strconv.FormatBool(batch.Publish), "dryRun": strconv.FormatBool(batch.DryRun),
	}})
	for _, step := range []func(context.Context) error{im.checkIDs, im.checkNumbers, im.open} {
		if err == nil {
			err = step(ctx)
		}
	}
	return im.results, err
}

type importing struct {
	Imports
	portable.Batch
	admin   commands.Admin
	results []portable.Result
}

var clashes = map[error]portable.Result{
	nil:              {Outcome: portable.Imported},
	user.ErrImported: {Outcome: portable.AlreadyImported},
	user.ErrIDTaken:  {Outcome: portable.IDTaken, Detail: user.ErrIDTaken.Error()},
	fault.PhoneTaken: {Outcome: portable.PhoneTaken, Detail: "another account has this number"},
}

// settle records an outcome, and passes any other error on.
func (im importing) settle(row int, err error) error {
	for clash, result := range clashes {
		if errors.Is(err, clash) {
			im.results[row] = result
			return nil
		}
	}
	return err
}

// pending returns the rows that have no outcome yet.
func (im importing) pending() (rows []int, ids []id.User, numbers []phone.Number) {
	for i, u := range im.Users {
		if im.results[i].Outcome == "" {
			rows, ids, numbers = append(rows, i), append(ids, u.ID), append(numbers, u.Phone)
		}
	}
	return rows, ids, numbers
}

// checkIDs comes before the vault is touched, so that an erased id gets no key again.
func (im importing) checkIDs(ctx context.Context) error {
	rows, ids, _ := im.pending()
	states, err := im.Journal.Peek(ctx, ids)
	for i := 0; err == nil && i < len(rows); i++ {
		if _, refusal := states[i].Import(&events.UserImported{Phone: events.Private(im.Users[rows[i]].Phone)}); refusal != nil {
			err = im.settle(rows[i], refusal)
		}
	}
	return err
}

// checkNumbers takes a number from an account that only ever asked for a code. Of two rows that clash, the first wins.
func (im importing) checkNumbers(ctx context.Context) error {
	rows, ids, numbers := im.pending()
	holders, err := im.Vault.FindAll(ctx, numbers)
	idsTaken, numbersTaken := map[id.User]phone.Number{}, map[phone.Number]bool{}
	for i := 0; err == nil && i < len(rows); i++ {
		var refusal error
		switch number, idTaken := idsTaken[ids[i]]; {
		case number == numbers[i]:
			refusal = user.ErrImported
		case idTaken:
			refusal = user.ErrIDTaken
		case numbersTaken[numbers[i]]:
			refusal = fault.PhoneTaken
		case !holders[i].IsZero() && holders[i] != ids[i]:
			refusal = im.takeNumber(ctx, numbers[i], holders[i], ids[i])
		}
		if refusal != nil {
			err = im.settle(rows[i], refusal)
		} else {
			idsTaken[ids[i]], numbersTaken[numbers[i]] = numbers[i], true
		}
	}
	return err
}

func (im importing) takeNumber(ctx context.Context, number phone.Number, holder, forUser id.User) error {
	states, err := im.Journal.Peek(ctx, []id.User{holder})
	if err == nil {
		_, err = states[0].GiveUpNumber(number, im.Now())
	}
	if err != nil || im.DryRun {
		return err
	}
	return im.Numbers.Free(ctx, number, forUser)
}

func (im importing) open(ctx context.Context) (err error) {
	rows, ids, numbers := im.pending()
	owners := ids
	if !im.DryRun && len(rows) > 0 {
		if owners, err = im.Vault.EnrolAs(ctx, ids, numbers); err != nil {
			return err
		}
	}
	return journal.SideBySide(ctx, len(rows), func(ctx context.Context, i int) (err error) {
		switch {
		case owners[i].IsZero():
			err = user.ErrIDTaken
		case owners[i] != ids[i]:
			err = fault.PhoneTaken
		case !im.DryRun:
			_, err = im.Journal.Update(ctx, commands.ByAdmin(im.admin, ids[i]), func(u *user.User, _ time.Time) ([]events.Event, error) {
				return u.Import(im.Users[rows[i]].Imported(im.Source, !im.Publish))
			})
		}
		return im.settle(rows[i], err)
	})
}
