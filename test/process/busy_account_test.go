package process

import (
	"testing"

	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

func TestAnAdminEndsTheSessionsOfAFloodedAccountOnAnyReplica(t *testing.T) {
	machine.OnlyIfLong(t)
	for _, limits := range []string{"on", "off"} {
		t.Run("limits "+limits, func(t *testing.T) {
			c := newCluster(t, "IDENTITY_RATE_LIMITS="+limits)
			flooded, other := c.serve(), c.serve()
			bystander := flooded.NewUser()
			for _, attempt := range []struct {
				on     *replica
				action string
			}{{flooded, "sessions/revoke"}, {other, "block"}} {
				d := flooded.NewUser()
				flood := StartFlood(t.Context(), 3000, flooded.URL, d.Access)
				Eventually(t, "the flood is under way", func() bool { return flood.Answers.Load() > 6000 })

				bystander = flooded.Refresh(bystander)
				ended := attempt.on.Admin("POST", "/users/"+d.UserID+"/"+attempt.action, "").Result()
				flood.Stop()
				Equal(t, "revoked", ended.RevokedSessionIDs, []string{d.SessionID})
				Eventually(t, "the refresh token is refused", func() bool { return flooded.TryRefresh(d).Status == 401 })
			}
			if renames := c.count(`select count(*) from events where type = 'UserRenamedEvent'`); limits == "on" && renames > 300 {
				t.Errorf("%d renames were stored", renames)
			}
		})
	}
}
