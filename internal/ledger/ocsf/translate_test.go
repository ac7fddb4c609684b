package ocsf

import (
	"encoding/json"
	"strings"
	"testing"

	"pin.internal/identity/internal/events"
	. "pin.internal/identity/test/apitest"
)

func TestEventsGetTheirActivityAndSeverity(t *testing.T) {
	for _, c := range []struct {
		event    events.Event
		typeUID  int
		severity severity
	}{
		{&events.UserSignedIn{Method: events.SMS}, 300201, informational},
		{&events.SignInFailed{Method: events.PinCode}, 300201, low},
		{&events.SessionRevoked{Reason: events.TokenReuse}, 300202, high},
		{&events.UserLockedOut{}, 300109, medium},
		{&events.AdminAccessed{Operation: events.ReadUser}, 600302, informational},
		{&events.AdminActed{Operation: events.BlockUser}, 600303, informational},
		{&events.DenialAdded{}, 600303, informational},
		{&events.FindingClosed{}, 200403, informational},
		{&events.SessionRotated{}, 0, informational},
		{&events.AdminAccessed{Operation: events.ReadAuditFeed}, 0, informational},
	} {
		o, inFeed := Of(events.Stored{Event: c.event})
		if o.TypeUID != c.typeUID || o.SeverityID != c.severity || inFeed != (c.typeUID != 0) {
			t.Errorf("%T: got type %d, severity %d, in the feed %t", c.event, o.TypeUID, o.SeverityID, inFeed)
		}
	}
}

func TestAScheduledArchiveHasAnActorAndNoEventHasFreeText(t *testing.T) {
	archived, _ := Of(events.Stored{Envelope: events.Envelope{Actor: events.Actor{Kind: events.Machine}},
		Event: &events.AdminAccessed{Operation: events.ArchiveLog}})
	Equal(t, "the actor", archived.Actor.AppName, "identity")
	for _, event := range []events.Event{
		&events.EmailChanged{Email: events.Private("secret@example.com")}, &events.SessionRevoked{Comment: events.Private("secret")},
		&events.AdminAccessed{Operation: events.SearchLedger, Sought: events.Private("secret")},
	} {
		o, _ := Of(events.Stored{Event: event})
		if text, err := json.Marshal(o); err != nil || strings.Contains(string(text), "secret") {
			t.Errorf("%s, %v", text, err)
		}
	}
}
