package projections

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

// rankedBy says, for a kind of term, what stands for it in sightings, and which query gives the same for the address changes r.
var rankedBy = map[TermKind]struct{ sighting, addressChanges string }{ //nolint:exhaustive // nothing is ranked by email
	Address: {
		fmt.Sprintf(`substring(address for %d) || substring(network for %d)`, addressSize, networkSize),
		`select address || network, user_id from r`,
	},
	Network: {fmt.Sprintf(`substring(network for %d)`, networkSize), `select network, user_id from r`},
	DeviceID: {`device`, `select (select device from sightings where family_id ` + inFamilyRange + `
		and user_id = r.user_id and generation < r.generation order by generation desc limit 1), user_id from r`},
}

func (i searchIndex) rankKey(device events.Device, by TermKind) []byte {
	if by == DeviceID {
		return i.hash(termOf(device, by))
	}
	network, address := i.placeOf(device)
	if by == Network {
		return network
	}
	return slices.Concat(address, network)
}

// ranked has only a hash, so its value comes from one of its events in the period: a sighting's if it has one, or else one of a user's.
type ranked struct {
	wire.Rank
	key      []byte
	sighting eventstore.Position
	user     id.User
}

// Rankings returns those that touched the most accounts within f's period. Routine refreshes do not count.
func (m *ReadModels) Rankings(ctx context.Context, by TermKind, f Filter) ([]wire.Rank, error) {
	if err := m.await(ctx, sightingsModel); err != nil {
		return nil, err
	}
	return underOneKey(ctx, m, func(index searchIndex) ([]wire.Rank, error) {
		top, err := m.rank(ctx, by, f)
		if err != nil {
			return nil, err
		}
		ranks, samples := make([]wire.Rank, len(top)), []eventstore.Position{}
		for _, r := range top {
			if r.sighting != (eventstore.Position{}) {
				samples = append(samples, r.sighting)
			}
		}
		stored, err := m.eventsAt(ctx, samples)
		for i := 0; err == nil && i < len(top); i++ {
			from := stored[top[i].sighting].Origin().Value
			if top[i].sighting == (eventstore.Position{}) {
				from, err = m.originOf(ctx, top[i].user, f.From, func(d events.Device) bool {
					return bytes.Equal(index.rankKey(d, by), top[i].key)
				})
			}
			ranks[i] = top[i].Rank
			ranks[i].Value = termOf(from, by).Value
		}
		return ranks, err
	})
}

func (m *ReadModels) rank(ctx context.Context, by TermKind, f Filter) ([]ranked, error) {
	c := f.conditions("")
	return pgx.CollectRows(m.queries[sightingsModel].Query(ctx, fmt.Sprintf(`
		with r as (select * from address_changes%[3]s), met as (
			select %[1]s as hash, user_id, sign_ins, failures, changes, encode(position, 'hex') collate "C" as position from sightings%[3]s
			union all select *, 0, 0, 0, repeat('0', 32) from (%[2]s) moved
		)
		select hash, count(distinct user_id) as accounts, sum(sign_ins), sum(failures) as failures, sum(changes),
			decode(max(position), 'hex'), max(user_id::text collate "C")::uuid
		from met where hash is not null group by hash order by accounts desc, failures desc, hash limit %[4]d`,
		rankedBy[by].sighting, rankedBy[by].addressChanges, c.where(), f.Limit), c.args...,
	), func(row pgx.CollectableRow) (r ranked, err error) {
		err = row.Scan(&r.key, &r.Accounts, &r.SignIns, &r.Failures, &r.Changes, &r.sighting, &r.user)
		return r, err
	})
}

// originOf returns the latest place that a user was at since a time, of those that are wanted.
func (m *ReadModels) originOf(ctx context.Context, user id.User, since time.Time, wanted func(events.Device) bool) (events.Device, error) {
	for s, err := range m.backwards(ctx, user, since) {
		if from := s.Origin().Value; err != nil || wanted(from) {
			return from, err
		}
	}
	return events.Device{}, nil
}
