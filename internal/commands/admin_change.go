package commands

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// Change is what every change by an admin comes with.
type Change struct {
	Admin   Admin
	Key     id.IdempotencyKey
	User    id.User
	Comment string
}

func (c Change) request() user.AdminRequest {
	return user.AdminRequest{Admin: c.Admin.ID, Comment: c.Comment}
}

// Changed is the answer to a Change.
type Changed struct {
	events.AdminResult
	User     id.User
	Replayed bool
}

// operation is one kind of Change.
type operation struct {
	name    events.Operation
	session id.Session
	// variant tells apart requests that are alike in all else.
	variant string
	// parameters go into the audit.
	parameters events.Parameters
	// check runs outside the user's lock, and may be nil.
	check func(u *user.User, now time.Time) error
	// fenced runs check again if another admin's change gets in first.
	fenced bool
	decide func(u *user.User, now time.Time, result *events.AdminResult) ([]events.Event, error)
}

// change makes an operation idempotent and audited: its events, its answer and its audit are one append.
func (s *Changes) change(ctx context.Context, c Change, op operation) (Changed, error) {
	changed, err := s.changeOnce(ctx, c, op)
	if err != nil {
		attempt := events.AdminAccessed{Operation: op.name, UserID: c.User, SessionID: op.session, Parameters: op.parameters}
		return Changed{}, s.Audit.audit(ctx, c.Admin, attempt, err)
	}
	if !changed.Replayed {
		s.Metrics.AdminOperations.WithLabelValues(string(op.name)).Inc()
	}
	return changed, nil
}

// errLookAgain means that changes got in first which were not looked at.
var errLookAgain = errors.New("the change must be looked up again")

func (s *Changes) changeOnce(ctx context.Context, c Change, op operation) (Changed, error) {
	release, err := s.keysInUse.acquire(ctx, c.Key)
	if err != nil {
		return Changed{}, err
	}
	defer release()

	fingerprints := s.Keys.Fingerprints([]byte(op.name), c.User[:], op.session[:], []byte(op.variant), []byte(c.Comment))
	for {
		known, err := s.lookUp(ctx, c, op, fingerprints)
		if err != nil {
			return Changed{}, err
		}
		if changed, err := s.apply(ctx, c, op, fingerprints, known); !errors.Is(err, errLookAgain) {
			return changed, err
		}
	}
}

func (s *Changes) apply(ctx context.Context, c Change, op operation, fingerprints [][]byte, known lookedUp) (Changed, error) {
	var result events.AdminResult
	outcome, err := s.Journal.Update(ctx, byAdmin(c.Admin, c.User), func(u *user.User, now time.Time) ([]events.Event, error) {
		earlier, used := u.AnswerTo(c.Key, now)
		if known.answer != nil {
			earlier, used = *known.answer, true
		}
		switch {
		case used && slices.ContainsFunc(fingerprints, func(f []byte) bool { return bytes.Equal(f, earlier.Fingerprint) }):
			result = earlier.Result
			return nil, nil
		case used:
			return nil, fault.IdempotencyKeyReused
		case !u.HoldsAnswersSince(known.state) || op.fenced && u.AdminActedSince(known.state):
			return nil, errLookAgain
		}
		result = events.AdminResult{}
		decided, err := op.decide(u.Suspecting(known.suspects), now, &result)
		if err != nil {
			return nil, err
		}
		summarise(&result, u, decided, now)
		key := c.Key
		if result.Remaining != nil { // the same request must be able to finish it
			key = id.NewIdempotencyKey()
		}
		return append(decided, &events.AdminActed{
			Operation: op.name, SessionID: op.session, Key: key, Fingerprint: fingerprints[0], Result: result,
			Comment: events.Private(c.Comment), Parameters: op.parameters,
		}), nil
	})
	return Changed{AdminResult: result, User: c.User, Replayed: len(outcome.Events) == 0}, err
}

func summarise(result *events.AdminResult, before *user.User, decided []events.Event, now time.Time) {
	result.Status, result.RevokedSessionIDs = before.After(decided, now).Profile().Status, revokedBy(decided)
}

func revokedBy(decided []events.Event) (sessions []id.Session) {
	for _, event := range decided {
		if revoked, ok := event.(*events.SessionRevoked); ok {
			sessions = append(sessions, revoked.SessionID)
		}
	}
	return sessions
}
