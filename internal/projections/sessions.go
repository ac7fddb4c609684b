package projections

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/wire"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
)

// Session is one generation of a family.
type Session struct {
	ID            id.Session
	Status        wire.SessionStatus
	CreatedAt     time.Time
	ExpiresAt     time.Time
	RevokedAt     *time.Time
	RevokedReason *events.Reason
	RevokedBy     id.User
	Platform      events.Platform
	Device        events.Device
}

// SessionQuery picks a page of one user's sessions.
type SessionQuery struct {
	User   id.User
	Status wire.SessionStatus // or any
	After  id.Session         // the last of the page before
	Limit  int
}

// Sessions lists the newest sign-in first, and within a family the newest session first.
func (m *ReadModels) Sessions(ctx context.Context, q SessionQuery) ([]Session, error) {
	if err := m.await(ctx, sessionsModel); err != nil {
		return nil, err
	}
	key, err := m.vault.Key(ctx, q.User)
	if err != nil {
		return nil, err
	}
	page, pruned, err := m.sessionsWith(ctx, q, key, nil)
	if err != nil || !pruned {
		return page, err
	}
	restored, err := m.sessionsInLog(ctx, q.User)
	if err != nil {
		return nil, err
	}
	page, _, err = m.sessionsWith(ctx, q, key, slices.DeleteFunc(restored, func(r sessionRow) bool {
		return !slices.ContainsFunc(page, func(s Session) bool { return id.FamilyOf(s.ID) == r.FamilyID })
	}))
	return page, err
}

// sessionsWith also reports whether rows that belong on the page may have been pruned.
func (m *ReadModels) sessionsWith(
	ctx context.Context, q SessionQuery, key *seal.Box, restored []sessionRow,
) (page []Session, pruned bool, _ error) {
	query, args, err := withRestored(restored, `
		select f.id, s.generation, s.status, s.created_at, s.expires_at, r.occurred_at, r.reason, r.revoked_by, f.platform,
			(select d.device from sessions d where d.family_id = f.id and d.generation <= s.generation and d.device is not null
				order by d.generation desc limit 1),
			s.status = 'Rotated' and s.created_at < `+prunedBefore+`
				and not exists (select from sessions where family_id = f.id and generation = s.generation + 1)
		from families f
		cross join lateral (
			select generation, case
				when exists (select from revocations where family_id = f.id) then 'Revoked'
				when expires_at <= $6 then 'Expired'
				else 'Active' end as status
			from sessions where family_id = f.id order by generation desc limit 1
		) newest
		cross join lateral (
			select generation, created_at, expires_at,
				case when generation = newest.generation then newest.status else 'Rotated' end as status
			from sessions
			where family_id = f.id and $2 in ('', 'Rotated', newest.status)
				and generation >= case when $2 in ('', 'Rotated') then 0 else newest.generation end
				and generation <= least(newest.generation - ($2 = 'Rotated')::int, case when f.id = $3 then $4::bigint - 1 end)
			order by generation desc limit $5
		) s
		left join lateral (select * from revocations where family_id = f.id and s.status = 'Revoked' order by position limit 1) r on true
		where f.user_id = $1 and ($3::uuid is null or f.position <= (select position from families where id = $3))
		order by f.position desc, s.generation desc limit $5`,
		q.User, q.Status, id.FamilyOf(q.After), id.Generation(q.After), q.Limit, m.now())
	if err != nil {
		return nil, false, err
	}
	page, err = pgx.CollectRows(m.queries[sessionsModel].Query(ctx, query, args...), func(row pgx.CollectableRow) (s Session, err error) {
		var (
			afterGap   bool
			family     id.Family
			generation uint32
			device     events.Personal[events.Device]
		)
		if err := row.Scan(&family, &generation, &s.Status, &s.CreatedAt, &s.ExpiresAt,
			&s.RevokedAt, &s.RevokedReason, &s.RevokedBy, &s.Platform, &device.Sealed, &afterGap); err != nil {
			return s, err
		}
		_ = device.Open(key) // a damaged row must not hide the others; verify names it
		s.ID, s.Device, pruned = id.SessionOf(family, generation), device.Value, pruned || afterGap
		return s, nil
	})
	return page, pruned, err
}

// SessionBelongsTo reports whether a session, in any state, is a user's.
func (m *ReadModels) SessionBelongsTo(ctx context.Context, session id.Session, owner id.User) (belongs bool, err error) {
	if err := m.await(ctx, sessionsModel); err != nil {
		return false, err
	}
	err = m.queries[sessionsModel].QueryRow(ctx, `select exists (select from families f join sessions s on s.family_id = f.id
		where f.id = $1 and s.generation >= $2 and f.user_id = $3)`, id.FamilyOf(session), id.Generation(session), owner).Scan(&belongs)
	return belongs, err
}

// UnrevokedSessions returns a user's unexpired sessions that the gateways' feed lacks. It stands in the
// way of a revocation, so it does not wait for the read model, and returns none if that cannot be read.
func (m *ReadModels) UnrevokedSessions(ctx context.Context, owner id.User) (found []id.Session) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	var (
		family     id.Family
		generation uint32
	)
	_, _ = pgx.ForEachRow(m.queries[sessionsModel].Query(ctx, `select f.id, s.generation from families f
		cross join lateral (select * from sessions where family_id = f.id order by generation desc limit 1) s
		where f.user_id = $1 and s.expires_at > $2 and not exists (select from revocations where family_id = f.id)
		order by f.position`, owner, m.now()), []any{&family, &generation}, func() error {
		found = append(found, id.SessionOf(family, generation))
		return nil
	})
	return found
}

// NeverSignedIn returns those of the users who have no device on record. It does not wait, so it may name some who just have.
func (m *ReadModels) NeverSignedIn(ctx context.Context, users []id.User) ([]id.User, error) {
	return pgx.CollectRows(m.queries[sessionsModel].Query(ctx, `select user_id from vault v
		where user_id = any($1) and not exists (select from families where user_id = v.user_id)`, users), pgx.RowTo[id.User])
}
