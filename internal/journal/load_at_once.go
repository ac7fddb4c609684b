package journal

import (
	"context"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

// wholeRow is all that a usual load needs.
type wholeRow struct {
	savedRow
	// tail begins with the snapshot's last event, or with the stream's first if there is no snapshot.
	tail []eventstore.Record
}

// loadAtOnce is the usual load of a user who is not in the cache: one query for her key, her snapshot and the few events since.
// It leaves everything else to the general load, with errDiverged.
func (j *Journal) loadAtOnce(ctx context.Context, userID id.User) (loaded, error) {
	row, err := j.wholeLoads.Ask(ctx, userID)
	if err != nil {
		return loaded{}, eventstore.Unavailable(err)
	}
	saved, err := j.open(userID, row.savedRow)
	if err != nil {
		return loaded{}, err
	}
	start, n := fromSnapshot(emptyStream(userID, saved.Key), saved.Snapshot), len(row.tail)
	isWhole := n > 0 && n < eventstore.LongTail && row.tail[0].Revision == start.anchor() &&
		row.tail[n-1].Revision == start.anchor()+uint64(n-1)
	if !isWhole {
		return loaded{}, errDiverged
	}
	current, err := j.fold(start, func(yield func(eventstore.Record, error) bool) {
		for _, record := range row.tail {
			if !yield(record, nil) {
				return
			}
		}
	}, everyStep)
	if err != nil {
		return loaded{}, err
	}
	return current, nil
}

func (j *Journal) readWhole(ctx context.Context, users []id.User) ([]wholeRow, error) {
	answers, streams := make([]wholeRow, len(users)), make([]string, len(users))
	for i, user := range users {
		streams[i] = events.UserStream(user)
	}
	var (
		n   int
		row savedRow
	)
	return answers, j.Live.(eventstore.Joiner).JoinTails(ctx, eventstore.Join{
		From: `unnest((select $1::uuid[]), (select $2::text[])) with ordinality as asked (u, s, n)
			cross join lateral (select wrapped_key, key from vault where user_id = u limit 1) listed
			left join lateral (select sealed, length from snapshots where user_id = u limit 1) saved on true,
			lateral (select greatest(length, 1) - 1) anchor (r)`, Args: []any{users, streams},
		Columns: `n, wrapped_key, key, case when revision = r then sealed end`, Into: []any{&n, &row.WrappedKey, &row.Under, &row.Snapshot},
	}, func(record eventstore.Record) {
		if answers[n-1].tail == nil {
			answers[n-1].savedRow = row
		}
		answers[n-1].tail = append(answers[n-1].tail, record)
	})
}
