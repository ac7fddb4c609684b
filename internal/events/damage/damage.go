// Package damage is the register of streams that hold an event which cannot be trusted.
//
// Commands and readers pass over such an event and report it here, so that one bad
// record stops nobody else, and whoever is on call still hears of it.
package damage

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/database"
)

// reportTimeout keeps trouble with the register itself from holding up a reader.
const reportTimeout = time.Second

// Register keeps the flaws in Postgres, one row for each stream.
type Register struct {
	db  *database.DB
	log *slog.Logger
}

// NewRegister returns the register in a migrated database.
func NewRegister(db *database.DB, log *slog.Logger) *Register { return &Register{db.Share(1), log} }

// Report records flaws, and logs those that are news. New damage in an
// acknowledged stream counts again, unless it is foreign. A failure is only logged.
func (r *Register) Report(ctx context.Context, flaws ...events.Damage) {
	if len(flaws) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	for _, f := range flaws {
		recorded, err := r.db.Exec(ctx, `insert into damaged_streams as d (stream, first_revision, last_revision, problem)
			values ($1, $2, $2, $3)
			on conflict (stream) do update
			set first_revision = least(d.first_revision, $2), last_revision = greatest(d.last_revision, $2), acknowledged = false,
				problem = case when d.acknowledged then $3 else d.problem end,
				found_at = case when d.acknowledged then now() else d.found_at end
			where $2 not between d.first_revision and d.last_revision and not $4`, f.Stream, f.Revision, f.Problem, f.Foreign)
		if err != nil || recorded.RowsAffected() > 0 {
			r.log.ErrorContext(ctx, "a damaged event is set aside", "stream", f.Stream, "error", errors.Join(errors.New(f.Problem), err))
		}
	}
}

// Lists reports whether damage was ever found in a stream. If the register cannot be read, it may have been.
func (r *Register) Lists(ctx context.Context, stream string) (listed bool) {
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	err := r.db.QueryRow(ctx, `select exists (select from damaged_streams where stream = $1)`, stream).Scan(&listed)
	return listed || err != nil
}

// IsAcknowledged reports whether someone has dealt with a flaw.
func (r *Register) IsAcknowledged(ctx context.Context, f events.Damage) (acknowledged bool, err error) {
	err = r.db.QueryRow(ctx, `select exists (select from damaged_streams
		where stream = $1 and acknowledged and ($3 or $2 between first_revision and last_revision))`,
		f.Stream, f.Revision, f.Foreign).Scan(&acknowledged)
	return acknowledged, err
}

// Stream is an entry of the register.
type Stream struct {
	Name    string    `json:"stream"`
	Problem string    `json:"problem"`
	FoundAt time.Time `json:"foundAt"`
}

// Open returns the streams that nobody has dealt with, oldest first.
func (r *Register) Open(ctx context.Context) ([]Stream, error) {
	return pgx.CollectRows(r.db.Query(ctx, `select stream, problem, found_at from damaged_streams
		where not acknowledged order by found_at, stream`), pgx.RowToStructByPos[Stream])
}

// Acknowledge takes a stream off the open list, and reports whether it was there. Its bad events stay set aside.
func (r *Register) Acknowledge(ctx context.Context, stream string) (wasOpen bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	changed, err := r.db.Exec(ctx, `update damaged_streams set acknowledged = true where stream = $1 and not acknowledged`, stream)
	return changed.RowsAffected() > 0, err
}
