package report

import (
	"time"

	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

// Lane is one device's session, from its sign-in to its end.
type Lane struct {
	First Event     `json:"first"`
	End   time.Time `json:"end"`
	// Outcome is Active, Expired or the reason of Revocation.
	Outcome    string  `json:"outcome"`
	Revocation *Event  `json:"-"`
	Moves      []Event `json:"-"`
}

func lanesOf(history []Event, now time.Time) []*Lane {
	lanes, byFamily := []*Lane{}, map[id.Family]*Lane{}
	for _, e := range history {
		if lane := byFamily[id.FamilyOf(e.Origin.SessionID)]; lane != nil && e.Elsewhere {
			onLane := e
			onLane.Mark = moved
			lane.Moves = append(lane.Moves, onLane)
		}
		if e.FamilyID.IsZero() || e.ExpiresAt.IsZero() && e.RevokedReason == "" {
			continue
		}
		lane := byFamily[e.FamilyID]
		if lane == nil { // usually a sign-in, but that may be lost
			lane = &Lane{First: e}
			lanes, byFamily[e.FamilyID] = append(lanes, lane), lane
		}
		lane.follow(e, now)
	}
	return lanes
}

func (l *Lane) follow(e Event, now time.Time) {
	if e.Mark == moved && !e.Elsewhere {
		l.Moves = append(l.Moves, e)
	}
	switch {
	case l.Revocation != nil:
	case e.RevokedReason != "":
		l.End, l.Outcome, l.Revocation = e.OccurredAt, string(e.RevokedReason), &e
	case e.ExpiresAt.After(now):
		l.End, l.Outcome = now, string(wire.Active)
	default:
		l.End, l.Outcome = e.ExpiresAt, string(wire.Expired)
	}
}
