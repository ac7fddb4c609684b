package events

import (
	"errors"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pin.internal/identity/internal/platform/id"
)

func TestAChangeThatAnEarlierReleaseStoredOpensAsItsOwnTypeAndIsAuditedAsBefore(t *testing.T) {
	guid, source, comment := id.Denial{1}.String(), Private("203.0.113.0/24"), Private("A wave")
	for _, c := range []struct {
		old  AdminAccessed
		want Event
	}{
		{AdminAccessed{Operation: AddDenial, Sought: source, Comment: comment,
			Parameters: Parameters{"denialId": guid, "by": "network", "until": "2026-03-04T09:30:00Z"}}, &DenialAdded{}},
		{AdminAccessed{Operation: RemoveDenial, Sought: source, Comment: comment,
			Parameters: Parameters{"denialId": guid}}, &DenialRemoved{}},
		{AdminAccessed{Operation: CloseFinding, UserID: owner, Comment: comment,
			Parameters: Parameters{"findingId": guid}}, &FindingClosed{}},
		{AdminAccessed{Operation: RotateClient, Parameters: Parameters{"client": "shop", "overlap": "1h0m0s"}}, &ClientChanged{}},
		{AdminAccessed{Operation: UpdateClient, Parameters: Parameters{
			"client": "shop", "scopes": "email phone", "audiences": "none", "redirectUris": "https://a.test https://b.test",
			"logoutUris": "https://c.test", "pushHosts": "d.test", "backchannel": "https://e.test:443", "idTokenAlg": "ES256",
			"displayName": "The shop", "public": "true",
		}}, &ClientChanged{}},
		{AdminAccessed{Operation: RemoveDenial, Refusal: "NOT_FOUND", Parameters: Parameters{"denialId": guid}}, &AdminAccessed{}},
		{AdminAccessed{Operation: ReadFindings, Parameters: Parameters{"findingId": guid}}, &AdminAccessed{}},
	} {
		records := stream(t, &c.old)
		stored, err := Decode(records[0])
		if err := errors.Join(err, follow(records), Open(stored.Event, userKey)); err != nil {
			t.Fatal(err)
		}
		if reflect.TypeOf(stored.Event) != reflect.TypeOf(c.want) || stored.Type != "AdminAccessedEvent" {
			t.Errorf("%s opens as %T, stored as %s", c.old.Operation, stored.Event, stored.Type)
		}
		if diff := cmp.Diff(c.old, stored.Event.(Audited).Access()); diff != "" {
			t.Errorf("%s (-stored +shown):\n%s", c.old.Operation, diff)
		}
	}
}
