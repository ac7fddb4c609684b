package admin

import (
	"cmp"
	"context"
	"time"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
)

// Defences keeps the deny list and closes findings. Each change is its own audit, and answers once the read model has it.
type Defences struct {
	Audit      Audit
	ReadModels *projections.ReadModels
	Now        func() time.Time
}

// Deny adds an entry, whose id is the change's idempotency key.
func (s Defences) Deny(ctx context.Context, c Change, source defence.Source, life time.Duration) (_ *wire.Denial, replayed bool, _ error) {
	denial := id.Denial(c.IdempotencyKey)
	added := &events.DenialAdded{
		Denial: denial, By: source.Kind(), Source: events.Private(source.String()), Comment: events.Private(c.Reason),
		Until: s.Now().Add(life).UTC().Truncate(time.Second),
	}
	stored, err := s.ReadModels.Denial(ctx, denial)
	if replayed = stored != nil; err == nil && !replayed {
		if err = s.Audit.Change(ctx, c.Admin, added); err == nil {
			stored, err = s.ReadModels.Denial(ctx, denial)
		}
	}
	switch {
	case err != nil || stored == nil:
		return nil, false, cmp.Or[error](err, fault.Unavailable)
	case stored.Source != wire.SourceOf(source.Kind(), source.String()) || stored.Reason != c.Reason ||
		(stored.Until.Sub(stored.AddedAt)-life).Abs() > 10*time.Second:
		return nil, false, s.Audit.Record(ctx, c.Admin, added.Access(), fault.IdempotencyKeyReused)
	}
	return stored, replayed, nil
}

// RemoveDenial lets a source in again, unless another entry covers it.
func (s Defences) RemoveDenial(ctx context.Context, c Change, denial id.Denial) (*wire.Denial, error) {
	removed := &events.DenialRemoved{Denial: denial, Comment: events.Private(c.Reason)}
	stored, err := s.ReadModels.Denial(ctx, denial)
	switch {
	case err != nil || stored == nil:
		return nil, s.Audit.Record(ctx, c.Admin, removed.Access(), cmp.Or[error](err, fault.NotFound))
	case stored.Removed:
		return stored, nil
	}
	removed.Source = events.Private(cmp.Or(stored.DeviceID, stored.IPAddress))
	if err := s.Audit.Change(ctx, c.Admin, removed); err != nil {
		return nil, err
	}
	return s.ReadModels.Denial(ctx, denial)
}

// CloseFinding closes a finding with a note. One that is already closed stays as it is.
func (s Defences) CloseFinding(ctx context.Context, c Change, finding id.Finding) (*wire.Finding, error) {
	closed := &events.FindingClosed{Finding: finding}
	found, err := s.ReadModels.Finding(ctx, finding)
	switch {
	case err != nil:
		return nil, s.Audit.Record(ctx, c.Admin, closed.Access(), err)
	case !mayClose(c.Admin, found):
		return nil, s.Audit.Record(ctx, c.Admin, closed.Access(), fault.Forbidden)
	case found.Status == wire.Closed:
		return found, nil
	case len(found.UserIDs) > 0:
		closed.UserID = found.UserIDs[0]
	}
	closed.Note = events.Private(c.Reason)
	if err := s.Audit.Change(ctx, c.Admin, closed); err != nil {
		return nil, err
	}
	return s.ReadModels.Finding(ctx, finding)
}

// mayClose lets nobody close a finding about themselves.
func mayClose(by commands.Admin, f *wire.Finding) bool {
	if f.Staff == nil {
		return by.May(staff.Contain)
	}
	return f.Staff.ID != by.ID && by.May(staff.Supervise)
}
