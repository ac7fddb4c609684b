package commands

import (
	"bytes"
	"context"

	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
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
	// check runs outside the user's lock, and may be nil.
	check  func(u *user.User, now time.Time) error
	decide func(u *user.User, now time.Time, result *events.AdminResult) ([]events.Event, error)
}

// change makes an operation idempotent and audited: its events, its answer and its audit are one append.
func (s *Service) change(ctx context.Context, c Change, op operation) (Changed, error) {
	changed, err := s.changeOnce(ctx, c, op)
	if err != nil {
		attempt := events.AdminAccessed{Operation: op.name, UserID: c.User, SessionID: op.session}
		return Changed{}, s.audit(ctx, c.Admin, attempt, err)
	}
	if !changed.Replayed {
		s.Metrics.AdminOperations.WithLabelValues(string(op.name)).Inc()
	}
	return changed, nil
}

func (s *Service) changeOnce(ctx context.Context, c Change, op operation) (Changed, error) {
	release, err := s.keysInUse.acquire(ctx, c.Key)
	if err != nil {
		return Changed{}, err
	}
	defer release()
	fingerprint := s.Keys.Fingerprints.Sum([]byte(op.name), c.User[:], op.session[:], []byte(op.variant), []byte(c.Comment))
	if err := s.checkChange(ctx, c, op, fingerprint); err != nil {
		return Changed{}, err
	}
	outcome, err := s.Journal.Update(ctx, c.User, c.Admin.actor(), func(u *user.User, now time.Time) ([]events.Event, error) {
		switch answer, used := u.AnswerTo(c.Key); {
		case used && bytes.Equal(answer.Fingerprint, fingerprint):
			return nil, nil // a replay
		case used:
			return nil, fault.IdempotencyKeyReused
		}
		acted := &events.AdminActed{
			Operation: op.name, SessionID: op.session, Key: c.Key, Fingerprint: fingerprint, Comment: events.Private(c.Comment),
		}
		decided, err := op.decide(u, now, &acted.Result)
		if err != nil {
			return nil, err
		}
		summarise(&acted.Result, u, decided, now)
		return append(decided, acted), nil
	})
	if err != nil {
		return Changed{}, err
	}
	answer, _ := outcome.User.AnswerTo(c.Key)
	return Changed{AdminResult: answer.Result, User: c.User, Replayed: len(outcome.Events) == 0}, nil
}

// checkChange does the look-ups that a decision cannot. A replay needs none.
func (s *Service) checkChange(ctx context.Context, c Change, op operation, fingerprint []byte) error {
	u, now, err := s.Journal.Read(ctx, c.User)
	if err != nil {
		return err
	}
	if _, used := u.AnswerTo(c.Key); used {
		return nil
	}
	switch {
	case s.ReadModels.KeyUsedOtherwise(ctx, c.Key, fingerprint):
		return fault.IdempotencyKeyReused
	case !u.Exists() && op.name != events.InviteUser:
		return fault.UserNotFound
	case op.check != nil:
		return op.check(u, now)
	}
	return nil
}

func summarise(result *events.AdminResult, before *user.User, decided []events.Event, now time.Time) {
	after := before.Clone()
	for _, event := range decided {
		after.Apply(event, now)
		if revoked, ok := event.(*events.SessionRevoked); ok {
			result.RevokedSessionIDs = append(result.RevokedSessionIDs, revoked.SessionID)
		}
	}
	result.Status = after.Profile().Status
}
