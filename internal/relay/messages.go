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

// isPublished reports whether other services hear of an event. They never hear of revocations.
func isPublished(event events.Event) bool {
	switch event.(type) {
	case *events.UserSignedIn, *events.UserRenamed, *events.UserStatusChanged, *events.UserErased:
		return true
	}
	return false
}

// translate returns the message for a published event. It keeps the event's id,
// which is therefore the same on every delivery.
func translate(s events.Stored) (outgoing, error) {
	upserted := func(status events.Status, public events.PublicProfile) ([]byte, error) {
		return json.Marshal(userUpserted{
			EventID: s.ID, UserID: s.Owner, Version: s.Revision + 1, Status: status,
			FirstName: public.FirstName, ReferrerURL: public.ReferrerURL, OccurredAt: s.At,
		})
	}
	var (
		topic, eventType = UsersTopic, upsertedType
		value            []byte
		err              error
	)
	switch e := s.Event.(type) {
	case *events.UserSignedIn:
		topic, eventType = SignInsTopic, signedInType
		value, err = json.Marshal(userSignedIn{
			EventID: s.ID, UserID: s.Owner, SessionID: e.SessionID, SignInMethod: e.Method,
			Device: device{e.Platform, e.Device.Value.ID}, AnonymousID: e.Attribution.Value.AnonymousID, OccurredAt: s.At,
		})
	case *events.UserRenamed:
		value, err = upserted(e.Status, e.Public.Value)
	case *events.UserStatusChanged:
		value, err = upserted(e.Status, e.Public.Value)
	case *events.UserErased:
		eventType = erasedType // a tombstone: no value
	}
	msg := message.NewMessage(s.ID.String(), value)
	msg.Metadata = message.Metadata{"event-id": s.ID.String(), "event-type": eventType, keyHeader: s.Owner.String()}
	return outgoing{topic, s.Owner, s.Traceparent, msg}, err
}
