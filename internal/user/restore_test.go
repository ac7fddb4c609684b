package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
)

func TestARestoreBlocksForALostWithdrawalOnlyIfRepeatingItLeavesTheSecret(t *testing.T) {
	const served = 100 * time.Hour
	var (
		trusted   = &events.ProbationEnded{KnownDevice: onHisPhone.NewDevice}
		withdrawn = Lost{ThrownOut: true, PinWithdrawn: true, PasswordWithdrawn: true}
	)
	for name, c := range map[string]struct {
		backup *scenario
		lost   Lost
		blocks bool
	}{
		"the device is on probation": {fillsEveryGap(t), withdrawn, false},
		"its probation seems served": {fillsEveryGap(t).after(served), withdrawn, false},
		"its PIN is now the owner's": {fillsEveryGap(t).and(trusted), Lost{ThrownOut: true, PinWithdrawn: true}, true},
		"so is its password":         {fillsEveryGap(t).and(trusted), Lost{ThrownOut: true, PasswordWithdrawn: true}, true},
		"its PIN was replaced":       {fillsEveryGap(t).after(served), Lost{ThrownOut: true, PinSet: true}, true},
	} {
		decided, needs := c.backup.user.Restore(c.lost, true, byAdmin, c.backup.now)
		got := c.backup.and(decided...).user.Profile()
		equal(t, []any{name, got.Status == events.Blocked, needs != nil}, []any{name, c.blocks, c.blocks})
		equal(t, got.HasPinCode || got.HasPassword, false)
	}
}
