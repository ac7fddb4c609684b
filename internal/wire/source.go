package wire

import "pin.internal/identity/internal/events"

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
