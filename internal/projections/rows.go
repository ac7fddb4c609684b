package projections

import (
	"encoding/hex"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

type table string

// tables lists every read model.
var tables = []table{familyRow{}.table(), sessionRow{}.table(), revocationRow{}.table(), adminActionRow{}.table(), markRow{}.table()}

// row is a row to insert. Its JSON keys are the table's columns.
type row interface{ table() table }

type rowsByTable map[table][]row

func (r rowsByTable) add(added row) { r[added.table()] = append(r[added.table()], added) }

// project is the whole mapping from events to read models. It needs no key:
// personal fields go in as they are, sealed.
func (r rowsByTable) project(s events.Stored) {
	switch e := s.Event.(type) {
	case *events.UserSignedIn:
		r.add(familyRow{id.FamilyOf(e.SessionID), s.Owner, s.Position.Bytes(), e.Platform})
		r.add(sessionRow{id.FamilyOf(e.SessionID), 0, s.At, e.ExpiresAt, e.Device.Sealed})
	case *events.SessionRotated:
		r.add(sessionRow{id.FamilyOf(e.SessionID), id.Generation(e.SessionID), s.At, e.ExpiresAt, e.Device.Sealed})
	case *events.SessionRevoked:
		r.add(revocationRow{
			Position: s.Position.Bytes(), EventID: s.ID, OccurredAt: s.At, UserID: e.UserID,
			SessionID: e.SessionID, FamilyID: id.FamilyOf(e.SessionID), Reason: e.Reason,
			RevokedBy: e.By, ClientID: s.Actor.ClientID, Comment: e.Comment.Sealed, TraceID: s.TraceID(),
		})
	case *events.AdminActed:
		r.add(markRow{e.Key, e.Fingerprint, s.At})
		action := adminActionOf(s, e.Operation, s.Owner, e.SessionID)
		action.RevokedCount, action.Comment = len(e.Result.RevokedSessionIDs), e.Comment.Sealed
		r.add(action)
	case *events.AdminAccessed:
		action := adminActionOf(s, e.Operation, e.UserID, e.SessionID)
		action.Refusal = e.Refusal
		r.add(action)
	}
}

func adminActionOf(s events.Stored, operation events.Operation, user id.User, session id.Session) adminActionRow {
	return adminActionRow{
		Position: s.Position.Bytes(), EventID: s.ID, OccurredAt: s.At, AdminID: s.Actor.ID, ClientID: s.Actor.ClientID,
		Operation: operation, UserID: user, SessionID: session, TraceID: s.TraceID(),
	}
}

type familyRow struct {
	ID       id.Family       `json:"id"`
	UserID   id.User         `json:"user_id"`
	Position bytea           `json:"position"`
	Platform events.Platform `json:"platform"`
}

type sessionRow struct {
	FamilyID   id.Family `json:"family_id"`
	Generation uint32    `json:"generation"`
	CreatedAt  time.Time `json:"created_at"`
	ExpiresAt  time.Time `json:"expires_at"`
	Device     bytea     `json:"device,omitempty"`
}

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
}

type adminActionRow struct {
	Position     bytea            `json:"position"`
	EventID      id.Event         `json:"event_id"`
	OccurredAt   time.Time        `json:"occurred_at"`
	AdminID      id.User          `json:"admin_id"`
	ClientID     string           `json:"client_id"`
	Operation    events.Operation `json:"operation"`
	UserID       id.User          `json:"user_id,omitzero"`
	SessionID    id.Session       `json:"session_id,omitzero"`
	Refusal      fault.Code       `json:"refusal,omitempty"`
	RevokedCount int              `json:"revoked_count"`
	Comment      bytea            `json:"comment,omitempty"`
	TraceID      string           `json:"trace_id,omitempty"`
}

type markRow struct {
	Key         id.IdempotencyKey `json:"key"`
	Fingerprint bytea             `json:"fingerprint"`
	CreatedAt   time.Time         `json:"created_at"`
}

func (familyRow) table() table      { return "families" }
func (sessionRow) table() table     { return "sessions" }
func (revocationRow) table() table  { return "revocations" }
func (adminActionRow) table() table { return "admin_actions" }
func (markRow) table() table        { return "idempotency_marks" }

// bytea marshals as Postgres spells bytes.
type bytea []byte

func (b bytea) MarshalText() ([]byte, error) { return hex.AppendEncode([]byte(`\x`), b), nil }
