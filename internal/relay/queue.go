package relay

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/id"
)

const (
	lettersPerTurn = 16
	// recentFor is how long a letter goes ahead of older ones of other users.
	recentFor     = time.Minute
	probePatience = 10 * time.Minute
)

// Queue is the table of letters that have yet to arrive. A row only points at its event.
type Queue struct{ DB *database.DB }

// delivery is a row of the queue.
type delivery struct {
	ID id.Event
	eventstore.Place
	// Probe is set for a letter that has no event.
	Probe    *string
	Age      time.Duration
	Failures int
	// After is the same user's previous letter, if that is in the queue too.
	After     id.Event
	Overtaken bool

	letter letter
	// archived says that the letter is not known until its event has been read from the archive.
	archived bool
	// unreadable is why that has failed.
	unreadable *failure
}

const deliveryColumns = `d.message_id, d.stream, d.revision, d.probe, now() - d.queued_at, d.failures, (
	select message_id from deliveries where (receiver, stream) = (d.receiver, d.stream)
		and (revision, message_id) < (d.revision, d.message_id)
	order by revision desc, message_id desc limit 1), d.overtaken`

// addressed is the letters of some events, as the columns of their rows.
type addressed struct {
	receivers, streams []string
	ids                []id.Event
	revisions          []uint64
}

func (a *addressed) add(to receiver, s events.Stored) {
	for _, l := range to.lettersOf(s) {
		a.receivers, a.ids = append(a.receivers, to.name()), append(a.ids, l.id)
		a.streams, a.revisions = append(a.streams, s.Stream), append(a.revisions, s.Revision)
	}
}

func (q Queue) add(ctx context.Context, a addressed) (err error) {
	if a.ids != nil {
		_, err = q.DB.Exec(ctx, `insert into deliveries select * from unnest($1::text[], $2::uuid[], $3::text[], $4::bigint[])
			on conflict do nothing`, a.receivers, a.ids, a.streams, a.revisions)
	}
	return err
}

func (q Queue) addProbe(ctx context.Context, name, state string) (id.Event, error) {
	probe := id.NewEvent()
	_, err := q.DB.Exec(ctx, `
		with stale as (delete from deliveries where receiver = $1 and probe is not null and queued_at < now() - $5::interval)
		insert into deliveries values ($1, $2, $3, 0, $4)`, name, probe, probe.String(), state, probePatience)
	return probe, err
}

// awaited returns the receivers for which anything waits. It steps from one to the next, since one may have millions of rows.
func (q Queue) awaited(ctx context.Context) ([]string, error) {
	return pgx.CollectRows(q.DB.Query(ctx, `with recursive names as (
			select min(receiver) as name from deliveries
			union all select (select min(receiver) from deliveries where receiver > name) from names where name is not null
		) select name from names where name is not null`), pgx.RowTo[string])
}

// room is what a sender can take on, and what it has in hand.
type room struct {
	// Of so many more turns, forBacklog may go to retries and to letters that are not recent.
	turns, forBacklog int
	busyStreams       []string
	inFlight          []id.Event
}

// next returns the next turns: for each of some users, the first letters that are due.
// The newest letters go first, so that no backlog delays them. But the oldest always have their share.
func (q Queue) next(ctx context.Context, name string, r room) (turns []*turn, err error) {
	const isDue = `receiver = $1 and not held and retry_at <= now() and message_id <> all($2)`
	const newest = `select stream from deliveries where ` + isDue + ` and stream <> all($3) and queued_at > now() - $4::interval`
	rows := q.DB.Query(ctx, `with backlog as (
			(`+newest+` and (failures = 0) = false order by queued_at desc limit $5) union all
			(select stream from deliveries where `+isDue+` and stream <> all($3) order by retry_at limit $5) limit $5
		), users as (
			select stream as due, bool_or(is_backlog) as is_backlog from (
				select stream, true as is_backlog from backlog union all
				(select stream, false from (`+newest+` and (failures = 0) = true order by queued_at desc limit $6) untried)
			) picked group by stream order by 2 desc limit $6
		)
		select is_backlog, `+deliveryColumns+` from users,
			lateral (select * from deliveries where `+isDue+` and stream = due order by revision, message_id limit $7) d
		order by d.stream, d.revision, d.message_id`,
		name, append([]id.Event{}, r.inFlight...), append([]string{}, r.busyStreams...), recentFor, r.forBacklog, r.turns, lettersPerTurn)
	var (
		d         delivery
		isBacklog bool
	)
	_, err = pgx.ForEachRow(rows, []any{&isBacklog, &d.ID, &d.Stream, &d.Revision, &d.Probe, &d.Age, &d.Failures, &d.After, &d.Overtaken},
		func() error {
			if len(turns) == 0 || turns[len(turns)-1].stream != d.Stream {
				turns = append(turns, &turn{stream: d.Stream, isBacklog: isBacklog})
			}
			last := turns[len(turns)-1]
			last.left, d = append(last.left, new(d)), delivery{}
			return nil
		})
	return turns, err
}

// overtake notes on a user's earlier letters that a later one goes first.
func (q Queue) overtake(ctx context.Context, name string, by *delivery) error {
	_, err := q.DB.Exec(ctx, `update deliveries set overtaken = true
		where receiver = $1 and stream = $2 and revision < $3 and not overtaken`, name, by.Stream, by.Revision)
	return err
}

// dropOrphans forgets what waits for a receiver that is gone.
func (q Queue) dropOrphans(ctx context.Context, name string) error {
	_, err := q.DB.Exec(ctx, `delete from deliveries where receiver = $1 and not exists (select from receivers where id = $1)`, name)
	return err
}
