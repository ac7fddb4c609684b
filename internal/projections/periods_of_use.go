package projections

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// periodOfUse is the time for which a family was used from one device and address.
type periodOfUse struct {
	family     id.Family
	generation uint32
	// from and until are its first use and its last. previous is the last use of the period before.
	from, until, previous time.Time
	deviceID, userAgent   string
	// place is the shortened hashes of the network and then the address.
	place string
	// onlyAddressChanged says that it began with an address change, and so has no sighting.
	onlyAddressChanged bool
	signedIn           bool
}

// periodsOfUse returns each user's periods, the earliest first.
func (m *ReadModels) periodsOfUse(ctx context.Context, users []id.User, index searchIndex) (map[id.User][]periodOfUse, error) {
	keys, err := m.vault.Keys(ctx, users)
	if err != nil {
		return nil, err
	}
	var (
		all           = map[id.User][]periodOfUse{}
		user          id.User
		s             periodOfUse
		sealed, place []byte
	)
	_, err = pgx.ForEachRow(m.queries[sightingsModel].Query(ctx, `
		with theirs as materialized (
			select id, user_id, position, created_at, substring(uuid_send(id) for $3) as family,
				expires_at > $2 and not exists (select from revocations where family_id = f.id offset 0) as signed_in
			from families f where user_id = any($1)
		)
		select user_id, id, generation, began, last_used, coalesce(previous_at, began), signed_in, only_address, device, place from (
			select f.user_id, f.id, f.position, f.created_at as last_used, signed_in,
				s.generation, s.created_at as began, previous_at, false as only_address, device, null as place
			from theirs f, lateral (select * from family_devices where family_id = f.id offset 0) s
			union all
			select f.user_id, f.id, f.position, f.created_at, signed_in, r.generation, occurred_at, left_at, true, null, network || address
			from address_changes r join theirs f using (user_id, family) where r.user_id = any($1)
		) periods order by user_id, position, generation`, users, m.now(), familySize),
		[]any{&user, &s.family, &s.generation, &s.from, &s.until, &s.previous, &s.signedIn, &s.onlyAddressChanged, &sealed, &place},
		func() error {
			earlier := all[user]
			if last := len(earlier) - 1; last >= 0 && earlier[last].family == s.family {
				earlier[last].until = s.previous
			} else {
				s.deviceID, s.userAgent = "", ""
			}
			if s.place = string(place); !s.onlyAddressChanged { // otherwise the device is that of the period before
				device := events.Personal[events.Device]{Sealed: sealed}
				_ = device.Open(keys[user]) // a damaged row is like no other
				network, address := index.placeOf(device.Value)
				s.deviceID, s.userAgent, s.place = device.Value.ID, device.Value.UserAgent, string(network)+string(address)
			}
			all[user] = append(earlier, s)
			return nil
		})
	for _, periods := range all {
		slices.SortStableFunc(periods, func(a, b periodOfUse) int { return a.from.Compare(b.from) })
	}
	return all, err
}

// firstUse returns when whoever used a family at a given time first appeared. An earlier period is theirs if it has their user agent,
// and also their family, device id or address. So a stolen token leads back to the theft, and not to the owner's sign-in.
func firstUse(periods []periodOfUse, family id.Family, at, notBefore time.Time) time.Time {
	type sign struct {
		userAgent, deviceID, place string
		family                     id.Family
	}
	theirs := map[sign]bool{}
	for _, s := range slices.Backward(periods) {
		session := sign{userAgent: s.userAgent, deviceID: s.deviceID, family: s.family}
		device, place := sign{userAgent: s.userAgent, deviceID: s.deviceID}, sign{userAgent: s.userAgent, place: s.place}
		if len(theirs) == 0 && s.family == family && !s.from.After(at) || theirs[session] ||
			!s.from.Before(notBefore) && (s.deviceID != "" && theirs[device] || s.place != "" && theirs[place]) {
			at, theirs[session], theirs[device], theirs[place] = s.from, true, true, true
		}
	}
	return at
}
