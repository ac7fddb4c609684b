package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

// TimelineQuery picks a page of a user's history.
type TimelineQuery struct {
	User         id.User
	From, To     time.Time // To is excluded; zero means no bound
	FromRevision uint64
	Limit        int
}

// Timeline folds each device's routine refreshes into one entry, until something else happens to the account.
func (l *Ledger) Timeline(ctx context.Context, q TimelineQuery) (wire.Page[wire.Entry], error) {
	return l.timeline(ctx, l.replays, q)
}

func (l *Ledger) timeline(ctx context.Context, through throttle.Gate, q TimelineQuery) (page wire.Page[wire.Entry], err error) {
	page.Items = []wire.Entry{}
	runs := map[id.Family]int{}
	bookmark, _ := l.bookmarks.Get(q.User)
	if bookmark.tip.Length > q.FromRevision {
		bookmark = replayed{}
	}
	end, err := l.replay(ctx, through, q.User, bookmark, q.From, func(before *user.User, s events.Step) bool {
		if s.Revision < q.FromRevision || s.At.Before(q.From) || !q.To.IsZero() && !s.At.Before(q.To) {
			return true
		}
		entry := entryOf(before, s)
		addFacts(&entry, before, s)
		if entry.OccurredAt = cmp.Or(entry.OccurredAt, s.At); s.Damage != nil {
			entry.Problem = s.Damage.Problem
		}
		rotated, _ := s.Event.(*events.SessionRotated)
		routine := rotated != nil && rotated.Device.IsZero() && s.Damage == nil
		if i, running := runs[entry.FamilyID]; routine && running {
			absorb(&page.Items[i], entry)
			return true
		}
		if len(page.Items) == q.Limit {
			page.NextCursor = new(fmt.Sprint(s.Revision))
			return false
		}
		if routine {
			runs[entry.FamilyID], entry.Count, entry.Until = len(page.Items), 1, s.At
		} else {
			clear(runs)
		}
		page.Items = append(page.Items, entry)
		return true
	})
	if page.ChainIntact = &end.intact; err == nil && page.NextCursor != nil {
		l.bookmarks.Set(q.User, end)
	}
	return page, err
}

// addFacts gives as fields what a program would otherwise have to read from the summary.
func addFacts(entry *wire.Entry, before *user.User, s events.Step) {
	var proof events.Proof
	switch e := s.Event.(type) {
	case *events.UserSignedIn:
		if e.Via.IsZero() {
			entry.NewDevice, proof = !e.Returning, e.Proof()
		}
	case *events.SteppedUp:
		proof = e.Proof
	case *events.SessionRotated:
		was, _ := before.ActiveSession(id.SessionOf(entry.FamilyID, 0), s.At)
		is := entry.Device.Device
		entry.NewDevice = was.Device.ID != is.ID || was.Device.UserAgent != is.UserAgent
	case *events.UserStatusChanged:
		entry.Status = e.Status
	case *events.AdminActed:
		entry.UndoSince = e.Parameters[events.UndoSince]
	default:
	}
	if slices.Contains(proof.Methods(), events.SMS) {
		entry.CodeSentTo = before.Profile().Phone.E164()
	}
}

func absorb(e *wire.Entry, refresh wire.Entry) {
	e.Count++
	e.Summary = fmt.Sprintf("Refreshed %d times", e.Count)
	e.Until, e.SessionID, e.ExpiresAt = refresh.OccurredAt, refresh.SessionID, refresh.ExpiresAt
}
