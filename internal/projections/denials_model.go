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
	ID         id.Denial         `sql:"id uuid not null"`
	Position   []byte            `sql:"position bytea not null"`
	EventID    id.Event          `sql:"event_id uuid not null"`
	OccurredAt time.Time         `sql:"occurred_at timestamptz not null"`
	AdminID    id.User           `sql:"admin_id uuid not null"`
	Until      time.Time         `sql:"until timestamptz not null"`
	Kind       events.SourceKind `sql:"kind text not null"`
	Source     []byte            `sql:"source bytea"` // these two are sealed
	Comment    []byte            `sql:"comment bytea"`
	Approved   bool              `sql:"approved boolean not null"`
}

var liftedTable = &table{name: "lifted_denials", row: liftedRow{}, key: "id", merge: "do nothing"}

type liftedRow struct {
	ID id.Denial `sql:"id uuid not null"`
}

func (denialRow) table() *table { return denialsTable }
func (liftedRow) table() *table { return liftedTable }
