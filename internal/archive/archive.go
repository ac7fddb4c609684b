// Package archive moves the old part of the log into Parquet files, and lets the log be read as if nothing had moved.
//
// A file holds a run of the log, sorted by stream so that one user's part is quick to find. Postgres keeps the
// list of files, and the last archived event of each stream, which proves the next one and anchors appends.
package archive

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/archive/files"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/id"
)

// Archive is the files, and their list in a migrated database.
type Archive struct {
	db    *database.DB
	files files.Store
	// opened holds the files that are being read in log order.
	opened openFiles
	// lookUps is shared, since the first load of every new user makes one.
	lookUps database.Gatherer[string, []int]
}

// New does not connect to the files.
func New(db *database.DB, store files.Store) *Archive {
	a := &Archive{db: db.Share(2), files: store}
	a.lookUps.Query = a.numbersHolding
	return a
}

// File is an entry of the list. It holds the log after one position, up to and including another.
type File struct {
	Number       int
	After, Until eventstore.Position
	Events       int
	NewestAt     time.Time
	Size         int64
	SHA256       []byte
	Name         string
}

// nameFrom depends on nothing but where the file begins, so a run that was cut short finds its file again. No other log has that event.
func (f File) nameFrom(first id.Event) string {
	return fmt.Sprintf("events/%020d-%s.parquet", f.After.Commit+1, first)
}

func (f File) damaged(problem any) error {
	return fmt.Errorf("%w: %s: %v", files.ErrDamaged, f.Name, problem)
}

func (a *Archive) list(ctx context.Context, clauses string, args ...any) ([]File, error) {
	listed, err := pgx.CollectRows(a.db.Query(ctx,
		`select number, after, until, events, newest_at, size, sha256, coalesce(name, '') from archive_files `+clauses,
		args...), pgx.RowToStructByPos[File])
	if err != nil {
		return nil, eventstore.Unavailable(err)
	}
	for i, f := range listed {
		listed[i].Name = cmp.Or(f.Name, fmt.Sprintf("events/%020d.parquet", f.After.Commit+1))
	}
	return listed, nil
}

// Newest returns the last file, or the zero one. Its Until is the horizon.
func (a *Archive) Newest(ctx context.Context) (File, error) {
	return first(a.list(ctx, `order by number desc limit 1`))
}

// following returns the file that goes on after a position, or the zero one.
func (a *Archive) following(ctx context.Context, after eventstore.Position) (File, error) {
	return first(a.list(ctx, `where until > $1 order by until limit 1`, after))
}

func (a *Archive) holding(ctx context.Context, stream string) ([]File, error) {
	numbers, err := a.lookUps.Ask(ctx, stream)
	if err != nil {
		return nil, eventstore.Unavailable(err)
	} else if len(numbers) == 0 {
		return nil, nil
	}
	return a.list(ctx, `where number = any($1) order by number`, numbers)
}

func (a *Archive) numbersHolding(ctx context.Context, streams []string) ([][]int, error) {
	return pgx.CollectRows(a.db.Query(ctx, `select array(select unnest(files) from archived_streams where stream = name)
		from unnest((select $1::text[])) with ordinality as asked (name, n) order by n`, streams), pgx.RowTo[[]int])
}

func first(listed []File, err error) (File, error) {
	if len(listed) == 0 {
		return File{}, err
	}
	return listed[0], err
}

// download returns a whole file, if it is as it was written.
func (a *Archive) download(ctx context.Context, f File) ([]byte, error) {
	content, err := a.files.Read(ctx, f.Name, 0, f.Size+1)
	if sum := sha256.Sum256(content); err == nil && !bytes.Equal(sum[:], f.SHA256) {
		return nil, f.damaged("it was changed")
	}
	return content, err
}

// Reach fails unless the newest file can be read. So it also shows a URL that names another place than before.
func (a *Archive) Reach(ctx context.Context) (File, error) {
	newest, err := a.Newest(ctx)
	if err == nil && newest.Number > 0 {
		_, err = a.download(ctx, newest)
	}
	return newest, err
}

// Check reads every file, and returns what is wrong with the first few that are changed or missing. It calls working after each.
func (a *Archive) Check(ctx context.Context, limit int, working func() error) (problems []error, _ error) {
	all, err := a.list(ctx, `order by number`)
	for i := 0; err == nil && i < len(all) && len(problems) < limit; i++ {
		if _, err = a.download(ctx, all[i]); errors.Is(err, files.ErrDamaged) {
			problems, err = append(problems, err), nil
		}
		if err == nil {
			err = working()
		}
	}
	return problems, err
}
