package projections

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// numbersModel has a row for each number that an account has taken. It finds an account by one that it has left.
var numbersModel = &model{
	name: "numbers", tables: []*table{numbersTable}, project: projectNumbers, hashed: true, opens: func(event events.Event) bool {
		_, erases := event.(*events.UserErased)
		return erases || numberTakenIn(event) != nil
	},
}

func numberTakenIn(event events.Event) *phone.Number {
	switch e := event.(type) {
	case *events.UserRegistered:
		return &e.Phone.Value
	case *events.UserImported:
		return &e.Phone.Value
	case *events.PhoneChanged:
		return &e.Phone.Value
	default:
		return nil
	}
}

func projectNumbers(s events.Stored, into *rows) {
	if number := numberTakenIn(s.Event); number != nil && *number != "" {
		into.add(numberRow{s.Owner, s.Revision, into.index.hash(numberTerm(*number)), s.At})
	}
}

func numberTerm(number phone.Number) Term { return Term{"number", number.Canonical().E164()} }

var numbersTable = &table{
	name: "account_numbers", row: numberRow{}, key: "user_id, revision", ofUser: "user_id = $1", erasable: true,
	indexes: []string{"(number)"},
}

type numberRow struct {
	UserID   id.User   `sql:"user_id uuid not null"`
	Revision uint64    `sql:"revision bigint not null"`
	Number   []byte    `sql:"number bytea not null"` // a keyed hash
	TakenAt  time.Time `sql:"taken_at timestamptz not null"`
}

func (numberRow) table() *table { return numbersTable }

// FormerHolder is an account that has left a number.
type FormerHolder struct {
	User   id.User
	LeftAt time.Time
}

// FormerHolders returns the latest to leave first. One may have come back since.
func (m *ReadModels) FormerHolders(ctx context.Context, number phone.Number) ([]FormerHolder, error) {
	if err := m.await(ctx, numbersModel); err != nil {
		return nil, err
	}
	return pgx.CollectRows(m.queries[numbersModel].Query(ctx, `
		select user_id, max(left_at) from account_numbers had, lateral (
			select taken_at as left_at from account_numbers where user_id = had.user_id and revision > had.revision
			order by revision limit 1
		) next
		where number = ($1::bytea[])[(select key from read_models where name = 'numbers')]
		group by user_id order by 2 desc, user_id`, m.hashesOf(numberTerm(number))), pgx.RowToStructByPos[FormerHolder])
}
