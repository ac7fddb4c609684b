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
	Position   []byte            `sql:"position bytea not null"`
	N          int               `sql:"n integer not null"` // among the event's clues
	OccurredAt time.Time         `sql:"occurred_at timestamptz not null"`
	UserID     id.User           `sql:"user_id uuid not null"` // zero for a number that has no account
	Rule       events.Rule       `sql:"rule text not null"`
	Kind       events.SourceKind `sql:"kind text not null"`
	Source     []byte            `sql:"source bytea not null"` // a keyed hash
	Follows    bool              `sql:"follows boolean not null"`
	Part       []byte            `sql:"part bytea"` // of a /48, the hash of the /64
}

var findingsTable = &table{
	name: "findings", row: findingRow{}, key: "id",
	indexes: []string{"(position)", "(occurred_at, position)"},
}

type findingRow struct {
	ID         id.Finding        `sql:"id uuid not null"`
	Position   []byte            `sql:"position bytea not null"`
	EventID    id.Event          `sql:"event_id uuid not null"`
	OccurredAt time.Time         `sql:"occurred_at timestamptz not null"`
	Rule       events.Rule       `sql:"rule text not null"`
	Kind       events.SourceKind `sql:"kind text not null"`
	Staff      events.Person     `sql:"staff jsonb"`
}

var findingAccountsTable = &table{
	name: "finding_accounts", row: findingAccountRow{}, key: "finding_id, user_id", merge: "do nothing",
	ofUser: "user_id = $1", erasable: true,
	indexes: []string{"(source, finding_id)", "(user_id)"},
}

type findingAccountRow struct {
	FindingID id.Finding `sql:"finding_id uuid not null"`
	UserID    id.User    `sql:"user_id uuid not null"`
	SeenAt    time.Time  `sql:"seen_at timestamptz not null"`
	Source    []byte     `sql:"source bytea not null"` // these two are keyed hashes
	Address   []byte     `sql:"address bytea"`
	Device    []byte     `sql:"device bytea not null"` // sealed
}

var closingsTable = &table{name: "finding_closings", row: closingRow{}, key: "id", merge: "do nothing"}

type closingRow struct {
	ID         id.Finding `sql:"id uuid not null"`
	Position   []byte     `sql:"position bytea not null"`
	OccurredAt time.Time  `sql:"occurred_at timestamptz not null"`
	AdminID    id.User    `sql:"admin_id uuid not null"`
	UserID     id.User    `sql:"user_id uuid"` // whose key seals the note
	Note       []byte     `sql:"note bytea"`
}

func (clueRow) table() *table           { return cluesTable }
func (findingRow) table() *table        { return findingsTable }
func (findingAccountRow) table() *table { return findingAccountsTable }
func (closingRow) table() *table        { return closingsTable }
