package projections

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// staffModel has a row for each time that someone entered the console.
var staffModel = &model{name: "staff", tables: []*table{entriesTable}, project: projectStaff}

func projectStaff(s events.Stored, into *rows) {
	if e, ok := s.Event.(*events.AdminAccessed); ok && e.Operation == events.EnterConsole && e.Refusal == "" {
		into.add(entryRow{
			s.Position.Bytes(), s.At, s.Actor.ID, s.Actor.Name, s.Actor.Verified,
			e.Parameters[events.FullName], e.Parameters[events.StaffSessionID],
		})
	}
}

var entriesTable = &table{
	name: "staff_entries", row: entryRow{}, key: "position",
	indexes: []string{"(occurred_at)"},
}

type entryRow struct {
	Position   []byte    `sql:"position bytea not null"`
	OccurredAt time.Time `sql:"occurred_at timestamptz not null"`
	AdminID    id.User   `sql:"admin_id uuid not null"`
	Name       string    `sql:"name text not null"`
	Verified   bool      `sql:"verified boolean not null"`
	FullName   string    `sql:"full_name text not null"`
	SessionID  string    `sql:"session_id text not null"`
}

func (entryRow) table() *table { return entriesTable }
