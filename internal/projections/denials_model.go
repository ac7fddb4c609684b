package projections

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// denialsModel is the deny list, which each replica copies into its memory.
var denialsModel = &model{name: "denials", tables: []*table{denialsTable, liftedTable}, project: projectDenials}

func projectDenials(s events.Stored, into *rows) {
	switch e := s.Event.(type) {
	case *events.DenialAdded:
		into.add(denialRow{e.Denial, s.Position.Bytes(), s.ID, s.At, s.Actor.ID, e.Until, e.By, e.Source.Sealed, e.Comment.Sealed,
			!s.Actor.ApprovedBy.ID.IsZero()})
	case *events.DenialRemoved:
		into.add(liftedRow{e.Denial})
	default:
	}
}

var denialsTable = &table{name: "denials", row: denialRow{}, key: "id", merge: "do nothing"}

type denialRow struct {
	ID         id.Denial         `json:"id" sql:"uuid not null"`
	Position   bytea             `json:"position" sql:"bytea not null"`
	EventID    id.Event          `json:"event_id" sql:"uuid not null"`
	OccurredAt time.Time         `json:"occurred_at" sql:"timestamptz not null"`
	AdminID    id.User           `json:"admin_id" sql:"uuid not null"`
	Until      time.Time         `json:"until" sql:"timestamptz not null"`
	Kind       events.SourceKind `json:"kind" sql:"text not null"`
	Source     bytea             `json:"source,omitzero" sql:"bytea"` // these two are sealed
	Comment    bytea             `json:"comment,omitzero" sql:"bytea"`
	Approved   bool              `json:"approved" sql:"boolean not null"`
}

var liftedTable = &table{name: "lifted_denials", row: liftedRow{}, key: "id", merge: "do nothing"}

type liftedRow struct {
	ID id.Denial `json:"id" sql:"uuid not null"`
}

func (denialRow) table() *table { return denialsTable }
func (liftedRow) table() *table { return liftedTable }
