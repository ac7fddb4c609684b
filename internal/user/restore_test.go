package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
)

func TestALostDismissalBlocksTheOwnerOnlyIfRepeatingItLeavesHisSecret(t *testing.T) {
	const served = 100 * time.Hour
	trusted := &events.ProbationEnded{KnownDevice: onHisPhone.NewDevice}
	for name, c := range map[string]struct {
		backup *scenario
		status events.Status
		needs  []Need
	}{
		"he is on probation":           {fillsEveryGap(t), events.Active, nil},
		"his probation seems served":   {fillsEveryGap(t).after(served), events.Active, nil},
		"his secrets count as her own": {fillsEveryGap(t).and(trusted), events.Blocked, []Need{NeedsIdentifying}},
	} {
		decided, needs := c.backup.user.Restore(Lost{ThrownOut: true, PinSet: true, PasswordSet: true}, true, byAdmin, c.backup.now)
		got := c.backup.and(decided...).user.Profile()
		equal(t, []any{name, got.Status, needs, got.HasPinCode, got.HasPassword}, []any{name, c.status, c.needs, false, false})
	}
}
