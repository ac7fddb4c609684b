package acceptance

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/pgtest"
)

func (w *world) rebuild(ctx context.Context, report func(float64)) error {
	return w.stores.ReadModels.Rebuild(ctx, report)
}

func (w *world) readModels() string {
	w.awaitReader(subscription.Projector)
	dump, err := DumpReadModels(w.t.Context(), w.stores.DB)
	NoError(w.t, err)
	return dump
}

func TestARebuildMendsTheReadModelsRowForRowAndPublishesNothing(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		devices := w.devices(3)
		userID := devices[0].UserID
		w.Revoke(userID, only(devices[0])).Want(200)
		w.advance(2 * day)
		w.SignOut(w.Refresh(devices[1], Header{Name: "User-Agent", Value: "new"}), "").Want(204)
		w.Revoke(userID, Object("reason", "because")).Want(200)
		w.Sessions(userID, "")
		w.NewUser() // the projector prunes old marks before it takes this
		want := w.readModels()

		w.exec(`delete from revocations; update families set expires_at = now()`)
		for range 2 {
			NoError(t, w.rebuild(t.Context(), func(float64) {}))
			Equal(t, "read models", w.readModels(), want)
		}
		Equal(t, "sign-ins in Kafka", len(w.published(relay.SignInsTopic, userID)), 3)
	})
}

func TestWritesAndQueriesGoOnDuringARebuild(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d := w.NewUser()
		refresh := func() {
			d = w.Refresh(d)
			Equal(t, "active session", w.Sessions(d.UserID, "status=Active")[0].ID, d.SessionID)
		}
		for _, held := range []string{"families", "identity_rebuild.families"} { // as by a backup, and by a vacuum
			rebuilt, holding := make(chan error, 1), make(chan func(), 1)
			whileCopying := sync.OnceFunc(func() {
				refresh()
				holding <- pgtest.Hold(t, w.stores.DB, `lock table `+held+` in access share mode`)
			})
			go func() { rebuilt <- w.rebuild(t.Context(), func(float64) { whileCopying() }) }()
			release := <-holding
			Eventually(t, "the swap waits for "+held, func() bool {
				return w.count(`select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'relation'`) > 0
			})
			refresh()
			release()
			NoError(t, <-rebuilt)
			refresh()
		}
	})
}

func TestRebuildsUnderLoadLoseNothingAndGiveNoStaleAnswer(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		done, answered := make(chan struct{}), atomic.Int64{}
		AtOnce(4, func(i int) bool {
			if i == 0 {
				defer close(done)
				rebuilds := 0
				Eventually(t, "queries are answered between and during rebuilds", func() bool {
					NoError(t, w.rebuild(t.Context(), func(float64) {}))
					rebuilds++
					return rebuilds >= 3 && answered.Load() >= 10
				})
				return true
			}
			for d := w.NewUser(); !isClosed(done); {
				d = w.Refresh(d)
				// On a busy machine, swaps in a row can use up the time that a query waits.
				if answer := w.Admin("GET", "/users/"+d.UserID+"/sessions?status=Active", ""); answer.Status != 503 {
					Equal(t, "active session", As[Page[Session]](answer.Want(200)).Items[0].ID, d.SessionID)
					answered.Add(1)
				}
			}
			return true
		})
		live := w.readModels()
		NoError(t, w.rebuild(t.Context(), func(float64) {}))
		Equal(t, "read models", w.readModels(), live)
	})
}

func TestAnInterruptedRebuildHarmsNothingAndTwoCannotRun(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.NewUser()
		want := w.readModels()
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		err := w.rebuild(ctx, func(float64) {
			if err := w.rebuild(t.Context(), nil); !errors.Is(err, projections.ErrRebuilding) {
				t.Errorf("a second rebuild: %v", err)
			}
			interrupt()
		})
		Equal(t, "interrupted", errors.Is(err, context.Canceled), true)
		Equal(t, "read models", w.readModels(), want)
		Eventually(t, "the next rebuild works", func() bool { return w.rebuild(t.Context(), func(float64) {}) == nil })
	})
}
