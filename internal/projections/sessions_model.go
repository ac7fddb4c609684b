package projections

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// sessionsModel answers the admin's list of sessions, the ledger of revocations and the gateways' feed.
// No row holds a status: a later generation makes a session Rotated, and a revocation makes it Revoked.
var sessionsModel = &model{
	name: SessionsModel, tables: []*table{familiesTable, sessionsTable, revocationsTable}, project: projectSessions,
	newestRow: `select position from revocations r where r.position <= read_models.position order by position desc limit 1`,
}

// SessionsModel is the name of the read model that gateways depend on.
const SessionsModel = "sessions"

func projectSessions(s events.Stored, into *rows) {
	switch e := s.Event.(type) {
	case *events.UserSignedIn:
		into.add(familyRow{id.FamilyOf(e.SessionID), s.Owner, s.Position.Bytes(), e.Platform})
		into.add(sessionRow{id.FamilyOf(e.SessionID), 0, s.At, e.ExpiresAt, e.Device.Sealed})
	case *events.SessionRotated:
		into.add(sessionRow{id.FamilyOf(e.SessionID), id.Generation(e.SessionID), s.At, e.ExpiresAt, e.Device.Sealed})
	case *events.SessionRevoked:
		into.add(revocationRow{
			Position: s.Position.Bytes(), EventID: s.ID, OccurredAt: s.At, UserID: e.UserID,
			SessionID: e.SessionID, FamilyID: id.FamilyOf(e.SessionID), Reason: e.Reason,
			RevokedBy: e.By, ClientID: s.Actor.ClientID, Comment: e.Comment.Sealed, TraceID: s.TraceID(), LostEvents: e.LostEvents,
		})
	default:
	}
}

var familiesTable = &table{name: "families", key: "id", ofUser: "user_id = $1", schema: `
		create table families (
			id       uuid primary key,
			user_id  uuid not null,
			position bytea not null,
			platform text not null
		);
		create index on families (user_id, position);`}

type familyRow struct {
	ID       id.Family       `json:"id"`
	UserID   id.User         `json:"user_id"`
	Position bytea           `json:"position"`
	Platform events.Platform `json:"platform"`
}

var sessionsTable = &table{
	name: "sessions", key: "family_id, generation", ofUser: "family_id in (select id from families where user_id = $1)",
	prunable: prunableSessions, schema: `
		create table sessions (
			family_id  uuid not null,
			generation bigint not null,
			created_at timestamptz not null,
			expires_at timestamptz not null,
			device     bytea, -- sealed; null while it is the same as the parent's
			primary key (family_id, generation)
		);
		create index on sessions (family_id, generation) where device is not null;`,
}

type sessionRow struct {
	FamilyID   id.Family `json:"family_id"`
	Generation uint32    `json:"generation"`
	CreatedAt  time.Time `json:"created_at"`
	ExpiresAt  time.Time `json:"expires_at"`
	Device     bytea     `json:"device,omitempty"`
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
			lost_events integer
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
	Comment    bytea         `json:"comment,omitempty"`
	TraceID    string        `json:"trace_id,omitempty"`
	LostEvents uint32        `json:"lost_events,omitzero"`
}

func (familyRow) table() *table     { return familiesTable }
func (sessionRow) table() *table    { return sessionsTable }
func (revocationRow) table() *table { return revocationsTable }
