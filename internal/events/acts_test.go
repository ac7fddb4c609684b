package events

import (
	"testing"
	"time"

	"pin.internal/identity/internal/platform/id"
)

// Signatures in old case files are over this text.
func TestAStatementsTextNeverChanges(t *testing.T) {
	s := Statement{
		StatementFormat, id.Approval{2}, id.User{1}, "bank", "Банк <&>", [1]Act{{Type: Action, Text: `Say "yes"`}}, "42",
		time.Date(2026, 3, 3, 12, 0, 0, 5000, time.UTC), "salt",
	}
	const want = `{"askedAt":"2026-03-03T12:00:00.000005Z","authorizationDetails":[{"text":"Say \"yes\"","type":"action"}],` +
		`"bindingMessage":"42","clientId":"bank","clientName":"Банк <&>","format":"pin-identity-approval/1",` +
		`"id":"0200000000000000000000000000000000000000000000000000000000000000","salt":"salt",` +
		`"userId":"01000000-0000-0000-0000-000000000000"}`
	if s.Text() != want {
		t.Errorf("got %s, want %s", s.Text(), want)
	}
}
