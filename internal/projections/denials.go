package projections

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

const inForce = `until > $1 and id not in (table lifted_denials)`

// Denials returns those that are in force, the oldest first. Given one, it returns those that came after it.
func (m *ReadModels) Denials(ctx context.Context, after id.Denial) ([]wire.Denial, error) {
	if err := m.await(ctx, denialsModel); err != nil {
		return nil, err
	}
	return m.denials(ctx, inForce+` and position > coalesce((select position from denials where id = $2), '')`, m.now(), after)
}

// Denial returns one, in force or not, or nil.
func (m *ReadModels) Denial(ctx context.Context, denial id.Denial) (*wire.Denial, error) {
	if err := m.await(ctx, denialsModel); err != nil {
		return nil, err
	}
	found, err := m.denials(ctx, `id = $1`, denial)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

// CopyDenials brings a list up to date, if it has changed since the version that an earlier call returned. The first call passes -1.
func (m *ReadModels) CopyDenials(ctx context.Context, into *defence.DenyList, known int) (version int, err error) {
	err = m.queries[denialsModel].QueryRow(ctx,
		`select (select count(*) from denials) + (select count(*) from lifted_denials)`).Scan(&version)
	if err != nil || version == known {
		return known, err
	}
	found, err := m.denials(ctx, inForce, m.now())
	if err != nil {
		return known, err
	}
	all := make([]defence.Denial, len(found))
	for i, d := range found {
		all[i] = defence.Denial{Source: SourceOf(d.Source), Until: d.Until}
	}
	into.Set(all)
	return version, nil
}

func (m *ReadModels) denials(ctx context.Context, where string, args ...any) ([]wire.Denial, error) {
	key := m.keys.Service()
	rows := m.queries[denialsModel].Query(ctx, `select id, occurred_at, admin_id, until, id in (table lifted_denials), approved,
		kind, source, comment from denials where `+where+` order by position`, args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (d wire.Denial, _ error) {
		var (
			kind           events.SourceKind
			source, reason events.Personal[string]
		)
		err := row.Scan(&d.ID, &d.AddedAt, &d.AdminUserID, &d.Until, &d.Removed, &d.Approved, &kind, &source.Sealed, &reason.Sealed)
		_, _ = source.Open(key), reason.Open(key) // one edited row must not void the list; verify names it
		d.Source, d.Reason = wire.SourceOf(kind, source.Value), reason.Value
		return d, err
	})
}

// Reach counts the accounts that a source has touched, and the sessions that are there now.
func (m *ReadModels) Reach(ctx context.Context, source defence.Source) (wire.Reach, error) {
	if err := cmp.Or(m.await(ctx, sightingsModel), m.await(ctx, sessionsModel)); err != nil {
		return wire.Reach{}, err
	}
	return underOneKey(ctx, m, func(index searchIndex) (wire.Reach, error) {
		terms := termsWithin(source)
		h := index.hashAll(terms)
		reach := wire.Reach{Source: wire.SourceOf(source.Kind(), source.String())}
		err := m.queries[sightingsModel].QueryRow(ctx, fmt.Sprintf(`with met as (
				select user_id, family_id, generation from sightings where %[1]s = any($1)
				union all
				select user_id, (select id from families where id `+inFamilyRange+` and user_id = r.user_id limit 1), generation
				from address_changes r where network = any($2) and (address = any($3) or $3 is null)
			)
			select count(distinct user_id), count(distinct family_id) filter (where generation is not null
				and exists (select from families where id = met.family_id and expires_at > $4)
				and not exists (select from revocations where family_id = met.family_id)
				and not exists (select from sightings where family_id = met.family_id and generation > met.generation)
				and ($2 is null or not exists (select from address_changes where user_id = met.user_id
					and family = substring(uuid_send(met.family_id) for %[2]d) and generation > met.generation)))
			from met`, terms[0].Kind, familySize), h.sightings, h.networks, h.addresses, m.now(),
		).Scan(&reach.Accounts, &reach.ActiveSessions)
		return reach, err
	})
}

// SourceOf reads a source as the deny list spells it.
func SourceOf(s wire.Source) defence.Source {
	return defence.ParseSource(s.Kind(), cmp.Or(s.DeviceID, s.IPAddress))
}

// SignedInFrom counts the accounts that have had a session at any of some sources.
// Those that a source has only guessed at lose nothing by its denial.
func (m *ReadModels) SignedInFrom(ctx context.Context, sources []defence.Source) (int, error) {
	if err := m.await(ctx, sightingsModel); err != nil {
		return 0, err
	}
	return underOneKey(ctx, m, func(index searchIndex) (int, error) {
		accounts := map[id.User]bool{}
		for _, source := range sources {
			var (
				terms   = termsWithin(source)
				h       = index.hashAll(terms)
				account id.User
			)
			if _, err := pgx.ForEachRow(m.queries[sightingsModel].Query(ctx, fmt.Sprintf(`
				select user_id from sightings where %s = any($1) and generation is not null
				union
				select user_id from address_changes where network = any($2) and (address = any($3) or $3 is null)`, terms[0].Kind),
				h.sightings, h.networks, h.addresses), []any{&account}, func() error {
				accounts[account] = true
				return nil
			}); err != nil {
				return 0, err
			}
		}
		return len(accounts), nil
	})
}
