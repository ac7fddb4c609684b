package projections

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgconn"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

// Once the log is archived, a session's row goes if it says nothing but when one routine refresh followed another. The
// first and the last at each place stay. The two queries that can need the others make them again from the user's stream.

// prunedBefore is a query for the time from which every row is there.
const prunedBefore = `(select pruned_before from read_models where name = 'sessions')`

// prunableSessions takes a table and a condition on families. Deleting these rows never changes which other rows can be pruned.
const prunableSessions = `select family_id, generation from (
		select *, lead(device is null) over (partition by family_id order by generation) as followed
		from %s where created_at < ` + prunedBefore + ` and %s
	) old where followed and device is null and generation > 0`

// Prune deletes the rows of sessions that were rotated before a time.
func (m *ReadModels) Prune(ctx context.Context, before time.Time) error {
	if _, err := m.db.Exec(ctx, `update read_models set pruned_before = greatest(pruned_before, $1) where name = $2`,
		before, SessionsModel); err != nil {
		return err
	}
	return pruneSessions(ctx, m.queries[sessionsModel].Exec, sessionsTable.name)
}

// pruneSessions takes a slice of the families at a time, so that no statement is long.
func pruneSessions(ctx context.Context, exec func(context.Context, string, ...any) (pgconn.CommandTag, error), table string) error {
	statement := fmt.Sprintf(`delete from %s where family_id between $1 and $2 and (family_id, generation) in (%s)`, table,
		fmt.Sprintf(prunableSessions, table, "family_id between $1 and $2"))
	for slice := range 256 {
		first, last := uuid.Nil, uuid.Max
		first[0], last[0] = byte(slice), byte(slice)
		if _, err := exec(ctx, statement, first, last); err != nil {
			return err
		}
	}
	return nil
}

// withRestored begins a query so that its table of sessions also has those of the rows that were pruned.
func withRestored(rows []sessionRow, query string, args ...any) (string, []any, error) {
	if len(rows) == 0 {
		return query, args, nil
	}
	encoded, err := json.Marshal(rows)
	return fmt.Sprintf(`
		with restored as materialized (
			select * from json_populate_recordset(null::sessions, $%d) r where device is null and created_at < %s
				and not exists (select from sessions where family_id = r.family_id and generation = r.generation)
		), sessions as not materialized (select * from sessions union all select * from restored)
		%s`, len(args)+1, prunedBefore, query), append(args, encoded), err
}

// sessionsInLog returns the rows that a user's stream gives, the oldest first.
func (m *ReadModels) sessionsInLog(ctx context.Context, owner id.User) (found []sessionRow, _ error) {
	made := &rows{byTable: map[*table][]row{}}
	for page, err := range eventstore.Pages(m.store.Read(ctx, events.UserStream(owner), 0)) {
		if err != nil {
			return nil, err
		}
		stored, err := m.decode(ctx, page)
		if err != nil {
			return nil, err
		}
		for _, s := range stored {
			projectSessions(s, made)
		}
	}
	for _, r := range made.byTable[sessionsTable] {
		found = append(found, r.(sessionRow))
	}
	return found, nil
}
