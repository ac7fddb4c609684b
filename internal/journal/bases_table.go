package journal

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/id"
)

// baseRow is a user's state after so many events. It stands in for the archived ones, so unlike a snapshot it is primary data.
type baseRow struct {
	User   id.User
	Length uint64
	State  []byte
}

func baseRowLabel(user id.User) string { return "base/" + user.String() }

func (j *Journal) openBase(user id.User, sealed []byte, under int) (state []byte) {
	if g := j.Keys.ForRows().Numbered(under); g != nil {
		state, _ = g.Vault.Open(sealed, baseRowLabel(user)) // nil on error
	}
	return state
}

// lackingBases returns those of the bases that are longer than the stored ones.
func (j *Journal) lackingBases(ctx context.Context, wanted []baseRow) ([]baseRow, error) {
	users, lengths := make([]id.User, len(wanted)), make([]uint64, len(wanted))
	for i, b := range wanted {
		users[i], lengths[i] = b.User, b.Length
	}
	return pgx.CollectRows(j.DB.Query(ctx, `select *, null::bytea from unnest($1::uuid[], $2::bigint[]) as wanted (id, length)
		where length > coalesce((select length from bases where user_id = id), 0)`, users, lengths), pgx.RowToStructByPos[baseRow])
}

// saveBases stores each unless a longer one is there.
func (j *Journal) saveBases(ctx context.Context, bases []baseRow) error {
	var (
		newest  = j.Keys.All()[0]
		users   []id.User
		lengths []uint64
		sealed  [][]byte
		current bool
	)
	for _, b := range bases {
		users, lengths = append(users, b.User), append(lengths, b.Length)
		sealed = append(sealed, newest.Vault.Seal(b.State, baseRowLabel(b.User)))
	}
	err := j.DB.QueryRow(ctx, `
		with keys as (select $4 >= `+keyring.NewestInTable+` as current), saved as (
			insert into bases (user_id, length, sealed, key)
			select new.*, $4 from unnest($1::uuid[], $2::bigint[], $3::bytea[]) new, keys where current
			on conflict (user_id) do update set length = excluded.length, sealed = excluded.sealed, key = excluded.key
				where bases.length <= excluded.length
		) select current from keys`, users, lengths, sealed, newest.Number).Scan(&current)
	if err == nil && !current {
		return errors.New("the keys were replaced meanwhile: run it again")
	}
	return err
}

// RewrapBases puts every base under the newest generation. A damaged one stays as it is.
func (j *Journal) RewrapBases(ctx context.Context) error {
	for after, more := (id.User{}), true; more; {
		var (
			bases  []baseRow
			length uint64
			sealed []byte
			under  int
		)
		rows := j.DB.Query(ctx,
			`select user_id, length, sealed, key from bases where user_id > $1 and key < $2 order by user_id limit $3`,
			after.String(), j.Keys.All()[0].Number, eventstore.PageSize)
		read, err := pgx.ForEachRow(rows, []any{&after, &length, &sealed, &under}, func() error {
			if state := j.openBase(after, sealed, under); state != nil {
				bases = append(bases, baseRow{after, length, state})
			}
			return nil
		})
		if err := cmp.Or(err, j.saveBases(ctx, bases)); err != nil {
			return err
		}
		more = read.RowsAffected() == eventstore.PageSize
	}
	return nil
}
