package events

import (
	"errors"
	"slices"

	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
)

// Keys seal and open what is personal in an event. Either may be nil.
type Keys struct {
	// Person is the key of whom the event is about, or the service's if it is about nobody.
	Person *seal.Box
	// Service seals where staff worked from, so that erasing a user does not erase that.
	Service *seal.Box
}

// KeysAbout returns the keys of an event about a person, given their own key and the service's. The zero id stands for nobody.
func KeysAbout(person id.User, own, service *seal.Box) Keys {
	if person.IsZero() {
		own = service
	}
	return Keys{Person: own, Service: service}
}

func (k Keys) forOriginOf(actor Actor) *seal.Box {
	if actor.IsStaff() {
		return k.Service
	}
	return k.Person
}

// Person returns whom an event is about, or the zero id.
func (s Stored) Person() id.User {
	if audited, ok := s.Event.(Audited); ok {
		return audited.Access().UserID
	}
	return s.Owner
}

// HasSealed reports whether there is anything to open.
func (s Stored) HasSealed() bool {
	return !s.From.IsZero() || slices.ContainsFunc(personalFields(s.Event), func(field sealable) bool { return !field.IsZero() })
}

// Open fills in all that is personal.
func (s *Stored) Open(keys Keys) error {
	return errors.Join(Open(s.Event, keys.Person), s.From.Open(keys.forOriginOf(s.Actor)))
}
