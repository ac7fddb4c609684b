package projections

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/wire"
	"pin.internal/identity/internal/platform/id"
)

// stay is the time from which a session was used from one place.
type stay struct {
	family id.Family
	from   time.Time
	events.Device
}

func (m *ReadModels) fillUndoSince(ctx context.Context, matches []wire.Match, notBefore time.Time) error {
	var users []id.User
	for _, match := range matches {
		if match.FirstUsedAt != nil {
			users = append(users, match.UserID)
		}
	}
	keys, err := m.vault.Keys(ctx, users)
	if err != nil || users == nil {
		return err
	}
	var (
		stays  = map[id.User][]stay{}
		user   id.User
		s      stay
		sealed []byte
	)
	if _, err := pgx.ForEachRow(m.queries[sessionsModel].Query(ctx, `select user_id, id, created_at, device from families f, lateral (
			select * from sessions where family_id = f.id and device is not null
			union select * from sessions where family_id = f.id and generation = 0
		) stays where user_id = any($1) order by created_at, position, generation`, users), []any{&user, &s.family, &s.from, &sealed},
		func() error {
			device := events.Personal[events.Device]{Sealed: sealed}
			_ = device.Open(keys[user]) // a damaged row is like no other
			s.Device = device.Value
			stays[user] = append(stays[user], s)
			return nil
		}); err != nil {
		return err
	}
	for i, match := range matches {
		if match.FirstUsedAt != nil {
			matches[i].UndoSince = new(firstStay(stays[match.UserID], match.FirstFamily, *match.FirstUsedAt, notBefore))
		}
	}
	return nil
}

// firstStay traces whoever used a session at a time back to their first. An earlier stay is theirs if it has their user agent,
// and also their session, device id or address. So a stolen token leads back to the theft, and not to the owner's sign-in.
func firstStay(stays []stay, family id.Family, at, notBefore time.Time) time.Time {
	var theirs []stay
	for _, s := range slices.Backward(stays) {
		isTheirs := func(known stay) bool {
			return s.UserAgent == known.UserAgent && (s.family == known.family && s.ID == known.ID ||
				!s.from.Before(notBefore) && (s.ID != "" && s.ID == known.ID || s.IPAddress != "" && s.IPAddress == known.IPAddress))
		}
		if theirs == nil && s.family == family && !s.from.After(at) || slices.ContainsFunc(theirs, isTheirs) {
			at = s.from
			if !slices.ContainsFunc(theirs, func(known stay) bool { return known.family == s.family && known.Device == s.Device }) {
				theirs = append(theirs, s)
			}
		}
	}
	return at
}
