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
	name: "clues", key: "position, n", ofUser: "user_id = $1", erasable: true, expired: `occurred_at < now() - interval '7d'`, schema: `
		create table clues (
			position    bytea not null,
			n           integer not null, -- among the event's clues
			occurred_at timestamptz not null,
			user_id     uuid not null,    -- zero for a number that has no account
			rule        text not null,
			kind        text not null,
			source      bytea not null,   -- a keyed hash
			follows     boolean not null,
			part        bytea,            -- of a /48, the hash of the /64
			primary key (position, n)
		);
		create index on clues (source, rule, occurred_at);
		create index on clues (occurred_at);
		create index on clues (user_id);`,
}

type clueRow struct {
	Position   bytea             `json:"position"`
	N          int               `json:"n"`
	OccurredAt time.Time         `json:"occurred_at"`
	UserID     id.User           `json:"user_id"`
	Rule       events.Rule       `json:"rule"`
	Kind       events.SourceKind `json:"kind"`
	Source     bytea             `json:"source"`
	Follows    bool              `json:"follows"`
	Part       bytea             `json:"part,omitzero"`
}

var findingsTable = &table{name: "findings", key: "id", schema: `
		create table findings (
			id          uuid primary key,
			position    bytea not null,
			event_id    uuid not null,
			occurred_at timestamptz not null,
			rule        text not null,
			kind        text not null,
			staff       jsonb
		);
		create index on findings (position);
		create index on findings (occurred_at, position);`}

type findingRow struct {
	ID         id.Finding        `json:"id"`
	Position   bytea             `json:"position"`
	EventID    id.Event          `json:"event_id"`
	OccurredAt time.Time         `json:"occurred_at"`
	Rule       events.Rule       `json:"rule"`
	Kind       events.SourceKind `json:"kind"`
	Staff      events.Person     `json:"staff,omitzero"`
}

var findingAccountsTable = &table{
	name: "finding_accounts", key: "finding_id, user_id", merge: "do nothing", ofUser: "user_id = $1", erasable: true, schema: `
		create table finding_accounts (
			finding_id uuid not null,
			user_id    uuid not null,
			seen_at    timestamptz not null,
			source     bytea not null, -- these two are keyed hashes
			address    bytea,
			device     bytea not null, -- sealed
			primary key (finding_id, user_id)
		);
		create index on finding_accounts (source, finding_id);
		create index on finding_accounts (user_id);`,
}

type findingAccountRow struct {
	FindingID id.Finding `json:"finding_id"`
	UserID    id.User    `json:"user_id"`
	SeenAt    time.Time  `json:"seen_at"`
	Source    bytea      `json:"source"`
	Address   bytea      `json:"address,omitzero"`
	Device    bytea      `json:"device"`
}

var closingsTable = &table{name: "finding_closings", key: "id", merge: "do nothing", schema: `
		create table finding_closings (
			id          uuid primary key,
			position    bytea not null,
			occurred_at timestamptz not null,
			admin_id    uuid not null,
			user_id     uuid, -- whose key seals the note
			note        bytea
		);`}

type closingRow struct {
	ID         id.Finding `json:"id"`
	Position   bytea      `json:"position"`
	OccurredAt time.Time  `json:"occurred_at"`
	AdminID    id.User    `json:"admin_id"`
	UserID     id.User    `json:"user_id,omitzero"`
	Note       bytea      `json:"note,omitzero"`
}

func (clueRow) table() *table           { return cluesTable }
func (findingRow) table() *table        { return findingsTable }
func (findingAccountRow) table() *table { return findingAccountsTable }
func (closingRow) table() *table        { return closingsTable }
