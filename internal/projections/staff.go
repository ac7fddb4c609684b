package projections

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// StaffNamed returns the first few who have entered the console under a name that holds a text, in any letter case.
func (m *ReadModels) StaffNamed(ctx context.Context, text string) ([]events.Person, error) {
	const most = 20
	if err := m.await(ctx, staffModel); err != nil {
		return nil, err
	}
	var (
		person events.Person
		names  string
		found  = []events.Person{}
	)
	_, err := pgx.ForEachRow(m.queries[staffModel].Query(ctx, `
		select admin_id, name, verified, name || ' ' || string_agg(distinct full_name, ' ')
		from staff_entries group by 1, 2, 3 order by 2, 1`), []any{&person.ID, &person.Name, &person.Verified, &names}, func() error {
		// Postgres's lower() depends on its locale.
		if len(found) < most && strings.Contains(strings.ToLower(names), strings.ToLower(text)) {
			found = append(found, person)
		}
		return nil
	})
	return found, err
}

// PersonOf returns whose a session is or was, or zero.
func (m *ReadModels) PersonOf(ctx context.Context, session id.StaffSession) (person id.User, _ error) {
	if err := m.await(ctx, staffModel); err != nil {
		return person, err
	}
	err := m.queries[staffModel].QueryRow(ctx, `select (select admin_id from staff_entries where session_id = $1 limit 1)`,
		session.String()).Scan(&person)
	return person, err
}

// Downloaded returns the accounts whose data someone has downloaded within a day, in that order.
func (m *ReadModels) Downloaded(ctx context.Context, by id.User, clientID string) ([]id.User, error) {
	if err := m.await(ctx, adminActionsModel); err != nil {
		return nil, err
	}
	return pgx.CollectRows(m.queries[adminActionsModel].Query(ctx, `select user_id from admin_actions
		where admin_id = $1 and occurred_at > $2 and operation = any($3) and refusal is null and user_id is not null and client_id = $4
		group by user_id order by (array_agg(position order by position))[1]`,
		by, m.now().Add(-defence.Day), events.Downloads, clientID), pgx.RowTo[id.User])
}

// Busy asks who has done something to unusually many accounts.
type Busy struct {
	Rule       events.Rule
	Operations []events.Operation
	// InADay and InABurst are how many accounts that takes, since the person's last finding under the rule was closed.
	InADay, InABurst int
	// Since leaves out whoever has done nothing from then on.
	Since time.Time
}

// BusyStaff returns those who have no open finding for it. It knows only those who have entered the console within a day.
func (m *ReadModels) BusyStaff(ctx context.Context, q Busy) ([]events.Person, error) {
	if err := cmp.Or(m.await(ctx, staffModel), m.await(ctx, adminActionsModel), m.await(ctx, findingsModel)); err != nil {
		return nil, err
	}
	return pgx.CollectRows(m.queries[staffModel].Query(ctx, `
		select e.* from (
			select distinct on (admin_id) admin_id, name, verified from staff_entries e
			where occurred_at > $1::timestamptz - interval '1h'
				and exists (select from admin_actions where admin_id = e.admin_id and occurred_at >= $2)
			order by admin_id, position desc
		) e, lateral (
			select count(*) filter (where c.id is null) as open,
				coalesce((array_agg(c.position order by c.position desc) filter (where c.id is not null))[1], '') as closed
			from findings f left join finding_closings c using (id) where f.rule = $3 and (f.staff->>'id')::uuid = e.admin_id
		) past, lateral (
			select count(*) as in_a_day, max(lately) as in_a_burst from (
				select count(*) over (order by min(occurred_at) range $7::interval preceding) as lately from admin_actions
				where admin_id = e.admin_id and occurred_at > $1 and position > closed
					and operation = any($4) and refusal is null and user_id is not null
				group by user_id
			) accounts
		) counts where open = 0 and (in_a_day >= $5 or in_a_burst >= $6)`,
		m.now().Add(-defence.Day), q.Since, q.Rule, q.Operations, q.InADay, q.InABurst, defence.Burst), pgx.RowToStructByPos[events.Person])
}
