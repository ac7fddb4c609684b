package admin

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

// errLookAgain means that other changes got in between the look-up and the turn. For an undo, any of them outdates its baseline.
var errLookAgain = errors.New("the change must be looked up again")

// once makes the change, unless its idempotency key has an answer already.
func (a *attempt) once(ctx context.Context) (Changed, error) {
	release, err := a.keysInUse.acquire(ctx, a.IdempotencyKey)
	if err != nil {
		return Changed{}, err
	}
	defer release()

	session, variant := a.session(), ""
	if a.action.variant != nil {
		variant = a.action.variant(a.Change.Change)
	}
	fingerprints := a.Keys.Fingerprints([]byte(a.action.Audit), a.UserID[:], session[:], []byte(variant), []byte(a.Reason))
	for {
		known, err := a.lookUp(ctx, fingerprints)
		if err != nil {
			return Changed{}, err
		}
		if changed, err := a.apply(ctx, fingerprints, known); !errors.Is(err, errLookAgain) {
			return changed, err
		}
	}
}

func (a *attempt) apply(ctx context.Context, fingerprints [][]byte, known lookedUp) (Changed, error) {
	outcome, err := a.Journal.Update(ctx, commands.ByAdmin(a.Admin, a.UserID), func(u *user.User, now time.Time) ([]events.Event, error) {
		earlier, used := u.AnswerTo(a.IdempotencyKey, now)
		if known.answer != nil {
			earlier, used = *known.answer, true
		}
		switch {
		case used && slices.ContainsFunc(fingerprints, func(f []byte) bool { return bytes.Equal(f, earlier.Fingerprint) }):
			a.result = earlier.Result
			return nil, nil
		case used:
			return nil, fault.IdempotencyKeyReused
		case a.isOvertaken(u):
			return nil, fault.AccountChanged
		case !u.HoldsAnswersSince(known.state) || a.action.Mode == undoing && u.AdminActedSince(known.state):
			return nil, errLookAgain
		}
		a.result, a.now = events.AdminResult{}, now
		decided, err := a.action.rule(u.Suspecting(known.suspects), a)
		if err != nil {
			return nil, err
		}
		summarise(&a.result, u, decided, now)
		acted := a.acted()
		acted.Key, acted.Fingerprint, acted.Result = a.IdempotencyKey, fingerprints[0], a.result
		if a.result.Remaining != nil { // the same request must be able to finish it
			acted.Key = id.NewIdempotencyKey()
		}
		return append(decided, acted), nil
	})
	return Changed{AdminResult: a.result, User: a.UserID, Replayed: len(outcome.Events) == 0}, err
}

func summarise(result *events.AdminResult, before *user.User, decided []events.Event, now time.Time) {
	result.Status, result.RevokedSessionIDs = before.After(decided, now).Profile().Status, commands.RevokedBy(decided)
}

// lookedUp is what an admin's change needs to know, and a decision cannot find out.
type lookedUp struct {
	state *user.User
	// answer is the one that the key has had already, if any.
	answer *user.StoredAnswer
	// suspects are, for a damaged stream, the sessions that gateways have not been told to refuse.
	suspects []id.Session
}

func (a *attempt) lookUp(ctx context.Context, fingerprints [][]byte) (known lookedUp, _ error) {
	u, now, err := a.Journal.Read(ctx, commands.ByAdmin(a.Admin, a.UserID))
	if err != nil {
		return known, err
	}
	known.state, a.now = u, now
	if answer, used := u.AnswerTo(a.IdempotencyKey, now); used {
		known.answer = &answer
		return known, nil
	}
	use := a.ReadModels.KeyUse(ctx, a.IdempotencyKey, fingerprints)
	if use != projections.KeyUnused && !u.HoldsEveryAnswer(now) {
		if answer, used, err := a.Journal.FindAnswer(ctx, a.UserID, a.IdempotencyKey); used || err != nil {
			known.answer = &answer
			return known, err
		}
	}

	if u.Profile().Damaged || a.Damage.Lists(ctx, events.UserStream(a.UserID)) {
		known.suspects = a.ReadModels.UnrevokedSessions(ctx, a.UserID)
	}
	switch {
	case use == projections.KeyUsedOtherwise:
		return known, fault.IdempotencyKeyReused
	case !u.Exists() && a.action.Audit != events.InviteUser:
		return known, fault.UserNotFound
	case a.isOvertaken(u):
		return known, fault.AccountChanged
	case a.action.gather != nil:
		return known, a.action.gather(ctx, u.Suspecting(known.suspects), a)
	}
	return known, nil
}

// checkInviteKey keeps a used key from enrolling a number: it may be a replay for a person who was erased since.
func (s *Changes) checkInviteKey(ctx context.Context, key id.IdempotencyKey, number phone.Number) error {
	noRequest := [][]byte{} // so that any use counts
	if s.ReadModels.KeyUse(ctx, key, noRequest) != projections.KeyUsedOtherwise {
		return nil
	}
	owner, err := s.Vault.Find(ctx, number)
	if err == nil && owner.IsZero() {
		return fault.IdempotencyKeyReused
	}
	return err
}

// keyQueue lets one change at a time use an idempotency key, even for different users.
type keyQueue struct {
	holders sync.Map // of channels that close on release
}

func (q *keyQueue) acquire(ctx context.Context, key id.IdempotencyKey) (release func(), _ error) {
	released := make(chan struct{})
	for {
		holder, held := q.holders.LoadOrStore(key, released)
		if !held {
			return func() { q.holders.Delete(key); close(released) }, nil
		}
		select {
		case <-holder.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
