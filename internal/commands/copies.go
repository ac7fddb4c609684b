package commands

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/user"
)

// Copies puts on record that a bound token was shown without its key. Its limits keep a thief from filling the owner's stream.
type Copies struct {
	journal    *journal.Journal
	metrics    *telemetry.Metrics
	perShowing *throttle.Limiter[showing]
	perUser    *throttle.Limiter[id.User]
}

type showing struct {
	user    id.User
	family  id.Family
	token   events.TokenKind
	network events.Network
}

// NewCopies returns a Copies.
func NewCopies(j *journal.Journal, metrics *telemetry.Metrics, now func() time.Time) Copies {
	return Copies{
		j, metrics, throttle.NewLimiter[showing](throttle.Rate{Count: 1, Period: 10 * time.Minute}, now),
		throttle.NewLimiter[id.User](throttle.Rate{Count: 30, Period: time.Hour}, now),
	}
}

// Note returns nothing, since the caller is refused whether or not the record could be written.
func (c Copies) Note(ctx context.Context, owner id.User, shown events.ShownWithoutKey) {
	c.metrics.ShownWithoutKey.WithLabelValues(string(shown.Token)).Inc()
	if c.perShowing.Take(showing{owner, id.FamilyOf(shown.SessionID), shown.Token, journal.OriginOf(ctx).Network()}) != nil ||
		c.perUser.Take(owner) != nil {
		return
	}
	_, _ = c.journal.Update(ctx, Anonymously(owner), func(u *user.User, _ time.Time) ([]events.Event, error) {
		return u.NoteCopy(shown), nil
	})
}

// NoteDevice is Note for the device token of an attempt, if that has come without its key.
func (c Copies) NoteDevice(ctx context.Context, judged journal.Outcome, attempt user.Attempt) {
	if judged.User != nil && judged.User.SeesCopyIn(attempt, judged.At) {
		c.Note(ctx, judged.User.Profile().ID, events.ShownWithoutKey{Token: events.DeviceToken})
	}
}
