package admin

import (
	"cmp"
	"context"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/platform/throttle"
)

// Audit records what staff and machines read, and what they were refused.
type Audit struct {
	Journal    *journal.Journal
	FeedAudits *throttle.Limiter[FeedReader]
	Metrics    *telemetry.Metrics
}

// Record puts an access on record, with the refusal if there was one, and returns that refusal.
// It fails if it cannot write the record, and the caller must then disclose nothing.
func (s Audit) Record(ctx context.Context, admin commands.Admin, access events.AdminAccessed, refusal error) error {
	if err := s.record(ctx, admin, access, refusal); err != nil {
		return err
	}
	s.Metrics.AdminOperations.WithLabelValues(string(access.Operation)).Inc()
	return nil
}

// Change appends a change that is no account's to the admin's own stream.
func (s Audit) Change(ctx context.Context, admin commands.Admin, change events.Audited) error {
	if err := s.Journal.Audit(ctx, admin.Actor(), change); err != nil {
		return err
	}
	s.Metrics.AdminOperations.WithLabelValues(string(change.Access().Operation)).Inc()
	return nil
}

// Note records an access that comes before what it allows.
func (s Audit) Note(ctx context.Context, admin commands.Admin, access events.AdminAccessed) error {
	return s.Record(ctx, admin, access, nil)
}

// Before records an act, and only then does it. If it fails after all, a second record says so.
func (s Audit) Before(ctx context.Context, admin commands.Admin, access events.AdminAccessed, act func() error) error {
	if err := s.Note(ctx, admin, access); err != nil {
		return err
	}
	err := act()
	if err != nil {
		access.Refusal = commands.CodeOf(err)
		_ = s.Journal.Audit(ctx, admin.Actor(), &access) // the caller is told of the first failure
	}
	return err
}

// record records an access that changed no user, and returns how it went.
func (s Audit) record(ctx context.Context, admin commands.Admin, access events.AdminAccessed, result error) error {
	if result != nil {
		access.Refusal = commands.CodeOf(result)
		if access.Refusal == fault.Unavailable || access.Refusal == fault.Internal {
			return result // nothing was disclosed, and the store may be what failed
		}
	}
	return cmp.Or(s.Journal.Audit(ctx, admin.Actor(), &access), result)
}

// ByMachine records what a client does for no named person.
func (s Audit) ByMachine(ctx context.Context, clientID string, access events.AdminAccessed) error {
	return s.Journal.Audit(ctx, events.Actor{Kind: events.Machine, ClientID: clientID}, &access)
}

// FeedAuditRate is how often one reader's use of a feed is audited. Each poll would flood the log.
var FeedAuditRate = throttle.Rate{Count: 1, Period: 10 * time.Minute}

// FeedReader is a client that follows one feed from one address.
type FeedReader struct {
	ClientID string
	Feed     events.Operation
	Address  string
}

// Feed must succeed before a feed discloses anything.
func (s Audit) Feed(ctx context.Context, clientID string, access events.AdminAccessed) error {
	reader := FeedReader{clientID, access.Operation, journal.OriginOf(ctx).IPAddress}
	if onRecord := s.FeedAudits.Check(reader) != nil; onRecord {
		return nil
	}
	if err := s.ByMachine(ctx, clientID, access); err != nil {
		return err
	}
	_ = s.FeedAudits.Take(reader) // it fails only if another poll has just taken it
	return nil
}
