package ledger

import (
	"context"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/platform/id"
)

// keyCheck finds a person whose key is gone though nobody erased them. That blanks their history without breaking a hash.
type keyCheck struct {
	*Ledger
	keyless map[id.User]bool
}

func (c keyCheck) check(ctx context.Context, stored []events.Stored) error {
	var opened []id.User
	for _, s := range stored {
		if s.Revision == 0 && s.Stream == events.UserStream(s.Owner) {
			opened = append(opened, s.Owner)
		}
	}
	keys, err := c.Vault.Keys(ctx, opened)
	for _, userID := range opened {
		if keys[userID] == nil {
			c.keyless[userID] = true
		}
	}
	for _, s := range stored {
		if _, erased := s.Event.(*events.UserErased); erased {
			delete(c.keyless, s.Owner)
		}
	}
	return err
}

// finish looks at each stream again, since an erasure may have come during the walk.
func (c keyCheck) finish(ctx context.Context, report *casefile.Report) error {
	for userID := range c.keyless {
		if len(report.Flaws) == casefile.MaxFlaws {
			break
		}
		stream, erased := events.UserStream(userID), false
		for record, err := range c.Store.Read(ctx, stream, 0) {
			if err != nil {
				return err
			}
			erased = erased || record.Type == events.Name(&events.UserErased{})
		}
		if !erased && !report.Names(stream) {
			report.AddLast(casefile.Flaw{Stream: stream, Problem: "the vault has no key for this user, who was not erased"})
		}
	}
	return nil
}
