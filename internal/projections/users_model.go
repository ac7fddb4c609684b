package projections

import (
	"cmp"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// usersModel answers the admin's list of users, and the export. A sign-in has no row: a device on record makes an invited user Active.
var usersModel = &model{name: "users", tables: []*table{usersTable, statusesTable}, project: projectUsers}

func projectUsers(s events.Stored, into *rows) {
	switch e := s.Event.(type) {
	case *events.UserRegistered:
		into.add(userRow{s.Owner, s.At})
	case *events.UserImported:
		into.add(userRow{s.Owner, cmp.Or(e.CreatedAt, s.At)})
		into.add(statusRow{s.Owner, s.Revision, e.Status})
	case *events.UserStatusChanged:
		into.add(statusRow{s.Owner, s.Revision, e.Status})
	default:
	}
}

var usersTable = &table{
	name: "accounts", row: userRow{}, key: "user_id", ofUser: "user_id = $1", erasable: true,
	indexes: []string{"(created_at, user_id)"},
}

type userRow struct {
	UserID    id.User   `sql:"user_id uuid not null"`
	CreatedAt time.Time `sql:"created_at timestamptz not null"`
}

var statusesTable = &table{
	name: "account_statuses", row: statusRow{}, key: "user_id, revision", ofUser: "user_id = $1", erasable: true,
	indexes: []string{"(status) where status in ('Blocked', 'Archived')"},
}

type statusRow struct {
	UserID   id.User       `sql:"user_id uuid not null"`
	Revision uint64        `sql:"revision bigint not null"`
	Status   events.Status `sql:"status text not null"`
}

func (userRow) table() *table   { return usersTable }
func (statusRow) table() *table { return statusesTable }
