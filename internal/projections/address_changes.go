package projections

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// An address change is a refresh that changed only the address. Phones do that all day, so its row is as small as it can be:
// it has only the beginnings of the family's id and of the two hashes, and an address counts only within its network.
const familySize, networkSize, addressSize = 6, 7, 4

var addressChangesTable = &table{
	name: "address_changes", row: addressChangeRow{}, key: "user_id, family, generation", noPrimaryKey: true,
	ofUser: "user_id = $1", erasable: true,
	indexes: []string{"(network, user_id)", "(user_id)", "using brin (occurred_at) with (autosummarize = on)"},
}

// inFamilyRange matches the whole family ids that begin like the shortened one in a row r of address_changes.
const inFamilyRange = `between encode(r.family || '\x00000000000000000000', 'hex')::uuid
	and encode(r.family || '\xffffffffffffffffffff', 'hex')::uuid`

type addressChangeRow struct {
	OccurredAt time.Time `sql:"occurred_at timestamptz not null"`
	LeftAt     time.Time `sql:"left_at timestamptz not null"` // the session's last use from the address before
	UserID     id.User   `sql:"user_id uuid not null"`
	Generation int32     `sql:"generation integer not null"`
	Family     []byte    `sql:"family bytea not null"`
	Network    []byte    `sql:"network bytea"`
	Address    []byte    `sql:"address bytea"`
}

func (addressChangeRow) table() *table { return addressChangesTable }

func projectAddressChange(s events.Stored, e *events.SessionRotated, into *rows) {
	if e.Device.Value != (events.Device{}) {
		network, address := into.index.placeOf(e.Device.Value)
		into.add(addressChangeRow{s.At, e.LeftAt, s.Owner, int32(id.Generation(e.SessionID)), e.SessionID[:familySize], network, address})
	}
}

// placeOf returns the shortened hashes of a device's network and address.
func (i searchIndex) placeOf(device events.Device) (network, address []byte) {
	if network = i.hash(termOf(device, Network)); network == nil {
		return nil, nil
	}
	return network[:networkSize], i.hash(termOf(device, Address))[:addressSize]
}
