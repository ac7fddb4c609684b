// Package events defines the domain events and their stored form.
//
// What is stored is stored for ever. A type's name and fields never change
// meaning; the golden files in testdata pin them.
package events

// Event is a fact about one user, or about one admin's access.
type Event interface {
	// Type is the stored name.
	Type() string
}

// constructors holds every type that can be read.
var constructors = byType(
	newOf[UserRegistered], newOf[UserRenamed], newOf[EmailChanged], newOf[UserStatusChanged], newOf[UserErased],
	newOf[CredentialSet], newOf[TwoFactorSet], newOf[SecurityReset],
	newOf[CodeRequested], newOf[CodeNotSent], newOf[SignInFailed], newOf[UserLockedOut], newOf[UserSignedIn],
	newOf[SessionRotated], newOf[SessionRevoked],
	newOf[AdminActed], newOf[AdminAccessed],
)

func newOf[T any, P interface {
	*T
	Event
}]() Event {
	return P(new(T))
}

func byType(list ...func() Event) map[string]func() Event {
	index := map[string]func() Event{}
	for _, construct := range list {
		index[construct().Type()] = construct
	}
	return index
}
