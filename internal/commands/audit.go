package commands

import (
	"cmp"
	"context"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

// Audited runs an admin's read, and refuses it if it cannot be audited.
// read may fill in whom the access turned out to concern.
func (s *Service) Audited(ctx context.Context, admin Admin, access events.AdminAccessed, read func(*events.AdminAccessed) error) error {
	readErr := read(&access)
	if err := s.audit(ctx, admin, access, readErr); err != nil {
		return err
	}
	s.Metrics.AdminOperations.WithLabelValues(string(access.Operation)).Inc()
	return nil
}

// audit records an access that changed no user, and returns how it went.
func (s *Service) audit(ctx context.Context, admin Admin, access events.AdminAccessed, result error) error {
	if result != nil {
		access.Refusal = CodeOf(result)
		if access.Refusal == fault.Unavailable || access.Refusal == fault.Internal {
			return result // nothing was disclosed, and the store may be what failed
		}
	}
	return cmp.Or(s.Journal.Audit(ctx, admin.actor(), &access), result)
}

// Admin is a person acting through a machine client.
type Admin struct {
	ID       id.User
	ClientID string
}

func (a Admin) actor() events.Actor {
	return events.Actor{Kind: events.Admin, ID: a.ID, ClientID: a.ClientID}
}
