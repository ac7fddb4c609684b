package ledger

import (
	"slices"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/projections"
)

const maxFindings = 20

// Report is the result of a verification.
type Report struct {
	Intact  bool `json:"intact"`
	Events  int  `json:"events"`
	Streams int  `json:"streams"`
	// Findings holds the earliest in the log: one for each broken stream, and one for each bad row.
	Findings []Finding `json:"findings"`
}

// Finding names a bad event.
type Finding struct {
	Stream   string   `json:"stream"`
	Revision *uint64  `json:"revision,omitempty"`
	EventID  id.Event `json:"eventId,omitzero"`
	Problem  string   `json:"problem"`

	position eventstore.Position
}

func (r *Report) add(f Finding) {
	later := slices.IndexFunc(r.Findings, func(known Finding) bool { return f.position.Before(known.position) })
	if later < 0 {
		later = len(r.Findings)
	}
	r.Findings = slices.Insert(r.Findings, later, f)
	r.Findings, r.Intact = r.Findings[:min(len(r.Findings), maxFindings)], false
}

func (r *Report) addEvent(record eventstore.Record, problem string) {
	r.add(Finding{record.Stream, &record.Revision, record.ID, problem, record.Position})
}

func (r *Report) addRows(rows []projections.Disagreement) {
	for _, row := range rows {
		r.add(Finding{events.UserStream(row.User), nil, row.EventID, row.Problem, row.Position})
	}
}
