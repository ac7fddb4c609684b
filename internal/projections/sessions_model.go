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
			f.App = e.App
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
	name: "families", key: "id", ofUser: "user_id = $1", schema: `
		create table families (
			id         uuid primary key,
			user_id    uuid,            -- these three are null if the sign-in is damaged
			position   bytea,
			platform   text,
			generation bigint not null, -- these three are the newest session's
			created_at timestamptz not null,
			expires_at timestamptz not null,
			moved      bigint not null, -- the generation since which it is where it is
			device     bytea,           -- sealed; null while it has not moved
			app        text
		) with (fillfactor = 80);
		create index on families (user_id, position);`,
	merge: `(id) do update set generation = excluded.generation, created_at = excluded.created_at, expires_at = excluded.expires_at,
		moved = greatest(old.moved, excluded.moved), device = coalesce(excluded.device, old.device)
		where excluded.generation > old.generation`,
}

type familyRow struct {
	ID         id.Family       `json:"id"`
	UserID     id.User         `json:"user_id,omitzero"`
	Position   bytea           `json:"position,omitzero"`
	Platform   events.Platform `json:"platform,omitempty"`
	Generation uint32          `json:"generation"`
	CreatedAt  time.Time       `json:"created_at"`
	ExpiresAt  time.Time       `json:"expires_at"`
	Moved      uint32          `json:"moved"`
	Device     bytea           `json:"device,omitzero"`
	App        events.App      `json:"app,omitempty"`
}

// familyDevicesTable has a row for each sign-in, and for each later change of the device that is not in addressChangesTable.
var familyDevicesTable = &table{
	name: "family_devices", key: "family_id, generation", ofUser: "family_id in (select id from families where user_id = $1)", schema: `
		create table family_devices (
			family_id   uuid not null,
			generation  bigint not null,
			created_at  timestamptz not null,
			previous_at timestamptz, -- when the session before it was created
			device      bytea,       -- sealed
			primary key (family_id, generation)
		);`,
	values: `family_id, generation, created_at,
		coalesce(previous_at, (select f.created_at from %[1]sfamilies f where f.id = family_id)), device`,
}

type familyDeviceRow struct {
	FamilyID   id.Family `json:"family_id"`
	Generation uint32    `json:"generation"`
	CreatedAt  time.Time `json:"created_at"`
	PreviousAt time.Time `json:"previous_at,omitzero"`
	Device     bytea     `json:"device,omitzero"`
}

var revocationsTable = &table{name: "revocations", key: "position", ofUser: "user_id = $1", schema: `
		create table revocations (
			position    bytea primary key,
			event_id    uuid not null,
			occurred_at timestamptz not null,
			user_id     uuid not null,
			session_id  uuid not null,
			family_id   uuid not null,
			reason      text not null,
			revoked_by  uuid,
			client_id   text,
			comment     bytea, -- sealed
			trace_id    text,
			lost_events integer,
			live_from   bigint
		);
		create index on revocations (family_id);
		create index on revocations (occurred_at, position);
		create index on revocations (user_id, occurred_at, position);
		create index on revocations (reason, occurred_at, position);
		create index on revocations (revoked_by, occurred_at, position);`}

type revocationRow struct {
	Position   bytea         `json:"position"`
	EventID    id.Event      `json:"event_id"`
	OccurredAt time.Time     `json:"occurred_at"`
	UserID     id.User       `json:"user_id"`
	SessionID  id.Session    `json:"session_id"`
	FamilyID   id.Family     `json:"family_id"`
	Reason     events.Reason `json:"reason"`
	RevokedBy  id.User       `json:"revoked_by,omitzero"`
	ClientID   string        `json:"client_id,omitempty"`
	Comment    bytea         `json:"comment,omitzero"`
	TraceID    string        `json:"trace_id,omitempty"`
	LostEvents uint32        `json:"lost_events,omitzero"`
	LiveFrom   uint32        `json:"live_from,omitzero"`
}

func (familyRow) table() *table       { return familiesTable }
func (familyDeviceRow) table() *table { return familyDevicesTable }
func (revocationRow) table() *table   { return revocationsTable }
