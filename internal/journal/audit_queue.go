package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
)

const queueLabel = "audit-queue"

// AuditQueue holds the audit of operators' commands, sealed, until a replica moves it into the log. Such a command
// must work with no replica and no event store: it may be the first to run, or the remedy for an outage.
type AuditQueue struct {
	DB *database.DB
	// Key is asked each time, since a command may replace it.
	Key func() *seal.Box
	Now func() time.Time
}

type queuedAudit struct {
	At     time.Time            `json:"at"`
	Actor  events.Actor         `json:"actor"`
	From   events.Device        `json:"from"`
	Access events.AdminAccessed `json:"access"`
}

// Add is Journal.Audit for a process that has only the database.
func (q AuditQueue) Add(ctx context.Context, actor events.Actor, from events.Device, access events.AdminAccessed) error {
	_, err := q.Hold(ctx, actor, from, access, 0)
	return err
}

// AddOwnAct is Add for what the service does of its own accord, in the transaction that does it.
func (q AuditQueue) AddOwnAct(ctx context.Context, tx pgx.Tx, act events.AdminAccessed) error {
	queued := queuedAudit{At: q.Now().UTC().Truncate(time.Microsecond), Actor: events.Actor{Kind: events.Machine}, Access: act}
	_, err := tx.Exec(ctx, `insert into audit_queue (sealed, taken_until) values ($1, now())`, q.seal(queued))
	return err
}

// Hold is Add for a change that may yet be refused. The entry waits so long for settle, and then goes in as it is.
func (q AuditQueue) Hold(
	ctx context.Context, actor events.Actor, from events.Device, access events.AdminAccessed, wait time.Duration,
) (settle func(refusal fault.Code), _ error) {
	queued := queuedAudit{q.Now().UTC().Truncate(time.Microsecond), actor, from, access}
	var (
		number    int64
		heldUntil time.Time
	)
	err := q.DB.QueryRow(ctx, `insert into audit_queue (sealed, taken_until) values ($1, now() + $2::interval)
		returning number, taken_until`, q.seal(queued), wait).Scan(&number, &heldUntil)
	return func(refusal fault.Code) { // one that a replica has taken stays taken, or another would move it too
		queued.Access.Refusal = refusal
		_, _ = q.DB.Exec(context.WithoutCancel(ctx), `update audit_queue set sealed = $2, taken_until = '-infinity'
			where number = $1 and taken_until = $3`, number, q.seal(queued), heldUntil)
	}, err
}

func (q AuditQueue) seal(queued queuedAudit) []byte {
	plain, _ := json.Marshal(queued) // text and the present time always encode
	return q.Key().Seal(plain, queueLabel)
}

func (q AuditQueue) open(sealed []byte) (queued queuedAudit, forged error) {
	plain, forged := q.Key().Open(sealed, queueLabel)
	forged = cmp.Or(forged, json.Unmarshal(plain, &queued))
	return queued, forged
}

// DrainAuditQueue moves what is queued into the log. After a crash, an entry may be moved twice.
func (j *Journal) DrainAuditQueue(ctx context.Context, q AuditQueue) error {
	for {
		var (
			number int64
			sealed []byte
		)
		err := q.DB.QueryRow(ctx, `update audit_queue set taken_until = now() + interval '10s'
			where number = (select min(number) from audit_queue) and taken_until < now() returning number, sealed`).Scan(&number, &sealed)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err != nil {
			return err
		}
		queued, forged := q.open(sealed)
		if forged == nil {
			envelope := events.Envelope{At: queued.At, Actor: queued.Actor, From: events.Private(queued.From)}
			if err := j.audit(ctx, envelope, queued.Access.Typed()); err != nil {
				return err
			}
		}
		if _, err := q.DB.Exec(ctx, `delete from audit_queue where number = $1`, number); err != nil {
			return err
		}
		if forged != nil {
			return fmt.Errorf("row %d of audit_queue was not written by this service, and is dropped: %w", number, forged)
		}
	}
}

// Settled returns the times of the held entries that wait, and whose commands have ended.
func (q AuditQueue) Settled(ctx context.Context) (times []time.Time, _ error) {
	waiting, err := pgx.CollectRows(q.DB.Query(ctx, `select sealed from audit_queue where taken_until = '-infinity'`), pgx.RowTo[[]byte])
	for _, sealed := range waiting {
		if queued, forged := q.open(sealed); forged == nil {
			times = append(times, queued.At)
		}
	}
	return times, err
}

// Reseal puts what waits under the key that seals now.
func (q AuditQueue) Reseal(ctx context.Context) error {
	waiting, err := pgx.CollectRows(q.DB.Query(ctx, `select sealed from audit_queue`), pgx.RowTo[[]byte])
	for _, sealed := range waiting {
		if queued, forged := q.open(sealed); forged == nil && err == nil {
			_, err = q.DB.Exec(ctx, `update audit_queue set sealed = $2 where sealed = $1`, sealed, q.seal(queued))
		}
	}
	return err
}
