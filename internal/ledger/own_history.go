package ledger

import (
	"context"
	"math"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

// withheld are the staff's own records. A person must not learn of a legal hold or a finding from their export.
var withheld = []string{events.Name(&events.AdminActed{}), events.Name(&events.LegalHoldSet{}), events.Name(&events.NamedInFinding{})}

var errInHand = fault.RateLimited.RetryAfter(time.Second)

// OwnHistory returns a user's whole timeline, without who the staff are, where they worked from and what they noted.
func (l *Ledger) OwnHistory(ctx context.Context, userID id.User) (history []wire.OwnEntry, _ error) {
	if _, already := l.inHand.LoadOrStore(userID, nil); already {
		return nil, errInHand
	}
	defer l.inHand.Delete(userID)
	page, err := l.timeline(ctx, l.ownHistories, TimelineQuery{User: userID, Limit: math.MaxInt})
	for _, e := range page.Items {
		if !slices.Contains(withheld, e.Type) && e.Problem == "" {
			history = append(history, ownEntryOf(e))
		}
	}
	return history, err
}

func ownEntryOf(e wire.Entry) wire.OwnEntry {
	own := wire.OwnEntry{OccurredAt: e.OccurredAt, Type: e.Type, Summary: e.Summary, ByStaff: e.Actor.IsStaff()}
	if !own.ByStaff {
		own.Comment, own.Origin = e.Comment, e.Origin.Device
	} else if !e.ApprovalID.IsZero() { // the words are those that she was shown, and a client is no member of staff
		own.Comment, own.ByStaff = e.Comment, e.Actor.Kind != events.Machine
	}
	return own
}
