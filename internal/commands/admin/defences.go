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
	denial := id.Denial(c.Key)
	access := events.AdminAccessed{
		Operation: events.AddDenial, Sought: events.Private(source.String()), Comment: events.Private(c.Comment),
		Parameters: events.Parameters{
			events.DenialID: denial.String(), events.DeniedBy: string(source.Kind()),
			events.DeniedUntil: s.Now().Add(life).UTC().Format(time.RFC3339),
		},
	}
	stored, err := s.ReadModels.Denial(ctx, denial)
	if replayed = stored != nil; err == nil && !replayed {
		if err = s.Audit.Note(ctx, c.Admin, access); err == nil {
			stored, err = s.ReadModels.Denial(ctx, denial)
		}
	}
	switch {
	case err != nil || stored == nil:
		return nil, false, cmp.Or[error](err, fault.Unavailable)
	case stored.Source != wire.SourceOf(source.Kind(), source.String()) || stored.Reason != c.Comment ||
		(stored.Until.Sub(stored.AddedAt)-life).Abs() > 10*time.Second:
		return nil, false, s.Audit.Refuse(ctx, c.Admin, access, fault.IdempotencyKeyReused)
	}
	return stored, replayed, nil
}

// RemoveDenial lets a source in again, unless another entry covers it.
func (s Defences) RemoveDenial(ctx context.Context, c Change, denial id.Denial) (*wire.Denial, error) {
	access := events.AdminAccessed{
		Operation: events.RemoveDenial, Comment: events.Private(c.Comment), Parameters: events.Parameters{events.DenialID: denial.String()},
	}
	stored, err := s.ReadModels.Denial(ctx, denial)
	switch {
	case err != nil || stored == nil:
		return nil, s.Audit.Refuse(ctx, c.Admin, access, cmp.Or[error](err, fault.NotFound))
	case stored.Removed:
		return stored, nil
	}
	access.Sought = events.Private(cmp.Or(stored.DeviceID, stored.IPAddress))
	if err := s.Audit.Note(ctx, c.Admin, access); err != nil {
		return nil, err
	}
	return s.ReadModels.Denial(ctx, denial)
}

// CloseFinding leaves one that is closed as it is. The note is sealed with the key of the first account, so that erasure reaches it.
func (s Defences) CloseFinding(ctx context.Context, c Change, finding id.Finding) (*wire.Finding, error) {
	access := events.AdminAccessed{Operation: events.CloseFinding, Parameters: events.Parameters{events.FindingID: finding.String()}}
	found, err := s.ReadModels.Finding(ctx, finding)
	switch {
	case err != nil:
		return nil, s.Audit.Refuse(ctx, c.Admin, access, err)
	case !mayClose(c.Admin, found):
		return nil, s.Audit.Refuse(ctx, c.Admin, access, fault.Forbidden)
	case found.Status == wire.Closed:
		return found, nil
	case len(found.UserIDs) > 0:
		access.UserID = found.UserIDs[0]
	}
	access.Comment = events.Private(c.Comment)
	if err := s.Audit.Note(ctx, c.Admin, access); err != nil {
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
