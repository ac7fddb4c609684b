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

var entriesTable = &table{name: "staff_entries", key: "position", schema: `
		create table staff_entries (
			position    bytea primary key,
			occurred_at timestamptz not null,
			admin_id    uuid not null,
			name        text not null,
			verified    boolean not null,
			full_name   text not null,
			session_id  text not null
		);
		create index on staff_entries (occurred_at);`}

type entryRow struct {
	Position   bytea     `json:"position"`
	OccurredAt time.Time `json:"occurred_at"`
	AdminID    id.User   `json:"admin_id"`
	Name       string    `json:"name"`
	Verified   bool      `json:"verified"`
	FullName   string    `json:"full_name"`
	SessionID  string    `json:"session_id"`
}

func (entryRow) table() *table { return entriesTable }
