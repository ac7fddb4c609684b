package wire

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/geo"
	"pin.internal/identity/internal/platform/id"
)

// Source is an address, a network or a device id.
type Source struct {
	IPAddress string `json:"ipAddress,omitempty"`
	DeviceID  string `json:"deviceId,omitempty"`
}

// SourceOf puts a value into the field for its kind.
func SourceOf(kind events.SourceKind, value string) Source {
	if kind == events.DeviceSource {
		return Source{DeviceID: value}
	}
	return Source{IPAddress: value}
}

// Kind says which of the fields is set.
func (s Source) Kind() events.SourceKind {
	if s.DeviceID != "" {
		return events.DeviceSource
	}
	return events.NetworkSource
}

// Ban is a source, and for how long to keep it out.
type Ban struct {
	Source
	Seconds int `json:"seconds"`
}

// NewDenial asks for a Ban.
type NewDenial struct {
	Ban
	Reason string `json:"reason"`
}

// Denial is an entry of the deny list.
type Denial struct {
	ID id.Denial `json:"id"`
	Source
	AddedAt time.Time `json:"addedAt"`
	Until   time.Time `json:"until"`
	AdminID id.User   `json:"adminUserId"`
	Reason  string    `json:"reason"`
	Removed bool      `json:"removed,omitzero"`
	// Approved says that it took two people.
	Approved bool `json:"approved,omitzero"`
}

// Reach is whom a denial would touch.
type Reach struct {
	Source
	Accounts       int `json:"accounts"`
	ActiveSessions int `json:"activeSessions"`
	// NeedsApproval is for the member of staff who asks.
	NeedsApproval bool `json:"needsApproval,omitzero"`
}

// FindingStatus says whether someone has dealt with a finding.
type FindingStatus string

// The statuses of a finding.
const (
	Open   FindingStatus = "Open"
	Closed FindingStatus = "Closed"
)

// Finding is what one rule has found of one source. Once all its accounts are erased, it has no source and no times.
type Finding struct {
	ID       id.Finding        `json:"id"`
	Rule     events.Rule       `json:"rule"`
	Summary  string            `json:"summary"`
	Status   FindingStatus     `json:"status"`
	By       events.SourceKind `json:"by"`
	Source   Source            `json:"source"`
	Staff    *events.Person    `json:"staff,omitempty"`
	Location geo.Location      `json:"location,omitzero"`
	// FirstAddress is what Location goes by.
	FirstAddress string `json:"-"`

	Accounts int       `json:"accounts"`
	UserIDs  []id.User `json:"userIds"`
	// UnknownNumbers says that the source has also guessed at numbers that have no account.
	UnknownNumbers bool       `json:"unknownNumbers"`
	FirstSeenAt    *time.Time `json:"firstSeenAt"`
	LastSeenAt     *time.Time `json:"lastSeenAt"`
	RaisedAt       time.Time  `json:"raisedAt"`

	ClosedAt *time.Time `json:"closedAt"`
	ClosedBy *id.User   `json:"closedByUserId"`
	Note     *string    `json:"note"`
}
