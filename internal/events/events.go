// Package events defines the domain events and their stored form.
//
// What is stored is stored for ever. A type's name and fields never change
// meaning; the golden files in testdata pin them.
package events

import "reflect"

// Event is a fact about one user, or about one admin's access. Only this package
// can declare one, and the linter makes every switch over events name them all.
//
//sumtype:decl
type Event interface{ storedName() string }

// Name returns the type that an event is stored under.
func Name(event Event) string { return event.storedName() }

// types holds every event by its stored name. An event that is not here can be neither appended nor read.
var types = index(
	&UserRegistered{}, &UserRenamed{}, &EmailChanged{}, &UserStatusChanged{}, &UserErased{},
	&CredentialSet{}, &TwoFactorSet{}, &SecurityReset{}, &LegalHoldSet{},
	&CodeRequested{}, &CodeNotSent{}, &SignInFailed{}, &SignInRefused{}, &UserLockedOut{}, &UserSignedIn{},
	&SessionRotated{}, &SessionRevoked{},
	&UserUnlocked{}, &FirstFactorPassed{}, &SteppedUp{}, &IdleDevicesForgotten{},
	&PasskeyAdded{}, &PasskeyRenamed{}, &PasskeyRemoved{}, &TOTPOffered{}, &TOTPSet{}, &StrongSignInSet{},
	&PhoneCodeRequested{}, &PhoneMoveStarted{}, &PhoneChanged{},
	&ProbationEnded{}, &DeviceDismissed{}, &CodesCancelled{}, &PasskeyCloned{}, &TOTPRemoved{},
	&UserImported{}, &CredentialRehashed{},
	&AdminActed{}, &AdminAccessed{},
)

type eventType struct {
	shape reflect.Type
	// personal holds the paths to the fields of type Personal.
	personal [][]int
}

func (t eventType) blank() Event { return reflect.New(t.shape).Interface().(Event) }

func index(all ...Event) map[string]eventType {
	byName := map[string]eventType{}
	for _, event := range all {
		shape := reflect.TypeOf(event).Elem()
		byName[Name(event)] = eventType{shape, personalPaths(shape)}
	}
	return byName
}

func isListed(event Event) bool { return types[Name(event)].shape == reflect.TypeOf(event).Elem() }
