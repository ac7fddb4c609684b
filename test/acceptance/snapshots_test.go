package acceptance

import (
	"testing"

	. "pin.internal/identity/test/apitest"
)

func (w *world) count(query string) (n int) {
	NoError(w.t, w.stores.DB.QueryRow(w.t.Context(), query).Scan(&n))
	return n
}

func (w *world) userWithASnapshot() Device {
	d := w.NewUser()
	for range 35 {
		d = w.Refresh(d)
	}
	Eventually(w.t, "the snapshot is saved", func() bool {
		return w.count(`select count(*) from snapshots where user_id = '`+d.UserID+`'`) == 1
	})
	return d
}

func TestAColdLoadReadsOnlyTheSnapshotAndTheTail(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.userWithASnapshot()
	w.exec(`delete from events where revision < 15`)
	w.restart()
	Equal(t, "phone", w.Me(w.Refresh(d)).PhoneNumber, d.Phone)
}

func TestASnapshotThatIsOldDamagedOrAnothersChangesNothing(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		old, damaged, swapped := w.userWithASnapshot(), w.userWithASnapshot(), w.userWithASnapshot()
		w.SignOut(old, "").Want(204)
		w.exec(`update snapshots set sealed = set_byte(sealed, 40, get_byte(sealed, 40) # 1) where user_id = '` + damaged.UserID + `'`)
		w.exec(`update snapshots set sealed = (select sealed from snapshots where user_id = '` + old.UserID + `')
			where user_id = '` + swapped.UserID + `'`)
		w.restart()

		w.WantSignedOut(old)
		for _, d := range []Device{damaged, swapped} {
			Equal(t, "phone", w.Me(w.Refresh(d)).PhoneNumber, d.Phone)
		}
		w.erase(old.UserID)
		Equal(t, "snapshots after an erasure", w.count(`select count(*) from snapshots`), 2)
	})
}

func TestStateFromBeforeARestoreIsDropped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.userWithASnapshot()
	w.exec(`delete from events where revision > 2`)
	w.WantSignedOut(d)
	w.SignIn(d.Phone)
	Equal(t, "events", len(w.stream("user-"+d.UserID)), 5)
}
