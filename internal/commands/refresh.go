package commands

import (
	"cmp"
	"context"
	"slices"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/user"
)

// Refresh rotates a session. A browser may present several tokens, some of them stale.
func (s *Service) Refresh(ctx context.Context, presented []secret.Text, from events.Device) (Grant, error) {
	bearer, err := s.pickRefreshToken(ctx, presented, byOwner)
	if err != nil {
		return Grant{}, err
	}
	throttled := s.PerFamily.Take(id.FamilyOf(bearer.Session))
	outcome, err := s.Journal.Update(ctx, anonymously(bearer.User), func(u *user.User, now time.Time) ([]events.Event, error) {
		// Only good tokens are throttled. Else a thief could hide a reuse by using up the allowance.
		if throttled != nil && u.AcceptsRefresh(bearer.Session, s.Policy, now) {
			return nil, throttled
		}
		return u.Refresh(bearer.Session, from, s.Policy, now)
	})
	if err != nil {
		if len(outcome.Events) > 0 {
			s.Log.WarnContext(ctx, "refresh-token-reused", "userId", bearer.User, "sessionId", bearer.Session)
		}
		return Grant{}, err
	}
	return s.grant(outcome, bearer.Session)
}

// pickRefreshToken prefers a token that is still good, so that a stale cookie beside it raises no alarm.
func (s *Service) pickRefreshToken(
	ctx context.Context, presented []secret.Text, request func(token.Bearer) journal.Request,
) (token.Bearer, error) {
	var genuine []token.Bearer
	for _, text := range presented {
		if bearer, ok := token.ParseRefresh(s.Keys.RefreshTokens, text); ok {
			genuine = append(genuine, bearer)
		}
	}
	if len(genuine) == 0 {
		return token.Bearer{}, fault.RefreshInvalid
	}
	if len(genuine) > 1 {
		slices.SortStableFunc(genuine, func(a, b token.Bearer) int {
			return cmp.Compare(id.Generation(b.Session), id.Generation(a.Session))
		})
		for _, bearer := range genuine {
			if u, now, err := s.Journal.Read(ctx, request(bearer)); err != nil || u.AcceptsRefresh(bearer.Session, s.Policy, now) {
				return bearer, err
			}
		}
	}
	return genuine[0], nil
}
