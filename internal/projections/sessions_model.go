package projections

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// sessionsModel answers the admin's list of sessions, the ledger of revocations and the gateways' feed.
// A device has one row, for its newest session. Those that were rotated are read from the user's stream.
var sessionsModel = &model{
	name: SessionsModel, tables: []*table{familiesTable, familyDevicesTable, revocationsTable}, project: projectSessions,
	newestRow: `select position from revocations r where r.position <= read_models.position order by position desc limit 1`,
}

// SessionsModel is the name of the read model that gateways depend on.
const SessionsModel = "sessions"

func projectSessions(s events.Stored, into *rows) {
	switch e := s.Event.(type) {
	case *events.UserSignedIn:
		into.add(familyDeviceRow{FamilyID: id.FamilyOf(e.SessionID), CreatedAt: s.At, Device: e.Device.Sealed})
		if f := into.family(e.SessionID); f.CreatedAt.IsZero() {
			f.UserID, f.Position, f.Platform, f.CreatedAt, f.ExpiresAt = s.Owner, s.Position.Bytes(), e.Platform, s.At, e.ExpiresAt
			f.App, f.Bound = e.App, !e.Key.IsZero()
		}
	case *events.SessionRotated:
		f, generation := into.family(e.SessionID), id.Generation(e.SessionID)
		if generation <= f.Generation {
			return
		}
		if !e.Device.IsZero() {
			if f.Moved, f.Device = generation, e.Device.Sealed; e.LeftAt.IsZero() {
				into.add(familyDeviceRow{f.ID, generation, s.At, f.CreatedAt, f.Device})
			}
		}
		f.Generation, f.CreatedAt, f.ExpiresAt = generation, s.At, e.ExpiresAt
	case *events.SessionRevoked:
		into.add(revocationRow{
			Position: s.Position.Bytes(), EventID: s.ID, OccurredAt: s.At, UserID: e.UserID,
			SessionID: e.SessionID, FamilyID: id.FamilyOf(e.SessionID), Reason: e.Reason,
			RevokedBy: e.By, ClientID: s.Actor.ClientID, Comment: e.Comment.Sealed, TraceID: s.TraceID(), LostEvents: e.LostEvents,
			LiveFrom: e.LiveFrom,
		})
	default:
	}
}

func (r *rows) family(of id.Session) *familyRow {
	f := r.families[id.FamilyOf(of)]
	if f == nil {
		f = &familyRow{ID: id.FamilyOf(of)}
		r.families[f.ID] = f
		r.add(f)
	}
	return f
}

var familiesTable = &table{
	name: "families", row: familyRow{}, key: "id", ofUser: "user_id = $1", storage: "with (fillfactor = 80)",
	indexes: []string{"(user_id, position)"},
	merge: `(id) do update set generation = excluded.generation, created_at = excluded.created_at, expires_at = excluded.expires_at,
		moved = greatest(old.moved, excluded.moved), device = coalesce(excluded.device, old.device)
		where excluded.generation > old.generation`,
}

type familyRow struct {
	ID         id.Family       `sql:"id uuid not null"`
	UserID     id.User         `sql:"user_id uuid"` // these three are null if the sign-in is damaged
	Position   []byte          `sql:"position bytea"`
	Platform   events.Platform `sql:"platform text"`
	Generation uint32          `sql:"generation bigint not null"` // these three are the newest session's
	CreatedAt  time.Time       `sql:"created_at timestamptz not null"`
	ExpiresAt  time.Time       `sql:"expires_at timestamptz not null"`
	Moved      uint32          `sql:"moved bigint not null"` // the generation since which it is where it is
	Device     []byte          `sql:"device bytea"`          // sealed; null while it has not moved
	App        events.App      `sql:"app text"`
	Bound      bool            `sql:"bound boolean"`
}

// familyDevicesTable has a row for each sign-in, and for each later change of the device that is not in addressChangesTable.
var familyDevicesTable = &table{
	name: "family_devices", row: familyDeviceRow{}, key: "family_id, generation",
	ofUser: "family_id in (select id from families where user_id = $1)",
	values: `family_id, generation, created_at,
		coalesce(previous_at, (select f.created_at from %[1]sfamilies f where f.id = family_id)), device`,
}

type familyDeviceRow struct {
	FamilyID   id.Family `sql:"family_id uuid not null"`
	Generation uint32    `sql:"generation bigint not null"`
	CreatedAt  time.Time `sql:"created_at timestamptz not null"`
	PreviousAt time.Time `sql:"previous_at timestamptz"` // when the session before it was created
	Device     []byte    `sql:"device bytea"`            // sealed
}

var revocationsTable = &table{
	name: "revocations", row: revocationRow{}, key: "position", ofUser: "user_id = $1",
	indexes: []string{
		"(family_id)",
		"(occurred_at, position)",
		"(user_id, occurred_at, position)",
		"(reason, occurred_at, position)",
		"(revoked_by, occurred_at, position)",
	},
}

type revocationRow struct {
	Position   []byte        `sql:"position bytea not null"`
	EventID    id.Event      `sql:"event_id uuid not null"`
	OccurredAt time.Time     `sql:"occurred_at timestamptz not null"`
	UserID     id.User       `sql:"user_id uuid not null"`
	SessionID  id.Session    `sql:"session_id uuid not null"`
	FamilyID   id.Family     `sql:"family_id uuid not null"`
	Reason     events.Reason `sql:"reason text not null"`
	RevokedBy  id.User       `sql:"revoked_by uuid"`
	ClientID   string        `sql:"client_id text"`
	Comment    []byte        `sql:"comment bytea"` // sealed
	TraceID    string        `sql:"trace_id text"`
	LostEvents uint32        `sql:"lost_events integer"`
	LiveFrom   uint32        `sql:"live_from bigint"`
}

func (familyRow) table() *table       { return familiesTable }
func (familyDeviceRow) table() *table { return familyDevicesTable }
func (revocationRow) table() *table   { return revocationsTable }
