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
	OccurredAt time.Time `json:"occurred_at" sql:"timestamptz not null"`
	LeftAt     time.Time `json:"left_at" sql:"timestamptz not null"` // the session's last use from the address before
	UserID     id.User   `json:"user_id" sql:"uuid not null"`
	Generation int32     `json:"generation" sql:"integer not null"`
	Family     bytea     `json:"family" sql:"bytea not null"`
	Network    bytea     `json:"network,omitzero" sql:"bytea"`
	Address    bytea     `json:"address,omitzero" sql:"bytea"`
}

func (addressChangeRow) table() *table { return addressChangesTable }

func projectAddressChange(s events.Stored, e *events.SessionRotated, into *rows) {
	if e.Device.Value != (events.Device{}) {
		network, address := into.index.placeOf(e.Device.Value)
		into.add(addressChangeRow{s.At, e.LeftAt, s.Owner, int32(id.Generation(e.SessionID)), e.SessionID[:familySize], network, address})
	}
}

// placeOf returns the shortened hashes of a device's network and address.
func (i searchIndex) placeOf(device events.Device) (network, address bytea) {
	if network = i.hash(termOf(device, Network)); network == nil {
		return nil, nil
	}
	return network[:networkSize], i.hash(termOf(device, Address))[:addressSize]
}
