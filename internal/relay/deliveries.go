package relay

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

const (
	longestRetryPause = time.Minute
	probePatience     = 10 * time.Minute
)

// delivery is a letter that waits for its receiver.
type delivery struct {
	ID id.Event
	eventstore.Place
	// Probe is set for a letter that has no event.
	Probe    *string
	Age      time.Duration
	Failures int

	letter letter
}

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

func (r Receivers) store(ctx context.Context, a addressed) (err error) {
	if a.ids != nil {
		_, err = r.DB.Exec(ctx, `insert into deliveries select * from unnest($1::text[], $2::uuid[], $3::text[], $4::bigint[])
			on conflict do nothing`, a.receivers, a.ids, a.streams, a.revisions)
	}
	return err
}

// queue stores all that receivers are to hear of some events, and returns their names.
func (r Receivers) queue(ctx context.Context, stored []events.Stored) (names []string, _ error) {
	all, err := r.named(ctx, "")
	if err != nil {
		return nil, err
	}
	var letters addressed
	for _, s := range stored {
		for _, to := range all {
			letters.add(to.receiver(), s)
		}
		if app, isApps := appOf(s); isApps {
			letters.add(app, s)
		} else if due, ok := s.Event.(*events.MessageDue); ok {
			letters.add(owners{due.Channel}, s)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(letters.receivers))), r.store(ctx, letters)
}

func (r Receivers) queueProbe(ctx context.Context, name, state string) (id.Event, error) {
	probe := id.NewEvent()
	_, err := r.DB.Exec(ctx, `
		with stale as (delete from deliveries where receiver = $1 and probe is not null and queued_at < now() - $5::interval)
		insert into deliveries values ($1, $2, $3, 0, $4)`, name, probe, probe.String(), state, probePatience)
	return probe, err
}

// awaited returns the receivers for which anything waits. It steps from one to the next, since one may have millions of rows.
func (r Receivers) awaited(ctx context.Context) ([]string, error) {
	return pgx.CollectRows(r.DB.Query(ctx, `with recursive names as (
			select min(receiver) as name from deliveries
			union all select (select min(receiver) from deliveries where receiver > name) from names where name is not null
		) select name from names where name is not null`), pgx.RowTo[string])
}

// due returns the first deliveries, in order, of the users who have waited longest.
func (r Receivers) due(ctx context.Context, name string, users, each int) ([]delivery, error) {
	return pgx.CollectRows(r.DB.Query(ctx, `
		select message_id, stream, revision, probe, now() - queued_at, failures from (
			select stream as due from deliveries d where receiver = $1 and retry_at <= now() and message_id =
				(select message_id from deliveries where receiver = $1 and stream = d.stream order by revision, message_id limit 1)
			order by retry_at limit $2
		) users, lateral (select * from deliveries where receiver = $1 and stream = due order by revision, message_id limit $3) letters
		order by stream, revision, message_id`, name, users, each), pgx.RowToStructByPos[delivery])
}

// dueInAnyOrder is due for a receiver whose letters need not wait for each other.
func (r Receivers) dueInAnyOrder(ctx context.Context, name string, most int) ([]delivery, error) {
	return pgx.CollectRows(r.DB.Query(ctx, `select message_id, stream, revision, probe, now() - queued_at, failures from deliveries
		where receiver = $1 and retry_at <= now() order by retry_at, revision limit $2`, name, most), pgx.RowToStructByPos[delivery])
}

// settle forgets letters that have arrived. If one of them had failed, the receiver is back, so the others need wait no longer.
func (r Receivers) settle(ctx context.Context, name string, done []id.Event) (err error) {
	if len(done) > 0 {
		_, err = r.DB.Exec(ctx, `with done as (delete from deliveries where receiver = $1 and message_id = any($2) returning failures)
			update deliveries set retry_at = now() where exists (select from done where failures > 0)
				and receiver = $1 and retry_at > now() and message_id <> all($2)`, name, done)
	}
	return err
}

// postpone doubles the pause before a letter's next try. That user's later ones wait with it.
func (r Receivers) postpone(ctx context.Context, name string, letter id.Event, why failure) error {
	_, err := r.DB.Exec(ctx, `update deliveries set failures = failures + 1, trouble = $3, problem = $4,
		retry_at = now() + least(interval '1s' * 2 ^ least(failures, 20), $5) where receiver = $1 and message_id = $2`,
		name, letter, why.trouble, why.Error(), why.longestPause)
	return err
}

// dropOrphans forgets what waits for a receiver that is gone.
func (r Receivers) dropOrphans(ctx context.Context, name string) error {
	_, err := r.DB.Exec(ctx, `delete from deliveries where receiver = $1 and not exists (select from receivers where id = $1)`, name)
	return err
}

// dueLetters is due with each delivery's letter. It settles those that have none any more, or have been tried for long enough.
func (r Relay) dueLetters(ctx context.Context, to receiver, users, each int) (ready []delivery, found bool, err error) {
	var due []delivery
	if _, isOwners := to.(owners); isOwners { // an address that an intruder has broken must not hold up her next
		due, err = r.Receivers.dueInAnyOrder(ctx, to.name(), users)
	} else {
		due, err = r.Receivers.due(ctx, to.name(), users, each)
	}
	if err != nil || len(due) == 0 {
		return nil, false, err
	}
	places := make([]eventstore.Place, len(due))
	for i, d := range due {
		places[i] = d.Place
	}
	stored, err := r.fetch(ctx, places)
	if err != nil {
		return nil, false, err
	}
	switch to.(type) {
	case *Webhook, owners: // only these letters hold personal data
		if err := r.Decoder.Open(ctx, stored); err != nil {
			return nil, false, err
		}
	}
	letters, dropped := map[id.Event]letter{}, []id.Event{}
	for _, s := range stored {
		for _, l := range to.lettersOf(s) {
			letters[l.id] = l
		}
	}
	for _, d := range due {
		if d.letter = letters[d.ID]; d.Probe != nil {
			d.letter = to.probe(d.ID, *d.Probe)
			d.letter.patience = probePatience
		}
		why := "its event is damaged or gone, or the receiver no longer asks for it"
		if d.letter.patience > 0 && d.Age > d.letter.patience && d.Failures > 0 {
			why = "it has failed for " + d.letter.patience.String()
		} else if d.letter.write != nil || d.letter.send != nil {
			ready = append(ready, d)
			continue
		}
		r.Log.ErrorContext(ctx, "a message will not be delivered", "receiver", to.name(), "stream", d.Stream, "revision", d.Revision,
			"why", why)
		dropped = append(dropped, d.ID)
	}
	return ready, true, r.Receivers.settle(ctx, to.name(), dropped)
}
