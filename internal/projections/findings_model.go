package projections

import (
	"time"

	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// findingsModel holds the last week's clues, which the detector counts, and the findings that it has raised from them.
var findingsModel = &model{
	name: "findings", tables: []*table{cluesTable, findingsTable, findingAccountsTable, closingsTable}, project: projectFindings,
	hashed: true,
	opens: func(event events.Event) bool {
		switch event.(type) {
		case *events.NamedInFinding, *events.FindingClosed, *events.UserErased:
			return true
		default:
			return defence.MayGiveClues(event)
		}
	},
}

var termKinds = map[events.SourceKind]TermKind{
	events.NetworkSource: Network, events.WideSource: Network, events.DeviceSource: DeviceID, events.StaffSource: "",
	events.ClientSource: "client",
}

func sourceTerm(from events.Device, by events.SourceKind) Term {
	return Term{termKinds[by], defence.SourceOf(by, from).String()}
}

func projectFindings(s events.Stored, into *rows) {
	for n, clue := range defence.Clues(s) {
		if source := into.index.hash(sourceTerm(clue.From, clue.By)); source != nil {
			row := clueRow{s.Position.Bytes(), n, s.At, s.Owner, clue.Rule, clue.By, source, clue.Follows, nil}
			if clue.By == events.WideSource {
				row.Part = into.index.hash(termOf(clue.From, Network))
			}
			into.add(row)
		}
	}
	switch e := s.Event.(type) {
	case *events.NamedInFinding:
		if e.First {
			into.add(findingRow{e.Finding, s.Position.Bytes(), s.ID, s.At, e.Rule, e.By, e.Staff})
		}
		if source := into.index.hash(sourceTerm(e.Device.Value, e.By)); source != nil {
			into.add(findingAccountRow{e.Finding, s.Owner, e.SeenAt, source, into.index.hash(termOf(e.Device.Value, Address)),
				e.Device.Sealed})
		}
	case *events.FindingClosed:
		into.add(closingRow{e.Finding, s.Position.Bytes(), s.At, s.Actor.ID, e.UserID, e.Note.Sealed})
	default:
	}
}

var cluesTable = &table{
	name: "clues", row: clueRow{}, key: "position, n", ofUser: "user_id = $1", erasable: true,
	expired: `occurred_at < now() - interval '7d'`,
	indexes: []string{"(source, rule, occurred_at)", "(occurred_at)", "(user_id)"},
}

type clueRow struct {
	Position   bytea             `json:"position" sql:"bytea not null"`
	N          int               `json:"n" sql:"integer not null"` // among the event's clues
	OccurredAt time.Time         `json:"occurred_at" sql:"timestamptz not null"`
	UserID     id.User           `json:"user_id" sql:"uuid not null"` // zero for a number that has no account
	Rule       events.Rule       `json:"rule" sql:"text not null"`
	Kind       events.SourceKind `json:"kind" sql:"text not null"`
	Source     bytea             `json:"source" sql:"bytea not null"` // a keyed hash
	Follows    bool              `json:"follows" sql:"boolean not null"`
	Part       bytea             `json:"part,omitzero" sql:"bytea"` // of a /48, the hash of the /64
}

var findingsTable = &table{
	name: "findings", row: findingRow{}, key: "id",
	indexes: []string{"(position)", "(occurred_at, position)"},
}

type findingRow struct {
	ID         id.Finding        `json:"id" sql:"uuid not null"`
	Position   bytea             `json:"position" sql:"bytea not null"`
	EventID    id.Event          `json:"event_id" sql:"uuid not null"`
	OccurredAt time.Time         `json:"occurred_at" sql:"timestamptz not null"`
	Rule       events.Rule       `json:"rule" sql:"text not null"`
	Kind       events.SourceKind `json:"kind" sql:"text not null"`
	Staff      events.Person     `json:"staff,omitzero" sql:"jsonb"`
}

var findingAccountsTable = &table{
	name: "finding_accounts", row: findingAccountRow{}, key: "finding_id, user_id", merge: "do nothing",
	ofUser: "user_id = $1", erasable: true,
	indexes: []string{"(source, finding_id)", "(user_id)"},
}

type findingAccountRow struct {
	FindingID id.Finding `json:"finding_id" sql:"uuid not null"`
	UserID    id.User    `json:"user_id" sql:"uuid not null"`
	SeenAt    time.Time  `json:"seen_at" sql:"timestamptz not null"`
	Source    bytea      `json:"source" sql:"bytea not null"` // these two are keyed hashes
	Address   bytea      `json:"address,omitzero" sql:"bytea"`
	Device    bytea      `json:"device" sql:"bytea not null"` // sealed
}

var closingsTable = &table{name: "finding_closings", row: closingRow{}, key: "id", merge: "do nothing"}

type closingRow struct {
	ID         id.Finding `json:"id" sql:"uuid not null"`
	Position   bytea      `json:"position" sql:"bytea not null"`
	OccurredAt time.Time  `json:"occurred_at" sql:"timestamptz not null"`
	AdminID    id.User    `json:"admin_id" sql:"uuid not null"`
	UserID     id.User    `json:"user_id,omitzero" sql:"uuid"` // whose key seals the note
	Note       bytea      `json:"note,omitzero" sql:"bytea"`
}

func (clueRow) table() *table           { return cluesTable }
func (findingRow) table() *table        { return findingsTable }
func (findingAccountRow) table() *table { return findingAccountsTable }
func (closingRow) table() *table        { return closingsTable }
