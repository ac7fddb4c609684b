package requests

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
)

// widestAlone is a /16. A wider denial keeps out customers who have never been there yet.
const widestAlone = 256

// Download puts one on record, or refuses it if it needs an approval that it lacks. A machine client needs none.
func (s Requests) Download(ctx context.Context, by commands.Admin, access events.AdminAccessed) error {
	if by.Desk == nil || access.UserID.IsZero() { // the whole log's file has no personal data
		return s.Changes.Audit.Note(ctx, by, access)
	}
	return s.inTurn(ctx, by, func() error {
		downloaded, err := s.Changes.ReadModels.Downloaded(ctx, by.ID, by.ClientID)
		if free := s.Limits.Downloads; err == nil && len(downloaded) >= free && !slices.Contains(downloaded[:free], access.UserID) {
			by.ApprovedBy, err = s.approverOfDownload(ctx, by, access.UserID)
		}
		return s.Changes.Audit.Record(ctx, by, access, err)
	})
}

func (r *record) allowsDownloadAt(now time.Time) bool {
	return r.Action == wire.Download && (r.Status == wire.Running || r.Status == wire.Done) && now.Sub(r.DecidedAt) < Life
}

func (s Requests) approverOfDownload(ctx context.Context, by commands.Admin, account id.User) (events.Person, error) {
	recent, err := s.recentOf(ctx, by.ID)
	if err != nil {
		return events.Person{}, err
	}
	for _, r := range recent {
		if r.allowsDownloadAt(s.Now()) && r.isOf(by) && slices.Contains(r.Accounts, wire.Target{UserID: account}) {
			return r.Decider, nil
		}
	}
	return events.Person{}, fault.ApprovalRequired
}

// Deny is Defences.Deny, unless that takes two people. It never does for a machine client.
func (s Requests) Deny(
	ctx context.Context, c admin.Change, source defence.Source, life time.Duration,
) (denial *wire.Denial, replayed bool, err error) {
	if c.Admin.Desk == nil {
		return s.Defences.Deny(ctx, c, source, life)
	}
	err = s.inTurn(ctx, c.Admin, func() error {
		earlier, err := s.Changes.ReadModels.Denial(ctx, id.Denial(c.IdempotencyKey))
		if err != nil {
			return err
		}
		if needed, err := s.DenialNeedsApproval(ctx, c.Admin, source); err != nil {
			return err
		} else if needed && earlier == nil {
			return s.Changes.Audit.Record(ctx, c.Admin, events.AdminAccessed{
				Operation: events.AddDenial, Sought: events.Private(source.String()), Comment: events.Private(c.Reason),
				Parameters: events.Parameters{events.DeniedBy: string(source.Kind())},
			}, fault.ApprovalRequired)
		}
		denial, replayed, err = s.Defences.Deny(ctx, c, source, life)
		return err
	})
	return denial, replayed, err
}

// DenialNeedsApproval reports whether a source reaches too far, with those that the person has denied alone and that are still in force.
func (s Requests) DenialNeedsApproval(ctx context.Context, by commands.Admin, source defence.Source) (bool, error) {
	inForce, err := s.Changes.ReadModels.Denials(ctx, id.Denial{})
	if err != nil {
		return false, err
	}
	sources, width := []defence.Source{source}, source.Width()
	for _, d := range inForce {
		if other := projections.SourceOf(d.Source); d.AdminUserID == by.ID && !d.Approved && !slices.Contains(sources, other) {
			sources, width = append(sources, other), width+other.Width()
		}
	}
	if width > widestAlone {
		return true, nil
	}
	accounts, err := s.Changes.ReadModels.SignedInFrom(ctx, sources)
	return accounts > s.Limits.DeniedAccounts, err
}

// inTurn lets one person do one thing at a time, on all replicas together, so that each counts what came before it.
func (s Requests) inTurn(ctx context.Context, by commands.Admin, do func() error) error {
	return s.Turns.InTransaction(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `select set_config('idle_in_transaction_session_timeout', '1min', true),
			pg_advisory_xact_lock('staff_requests'::regclass::oid::integer, hashtext($1))`, by.ID.String()); err != nil {
			return err
		}
		return do()
	})
}
