package projections

import (
	"context"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// everyEvent stands for a read model that a later release adds.
var everyEvent = &model{
	name: "every_event", tables: []*table{everyEventTable}, project: func(s events.Stored, into *rows) { into.add(eventRow{s.ID}) },
}

var everyEventTable = &table{name: "every_event", row: eventRow{}, key: "id", noPrimaryKey: true}

type eventRow struct {
	ID id.Event `sql:"id uuid"`
}

func (eventRow) table() *table { return everyEventTable }

func (m *ReadModels) WithNewModel() *ReadModels {
	m.add(everyEvent)
	return m
}

func (m *ReadModels) QueryNewModel(ctx context.Context) (rows int, err error) {
	if err = m.await(ctx, everyEvent); err == nil {
		err = m.queries[everyEvent].QueryRow(ctx, `select count(*) from every_event`).Scan(&rows)
	}
	return rows, err
}
