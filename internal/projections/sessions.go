package projections

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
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
	App           events.App
	Bound         bool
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
	families, err := m.families(ctx, q, key)
	if err != nil {
		return nil, err
	}
	stream, stop := iter.Pull2(m.backwards(ctx, q.User, time.Time{}))
	defer stop()
	page, past := []Session{}, pastSessions{stream, map[id.Family][]Session{}}
	for _, f := range families {
		before := id.Generation(f.ID) + 1
		if id.FamilyOf(f.ID) == id.FamilyOf(q.After) {
			before = min(before, id.Generation(q.After))
		}
		if before > id.Generation(f.ID) && (q.Status == "" || q.Status == f.Status) {
			page = append(page, f.Session)
		}
		if q.Status == "" || q.Status == wire.Rotated {
			rotated, err := past.of(f, min(before, id.Generation(f.ID)), q.Limit-len(page))
			if err != nil {
				return nil, err
			}
			page = append(page, rotated...)
		}
		if len(page) == q.Limit {
			break
		}
	}
	return page, nil
}

// family is its newest session, and the generation since which it has had that device.
type family struct {
	Session
	moved uint32
}

// families returns enough of them for a page.
func (m *ReadModels) families(ctx context.Context, q SessionQuery, key *seal.Box) ([]family, error) {
	return pgx.CollectRows(m.queries[sessionsModel].Query(ctx, `
		select f.id, generation, status, created_at, expires_at, r.occurred_at, r.reason, r.revoked_by, platform, coalesce(app, ''), moved,
			bound is true, coalesce(device, (select device from family_devices where family_id = f.id and generation = 0))
		from families f
		left join lateral (select * from revocations where family_id = f.id order by position limit 1) r on true,
		lateral (select case when r.position is not null then 'Revoked' when expires_at <= $5 then 'Expired' else 'Active' end as status) s
		where f.user_id = $1 and ($3::uuid is null or f.position <= (select position from families where id = $3))
			and ($2 in ('', status) or $2 = 'Rotated' and generation > 0)
		order by f.position desc limit $4`, q.User, q.Status, id.FamilyOf(q.After), q.Limit+1, m.now()),
		func(row pgx.CollectableRow) (f family, err error) {
			var (
				generation uint32
				device     events.Personal[events.Device]
			)
			err = row.Scan(&f.ID, &generation, &f.Status, &f.CreatedAt, &f.ExpiresAt,
				&f.RevokedAt, &f.RevokedReason, &f.RevokedBy, &f.Platform, &f.App, &f.moved, &f.Bound, &device.Sealed)
			_ = device.Open(key) // a damaged row must not hide the others; verify names it
			f.ID, f.Device = id.SessionOf(id.Family(f.ID), generation), device.Value
			return f, err
		})
}

// pastSessions reads a stream backwards, only as far as it is asked to.
type pastSessions struct {
	next func() (events.Stored, error, bool)
	// read has the newest of a family first. Only a session that moved has its device.
	read map[id.Family][]Session
}

// of returns at most so many of a family's sessions before a generation, the newest first.
func (p pastSessions) of(f family, before uint32, limit int) (found []Session, _ error) {
	family, placed := id.FamilyOf(f.ID), 0
	for i := 0; before > 0 && placed < limit; i++ {
		for len(p.read[family]) == i {
			stored, err, more := p.next()
			if err != nil || !more {
				return found, err
			}
			if e, ok := SessionEventOf(stored); ok && e.Type != wire.SessionRevoked {
				s := Session{ID: e.SessionID, Status: wire.Rotated, CreatedAt: stored.At, ExpiresAt: e.ExpiresAt, Device: e.Device.Device}
				p.read[id.FamilyOf(s.ID)] = append(p.read[id.FamilyOf(s.ID)], s)
			}
		}
		s := p.read[family][i]
		generation := id.Generation(s.ID)
		if s.Platform, s.App, s.Bound = f.Platform, f.App, f.Bound; generation >= f.moved {
			s.Device = f.Device
		}
		if generation < before && len(found) < limit {
			found = append(found, s)
		}
		for ; placed < len(found) && (s.Device != events.Device{} || generation >= f.moved); placed++ {
			found[placed].Device = s.Device
		}
		if generation == 0 {
			break
		}
	}
	return found, nil
}

// SessionBelongsTo reports whether a session, in any state, is a user's.
func (m *ReadModels) SessionBelongsTo(ctx context.Context, session id.Session, owner id.User) (belongs bool, err error) {
	if err := m.await(ctx, sessionsModel); err != nil {
		return false, err
	}
	err = m.queries[sessionsModel].QueryRow(ctx, `select exists (select from families where id = $1 and generation >= $2 and user_id = $3)`,
		id.FamilyOf(session), id.Generation(session), owner).Scan(&belongs)
	return belongs, err
}

// AppSignIn returns the event that began a family, if that is an app's on a browser.
func (m *ReadModels) AppSignIn(ctx context.Context, family id.Family) (*events.UserSignedIn, error) {
	positions, err := pgx.CollectRows(m.queries[sessionsModel].Query(ctx,
		`select position from families where id = $1 and app <> $2`, family, events.HostedPages), pgx.RowTo[eventstore.Position])
	if err != nil || len(positions) == 0 {
		return nil, err
	}
	stored, err := m.eventsAt(ctx, positions)
	if signIn, ok := stored[positions[0]].Event.(*events.UserSignedIn); ok && !signIn.Via.IsZero() {
		return signIn, err
	}
	return nil, err
}

// OwnerOf fails with fault.SessionNotFound for a family that nobody has had.
func (m *ReadModels) OwnerOf(ctx context.Context, family id.Family) (owner id.User, err error) {
	if err = m.await(ctx, sessionsModel); err == nil {
		err = m.queries[sessionsModel].QueryRow(ctx, `select user_id from families where id = $1`, family).Scan(&owner)
	}
	if errors.Is(err, pgx.ErrNoRows) {
		err = fault.SessionNotFound
	}
	return owner, err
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
	_, _ = pgx.ForEachRow(m.queries[sessionsModel].Query(ctx, `select id, generation from families f
		where user_id = $1 and expires_at > $2 and not exists (select from revocations where family_id = f.id)
		order by position`, owner, m.now()), []any{&family, &generation}, func() error {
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
