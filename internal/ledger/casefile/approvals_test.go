package casefile

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

// These logs are what someone with the master key could append.
func TestAForgerCanNeitherSwapNorBackdateAKeyNorSpendTwice(t *testing.T) {
	then, approval := time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC), id.Approval{1}
	asked, given := &events.ApprovalAsked{ID: approval, Digest: "a digest"}, &events.ApprovalGiven{ID: approval}
	spent, hers := &events.ApprovalSpent{ID: approval}, &events.PasskeyAdded{ID: id.Passkey{1}, Key: "hers"}
	follow := func(log ...events.Event) (c approvalCheck, err error) {
		c = newApprovalCheck()
		for i, event := range log { // each claims to be older than the one before
			s := events.Stored{Event: event, Envelope: events.Envelope{At: then.Add(-time.Duration(i) * time.Hour)}}
			err = cmp.Or(err, c.see(s, int64(i), wire.Entry{}, Evidence{}))
		}
		return c, err
	}
	for want, log := range map[string][]events.Event{
		"another key": {hers, &events.PasskeyPinned{ID: hers.ID, Key: "his"}}, "asked for twice": {asked, asked},
		"does not wait": {asked, &events.ApprovalDeclined{ID: approval}, given}, "spent twice": {asked, given, spent, spent},
		"without having been given": {asked, spent},
	} {
		if _, err := follow(log...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	c, err := follow(hers, &events.PasskeyRemoved{ID: hers.ID}, &events.PasskeyAdded{ID: hers.ID, Key: "his"})
	if his := c.keys["his"]; err != nil || his.Index != 2 || !his.At.Equal(then) {
		t.Errorf("his key under her passkey's id is %+v (%v)", his, err)
	}
}
