package projections

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// sightingsModel notes each event in which an address, a device or an email met an account.
// It answers the search, the rankings and the list of failed sign-ins. Where staff worked from is in the audit instead.
var sightingsModel = &model{
	name: "sightings", tables: []*table{sightingsTable, addressChangesTable}, project: projectSightings, hashed: true,
	opens: func(events.Event) bool { return true },
}

func projectSightings(s events.Stored, into *rows) {
	if e, ok := s.Event.(*events.SessionRotated); ok && (e.Device.IsZero() || !e.LeftAt.IsZero()) {
		projectAddressChange(s, e, into)
		return
	}
	r, from := sightingRow{Position: s.Position.Bytes(), EventID: s.ID, OccurredAt: s.At, UserID: s.Owner}, s.Origin().Value
	session := s.BySession
	switch events.AboutOf(s.Event).Kind {
	case events.Consequence, events.StaffAccess:
		return
	case events.ProfileChange, events.SecurityChange:
		if s.Actor.Kind == events.Owner {
			r.Changes = 1
		}
	case events.Attempt, events.Failure, events.SessionChange:
	}
	switch e := s.Event.(type) {
	case *events.UserSignedIn:
		r.SignIns, session, r.Generation = 1, e.SessionID, new(id.Generation(e.SessionID))
	case *events.SessionRotated:
		session, r.Generation = e.SessionID, new(id.Generation(e.SessionID))
	case *events.SessionRevoked:
		if e.Reason == events.SessionLimit { // the sign-in that displaced it has a row
			return
		}
	case *events.SignInFailed:
		r.Failures, r.Refusal = 1, e.Refusal()
	case *events.SignInRefused:
		r.Failures, r.Refusal, r.OccurredAt = e.Count, e.Refusal, e.LastAt
	case *events.EmailChanged:
		r.Email = into.index.hash(EmailTerm(e.Email.Value))
	case *events.UserImported:
		r.Email = into.index.hash(EmailTerm(e.Email.Value))
	case *events.PhoneChanged:
		if e.RequestID.IsZero() { // an admin's, or the last step of a move of format 2
			return
		}
	case *events.PasskeyCloned:
		r.Failures, r.Refusal = 1, fault.SignInFailed
	default:
	}
	if !s.Actor.IsStaff() && from != (events.Device{}) {
		hash := func(kind TermKind) []byte { return into.index.hash(termOf(from, kind)) }
		r.Address, r.Network, r.Device, r.FamilyID = hash(Address), hash(Network), hash(DeviceID), id.FamilyOf(session)
	}
	// A flood's count has no address. A failure that has one, but cannot be opened, is an erased person's.
	if r.Address != nil || r.Device != nil || r.Email != nil || r.Failures > 0 && (s.Origin().IsZero() || from != events.Device{}) {
		into.add(r)
	}
}

var sightingsTable = &table{
	name: "sightings", row: sightingRow{}, key: "position", ofUser: "user_id = $1", erasable: true,
	indexes: []string{
		"(address, user_id)",
		"(network, user_id)",
		"(device, user_id) where device is not null",
		"(email, user_id) where email is not null",
		"(user_id)",
		"(family_id, generation) where generation is not null",
		"(occurred_at, position) where failures > 0",
		"using brin (occurred_at) with (autosummarize = on)",
	},
}

type sightingRow struct {
	Position   []byte    `sql:"position bytea not null"`
	EventID    id.Event  `sql:"event_id uuid not null"`
	OccurredAt time.Time `sql:"occurred_at timestamptz not null"`
	UserID     id.User   `sql:"user_id uuid"`   // null for a number that has no account
	FamilyID   id.Family `sql:"family_id uuid"` // of the session that acted
	// Generation is set if the session came here with this event, and so made its next refreshes from here.
	Generation *uint32    `sql:"generation bigint"`
	SignIns    int        `sql:"sign_ins integer not null"`
	Failures   int        `sql:"failures integer not null"`
	Changes    int        `sql:"changes integer not null"`
	Refusal    fault.Code `sql:"refusal text"`
	Address    []byte     `sql:"address bytea"` // these four are keyed hashes
	Network    []byte     `sql:"network bytea"`
	Device     []byte     `sql:"device bytea"`
	Email      []byte     `sql:"email bytea"`
}

func (sightingRow) table() *table { return sightingsTable }
