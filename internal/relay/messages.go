package relay

import (
	"encoding/json"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
)

// The topics.
const (
	SignInsTopic = "pin.identity.sign-ins.v1"
	UsersTopic   = "pin.identity.users.v1"
)

const (
	signedInType = "UserSignedInKafkaEvent"
	upsertedType = "UserUpsertedKafkaEvent"
	erasedType   = "UserErasedKafkaEvent"
)

type userSignedIn struct {
	EventID      id.Event      `json:"eventId"`
	UserID       id.User       `json:"userId"`
	SessionID    id.Session    `json:"sessionId"`
	SignInMethod events.Method `json:"signInMethod"`
	Device       device        `json:"device"`
	AnonymousID  string        `json:"anonymousId,omitempty"`
	OccurredAt   time.Time     `json:"occurredAt"`
}

type device struct {
	Platform events.Platform `json:"platform"`
	ID       string          `json:"id,omitempty"`
}

type userUpserted struct {
	EventID     id.Event      `json:"eventId"`
	UserID      id.User       `json:"userId"`
	Version     uint64        `json:"version"`
	Status      events.Status `json:"status"`
	FirstName   string        `json:"firstName"`
	ReferrerURL string        `json:"referrerUrl,omitempty"`
	OccurredAt  time.Time     `json:"occurredAt"`
}

type outgoing struct {
	topic       string
	user        id.User
	traceparent string
	message     *message.Message
}

// publication is what other services hear of one event.
type publication struct {
	topic, eventType string
	value            func() ([]byte, error)
}

// translate is the one place that says which events are published, and as what. Revocations never are.
func translate(s events.Stored) (_ publication, published bool) {
	upserted := func(status events.Status, public events.PublicProfile) publication {
		return publication{UsersTopic, upsertedType, encode(userUpserted{
			EventID: s.ID, UserID: s.Owner, Version: s.Revision + 1, Status: status,
			FirstName: public.FirstName, ReferrerURL: public.ReferrerURL, OccurredAt: s.At,
		})}
	}
	switch e := s.Event.(type) {
	case *events.UserSignedIn:
		return publication{SignInsTopic, signedInType, encode(userSignedIn{
			EventID: s.ID, UserID: s.Owner, SessionID: e.SessionID, SignInMethod: e.Method,
			Device: device{e.Platform, e.Device.Value.ID}, AnonymousID: e.Attribution.Value.AnonymousID, OccurredAt: s.At,
		})}, true
	case *events.UserRenamed:
		return upserted(e.Status, e.Public.Value), true
	case *events.UserStatusChanged:
		return upserted(e.Status, e.Public.Value), true
	case *events.UserErased:
		return publication{UsersTopic, erasedType, tombstone}, true
	case *events.UserRegistered, *events.EmailChanged, *events.CredentialSet, *events.TwoFactorSet, *events.SecurityReset,
		*events.CodeRequested, *events.CodeNotSent, *events.SignInFailed, *events.UserLockedOut, *events.SessionRotated,
		*events.SessionRevoked, *events.AdminActed, *events.AdminAccessed:
	}
	return publication{}, false
}

func isPublished(event events.Event) bool {
	_, published := translate(events.Stored{Event: event})
	return published
}

func encode[Value userSignedIn | userUpserted](value Value) func() ([]byte, error) {
	return func() ([]byte, error) { return json.Marshal(value) }
}

// tombstone tells consumers to delete the person.
func tombstone() ([]byte, error) { return nil, nil }

// messageOf keeps the event's id, which is therefore the same on every delivery.
func messageOf(s events.Stored, p publication) (outgoing, error) {
	value, err := p.value()
	msg := message.NewMessage(s.ID.String(), value)
	msg.Metadata = message.Metadata{"event-id": s.ID.String(), "event-type": p.eventType, keyHeader: s.Owner.String()}
	return outgoing{p.topic, s.Owner, s.Traceparent, msg}, err
}
