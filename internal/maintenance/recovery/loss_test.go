package recovery

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

var owner = id.User{1}

// lose records some events of one stream, passes them through the record's JSON, and sums them up as lost.
func lose(t *testing.T, stream string, lost ...events.Event) (loss Loss) {
	var sent, read message
	for _, event := range lost {
		sent.Changes = append(sent.Changes, changesIn(storedIn(stream, event))...)
	}
	text, _ := json.Marshal(sent)
	if err := json.Unmarshal(text, &read); err != nil {
		t.Fatal(err)
	}
	loss.sum(read.Changes)
	return loss
}

func storedIn(stream string, event events.Event) events.Stored {
	s := events.Stored{Event: event}
	s.Stream = stream
	return s
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEveryKindThatAReleaseHasRecordedKeepsItsName(t *testing.T) {
	var want []kind
	for name := range strings.FieldsSeq(`approval-closed approval-spent
		blocked came-back claims-set client-added client-removed client-rotated client-updated closed
		deny-list-changed entered-app erased factor-changed held imported invited keys-replaced keys-withdrawn moved
		password-set password-withdrawn pin-set pin-withdrawn
		prolonged receivers-changed registered released reopened reset signed-in signed-out staff-acted thrown-out unblocked`) {
		want = append(want, kind(name))
	}
	same(t, want, slices.Sorted(maps.Keys(meanings)))
}

func TestOfTwoOppositeChangesOnlyTheLaterCounts(t *testing.T) {
	loss := lose(t, events.UserStream(owner),
		&events.DeviceDismissed{Withdrawn: []events.Setting{events.PasswordSetting}},
		&events.CredentialSet{Method: events.PinCode}, &events.SecurityReset{}, &events.CredentialSet{Method: events.Password},
		&events.DeviceDismissed{Withdrawn: []events.Setting{events.PinCodeSetting}},
		&events.UserStatusChanged{Status: events.Active}, &events.UserStatusChanged{Status: events.Blocked},
		&events.LegalHoldSet{Held: true}, &events.LegalHoldSet{})
	same(t, map[id.User]*user.Lost{
		owner: {Reset: true, PasswordSet: true, ThrownOut: true, PinWithdrawn: true, Blocked: true, Released: true},
	}, loss.Accounts)
}

func TestALostEndOfAProbationKeepsTimeFromTrustingAnotherDevice(t *testing.T) {
	same(t, map[id.User]*user.Lost{owner: {Prolonged: true}}, lose(t, events.UserStream(owner), &events.ProbationEnded{}).Accounts)
}

func TestAClientThatWasRemovedAndAddedAgainIsRemovedAndNeedsAPerson(t *testing.T) {
	did := func(operation events.Operation, client string) events.Event {
		return &events.ClientChanged{Operation: operation, Client: client}
	}
	loss := lose(t, events.AdminStream(owner),
		did(events.RemoveClient, "replaced"), did(events.AddClient, "replaced"),
		did(events.RotateClient, "removed"), did(events.RemoveClient, "removed"),
		did(events.RotateClient, "rotated"), did(events.UpdateClient, "rotated"),
		&events.AdminAccessed{Operation: events.RemoveClient, Refusal: "FORBIDDEN", Parameters: events.Parameters{"client": "kept"}})
	same(t, map[string]*LostClient{
		"replaced": {Removed: true, SecretLost: true}, "removed": {Removed: true}, "rotated": {Rotated: true, SecretLost: true},
	}, loss.Clients)
}

func TestALostOrderComesBackAsItsEvent(t *testing.T) {
	until := time.Date(2026, 3, 4, 9, 30, 0, 0, time.UTC)
	denial := &events.DenialAdded{Denial: id.Denial{2}, By: events.DeviceSource, Source: events.Private("his"), Until: until}
	update := &events.ClientChanged{Operation: events.UpdateClient, Client: "shop", Scopes: []string{"email", "phone"}}
	same(t, []Order{{Event: denial}, {Event: update}}, lose(t, events.AdminStream(owner), denial, update).Orders)
}

func TestARepeatedMessageCannotPutAnUnblockAfterALaterBlock(t *testing.T) {
	unblock := change{Kind: unblocked, Stream: events.UserStream(owner), Commit: 1}
	block := change{Kind: blocked, Stream: events.UserStream(owner), Commit: 2}
	var loss Loss
	loss.sum([]change{unblock, block, unblock})
	same(t, map[id.User]*user.Lost{owner: {Blocked: true}}, loss.Accounts)
}

func TestAChangeToAnAccountThatOnlyALaterReleaseKnowsIsStillALoss(t *testing.T) {
	var loss Loss
	loss.sum([]change{{Kind: "of-a-later-release", Stream: events.UserStream(owner)}})
	same(t, false, loss.IsEmpty())
}
