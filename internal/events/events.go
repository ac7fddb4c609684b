// Package events defines the domain events and their stored form.
//
// What is stored is stored for ever. A type's name and fields never change
// meaning; the golden files in testdata pin them.
package events

import "reflect"

// Event is a fact about one user, or about one admin's access. Only this package
// can declare one, and the linter makes a switch over events name them all unless it has a default.
//
//sumtype:decl
type Event interface{ about() About }

// About is what an event says of itself, so that most readers need not know its type.
type About struct {
	// Name is the type that it is stored under.
	Name   string
	Kind   Kind
	Notice Notice
}

// Kind sorts events for the search, the case report and the relay.
type Kind int

// The kinds.
const (
	// Consequence comes with another event of the same request, or is the doing of staff or of the service.
	Consequence Kind = iota
	// Attempt is a step towards a sign-in or a change.
	Attempt
	// Failure is a proof that was wrong, or was turned away.
	Failure
	SessionChange
	ProfileChange
	// SecurityChange is a change of the number, the email or a factor. Each has a Notice.
	SecurityChange
	StaffAccess
)

// Notice is what the security topic calls an event that the owner should hear of.
type Notice string

const noNotice Notice = ""

func switched(what Notice, on bool) Notice {
	if on {
		return what + "Enabled"
	}
	return what + "Disabled"
}

// AboutOf returns what an event says of itself.
func AboutOf(event Event) About { return event.about() }

// KindNamed returns the kind of a stored type.
func KindNamed(name string) Kind {
	if t, known := types[name]; known {
		return t.blank().about().Kind
	}
	return Consequence
}

// Name returns the type that an event is stored under.
func Name(event Event) string { return event.about().Name }

// types holds every event by its stored name. An event that is not here can be neither appended nor read.
var types = map[string]eventType{}

type eventType struct {
	shape reflect.Type
	// personal holds the paths to the fields of type Personal.
	personal [][]int
}

func (t eventType) blank() Event { return reflect.New(t.shape).Interface().(Event) }

// register adds events to types. Each file calls it for the events that it declares.
func register(all ...Event) {
	for _, event := range all {
		shape := reflect.TypeOf(event).Elem()
		types[Name(event)] = eventType{shape, personalPaths(shape)}
	}
}

func isListed(event Event) bool { return types[Name(event)].shape == reflect.TypeOf(event).Elem() }
