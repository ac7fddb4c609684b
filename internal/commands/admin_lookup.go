package commands

import (
	"context"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

// lookedUp is what an admin's change needs to know, and a decision cannot find out.
type lookedUp struct {
	state *user.User
	// answer is the one that the key has had already, if any.
	answer *user.StoredAnswer
	// suspects are, for a damaged stream, the sessions that gateways have not been told to refuse.
	suspects []id.Session
}

func (s *Changes) lookUp(ctx context.Context, c Change, op operation, fingerprints [][]byte) (known lookedUp, _ error) {
	u, now, err := s.Journal.Read(ctx, byAdmin(c.Admin, c.User))
	if err != nil {
		return known, err
	}
	known.state = u
	if answer, used := u.AnswerTo(c.Key, now); used {
		known.answer = &answer
		return known, nil
	}
	use := s.ReadModels.KeyUse(ctx, c.Key, fingerprints)
	if use != projections.KeyUnused && !u.HoldsEveryAnswer(now) {
		if answer, used, err := s.Journal.FindAnswer(ctx, c.User, c.Key); used || err != nil {
			known.answer = &answer
			return known, err
		}
	}

	if u.Profile().Damaged || s.Damage.Lists(ctx, events.UserStream(c.User)) {
		known.suspects = s.ReadModels.UnrevokedSessions(ctx, c.User)
	}
	switch {
	case use == projections.KeyUsedOtherwise:
		return known, fault.IdempotencyKeyReused
	case !u.Exists() && op.name != events.InviteUser:
		return known, fault.UserNotFound
	case op.check != nil:
		return known, op.check(u.Suspecting(known.suspects), now)
	}
	return known, nil
}
