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
		approved := !s.Actor.ApprovedBy.ID.IsZero()
		into.add(denialRow{e.Denial, s.Position.Bytes(), s.ID, s.At, s.Actor.ID, e.Until, e.By, e.Source.Sealed, e.Comment.Sealed, approved})
	case *events.DenialRemoved:
		into.add(liftedRow{e.Denial})
	default:
	}
}

var denialsTable = &table{name: "denials", key: "id", merge: "do nothing", schema: `
		create table denials (
			id          uuid primary key,
			position    bytea not null,
			event_id    uuid not null,
			occurred_at timestamptz not null,
			admin_id    uuid not null,
			until       timestamptz not null,
			kind        text not null,
			source      bytea, -- these two are sealed
			comment     bytea,
			approved    boolean not null
		);`}

type denialRow struct {
	ID         id.Denial         `json:"id"`
	Position   bytea             `json:"position"`
	EventID    id.Event          `json:"event_id"`
	OccurredAt time.Time         `json:"occurred_at"`
	AdminID    id.User           `json:"admin_id"`
	Until      time.Time         `json:"until"`
	Kind       events.SourceKind `json:"kind"`
	Source     bytea             `json:"source,omitzero"`
	Comment    bytea             `json:"comment,omitzero"`
	Approved   bool              `json:"approved"`
}

var liftedTable = &table{name: "lifted_denials", key: "id", merge: "do nothing", schema: `
		create table lifted_denials (id uuid primary key);`}

type liftedRow struct {
	ID id.Denial `json:"id"`
}

func (denialRow) table() *table { return denialsTable }
func (liftedRow) table() *table { return liftedTable }
