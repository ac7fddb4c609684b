// Package shortlived keeps what every replica must know for some minutes: values that wait to be fetched, and names that work once.
package shortlived

import (
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/database"
)

// Table is not logged, so a crash or a failover of Postgres empties it.
type Table struct {
	DB  *database.DB
	Now func() time.Time
}

// Key finds and opens one value. The table does not hold it, so a row that outlives its time tells nothing.
type Key []byte

const (
	purpose = "short-lived"
	// keptLonger covers a replica whose clock is behind that of the one that sweeps.
	keptLonger = time.Minute
)

// Put keeps a value at least until a time.
func Put[Value any](ctx context.Context, t Table, value Value, until time.Time) (Key, error) {
	key := seal.NewKey()
	box, err := seal.NewBox(key)
	if err != nil {
		return nil, err
	}
	sealed, err := seal.Wrap(box, purpose, value)
	if err == nil {
		_, err = t.add(ctx, key, sealed, until)
	}
	return key, err
}

// Get returns what Put has kept, even if its time is up.
func Get[Value any](ctx context.Context, t Table, key Key) (value Value, found bool, _ error) {
	box, err := seal.NewBox(key)
	if err != nil {
		return value, false, err
	}
	sealed, err := t.read(ctx, key)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return value, false, err
	}
	value, found = seal.Unwrap[Value](box, purpose, sealed)
	return value, found, nil
}

// Remove forgets a value.
func (t Table) Remove(ctx context.Context, key Key) error {
	_, err := t.DB.Exec(ctx, `delete from short_lived where id = $1`, idOf(key))
	return err
}

// Spend reports whether a name was unused, or was used by the same holder, if one is named. The caller must refuse it from until on.
func (t Table) Spend(ctx context.Context, name, holder string, until time.Time) (isGood bool, _ error) {
	if holder == "" {
		return t.add(ctx, []byte(name), nil, until)
	}
	return t.add(ctx, []byte(name), idOf([]byte(holder)), until)
}

// Mark keeps a name until a time, or until Postgres may have lost other writes too.
func (t Table) Mark(ctx context.Context, name string, until time.Time) error {
	_, err := t.add(ctx, []byte(name), nil, until)
	return err
}

// IsMarked reports whether Mark's name is still there.
func (t Table) IsMarked(ctx context.Context, name string) (isThere bool, _ error) {
	err := t.DB.QueryRow(ctx, `select exists (select from short_lived where id = $1)`, idOf([]byte(name))).Scan(&isThere)
	return isThere, err
}

const sweep = `delete from short_lived where id in (select id from short_lived where expires_at < $1 for update skip locked)`

// Sweep deletes what has expired, as each write does.
func (t Table) Sweep(ctx context.Context) error {
	_, err := t.DB.Exec(ctx, sweep, t.Now().Add(-keptLonger))
	return err
}

func (t Table) add(ctx context.Context, name, sealed []byte, until time.Time) (isThere bool, _ error) {
	added, err := t.DB.Exec(ctx, `with swept as (`+sweep+`)
		insert into short_lived as old values ($2, $3, $4) on conflict (id) do update set sealed = $4 where old.sealed = $4`,
		t.Now().Add(-keptLonger), idOf(name), until, sealed)
	return added.RowsAffected() == 1, err
}

func (t Table) read(ctx context.Context, name []byte) (sealed []byte, err error) {
	err = t.DB.QueryRow(ctx, `select sealed from short_lived where id = $1`, idOf(name)).Scan(&sealed)
	return sealed, err
}

func idOf(name []byte) []byte {
	sum := sha256.Sum256(name)
	return sum[:]
}
