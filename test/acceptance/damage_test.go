package acceptance

import (
	"testing"

	"github.com/google/uuid"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore/storetest"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
)

// harms are what can happen to the stream of a user who has registered, asked for a code, signed in and refreshed twice.
var harms = map[string]string{
	"a garbled refresh":   `update events set data = '{' where stream = $1 and revision = 4`,
	"a garbled sign-in":   `update events set data = 'x' where stream = $1 and revision = 2`,
	"garbled metadata":    `update events set metadata = 'x' where stream = $1 and revision = 3`,
	"a garbled type":      `update events set type = 'Xyzzy' where stream = $1 and revision = 4`,
	"a lost registration": `delete from events where stream = $1 and revision = 0`,
	"a lost refresh":      `delete from events where stream = $1 and revision = 3`,
	"a damaged sealed field": `update events set packed = set_byte(packed, length(packed) - 40, get_byte(packed, length(packed) - 40) # 1)
		where stream = $1 and revision = 2`,
	"a forged erasure": `insert into events select (select max(position) + 1 from events), 5, gen_random_uuid(), stream,
		'UserErasedEvent', metadata, '{}' from events where stream = $1 and revision = 4`,
}

// damagedUser is harmed before any reader has seen their events. It returns the device's three generations.
func (w *world) damagedUser(harm string) []Device {
	resumeProjector, resumeRelay := w.stopReader(subscription.Projector), w.stopReader(subscription.Relay)
	chain := []Device{w.NewUser()}
	chain = append(chain, w.Refresh(chain[0]))
	chain = append(chain, w.Refresh(chain[1]))
	w.stop()
	_, err := w.stores.DB.Exec(w.t.Context(), harm, "user-"+chain[0].UserID)
	NoError(w.t, err)
	w.exec(`delete from snapshots`) // or a load might not read the harmed event
	resumeProjector()
	resumeRelay()
	w.restart()
	return chain
}

func TestADamagedAccountStopsNobodyElseAndCanBeEndedAndReset(t *testing.T) {
	t.Parallel()
	for name, harm := range harms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			chain := w.damagedUser(harm)
			d, g, bystander := chain[2], w.startGateway(w.replica), w.NewUser()

			Equal(t, "a refresh succeeds", w.TryRefresh(d).Status == 200, false)
			w.AskForCode(d.Phone).WantProblem(500, "INTERNAL")
			w.SignOut(w.Refresh(bystander), "").Want(204)
			Eventually(t, "the gateway refuses the bystander", func() bool { return through(g, bystander.Access) == 401 })
			Equal(t, "the bystander's sign-ins", len(w.published(relay.SignInsTopic, bystander.UserID)), 1)
			Equal(t, "the key is kept", w.hasKey(d.UserID), true)
			Equal(t, "shown as damaged", As[struct{ Damaged bool }](w.Admin("GET", "/users/"+d.UserID, "").Want(200)).Damaged, true)
			w.wantMetrics("identity_damaged_streams 1")
			NoError(t, w.rebuild(t.Context(), func(float64) {}))

			Equal(t, "revoked", w.Revoke(d.UserID, "").Result().RevokedSessionsCount, 1)
			for _, generation := range chain {
				Eventually(t, "the gateway refuses", func() bool { return through(g, generation.Access) == 401 })
				w.forwardAuth(generation.Access).Want(401)
			}

			w.act(d.UserID, "security/reset")
			w.restart()
			again := w.Refresh(w.SignIn(d.Phone))
			Equal(t, "the owner's account", w.Me(again).ID, d.UserID)
			w.WantSignedOut(d)
			w.wantMetrics("identity_damaged_streams 0")
			Equal(t, "verify calls it intact", w.verify("userId="+d.UserID).Intact, false)
		})
	}
}

func TestADamagedAccountCanBeBlockedErasedOrSignedOut(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*world, Device){
		"block": func(w *world, d Device) {
			Equal(w.t, "status", w.block(d.UserID).Status, "Blocked")
			Equal(w.t, "status after a reset", w.act(d.UserID, "security/reset").Status, "Blocked")
		},
		"erase": func(w *world, d Device) {
			w.erase(d.UserID)
			Equal(w.t, "the key is kept", w.hasKey(d.UserID), false)
		},
		"sign out": func(w *world, d Device) { w.SignOut(d, "").Want(204) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			d, g := w.damagedUser(harms["a garbled refresh"])[2], w.startGateway(w.replica)
			end(w, d)
			Eventually(t, "the gateway refuses", func() bool { return through(g, d.Access) == 401 })
		})
	}
}

func TestARevocationThatWasGarbledBeforeTheGatewaysHeardOfItIsMadeAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	w.awaitReader(subscription.Projector)
	resume := w.stopReader(subscription.Projector)
	w.SignOut(d, "").Want(204)
	w.exec(`update events set data = '{' where type = 'SessionRevokedEvent'`)
	resume()
	Eventually(t, "the damage is found", func() bool { return w.count(`select count(*) from damaged_streams`) == 1 })

	// This replica's cache still has the session as ended.
	g := w.startGateway(w.replica)
	Equal(t, "revoked", w.Revoke(d.UserID, "").Result().RevokedSessionIDs, sessionIDs(d))
	Eventually(t, "the gateway refuses", func() bool { return through(g, d.Access) == 401 })
}

func TestAnotherServicesStreamInASharedStoreIsPassedOver(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		for _, stream := range []string{"user-" + uuid.NewString(), "user-42"} {
			NoError(t, w.stores.Events.Append(t.Context(), storetest.Records(stream, 0, 2)))
		}
		d := w.NewUser()
		Equal(t, "sessions", len(w.Sessions(d.UserID, "")), 1)
		Equal(t, "sign-ins", len(w.published(relay.SignInsTopic, d.UserID)), 1)
		items, _ := w.drain("events", "", 1000)
		Equal(t, "the feed's last user", items[len(items)-1].UserID, d.UserID)
	})
}
