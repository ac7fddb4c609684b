package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/platform/throttle"
	. "pin.internal/identity/test/apitest"
)

func TestAReplicaWhoseClockIsOffRefusesAndSaysWhy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.AnyClock = false })
	w.clock.Store(new(time.Now()))
	w.awaitReadiness(200)
	d := w.NewUser()
	for skew, why := range map[time.Duration]string{-20 * time.Minute: "behind Postgres's", 3 * time.Hour: "ahead of Postgres's"} {
		w.clock.Store(new(time.Now().Add(skew)))
		before := w.head()
		w.AskForCode(d.Phone).WantProblem(503, "UNAVAILABLE")
		w.TryRefresh(d).WantProblem(503, "UNAVAILABLE")
		refused := w.SignOut(d, "")
		refused.WantProblem(500, "INTERNAL")
		Equal(t, "cookies that it changes", refused.Header.Values("Set-Cookie"), nil)
		status, body := w.ops("/readyz")
		Equal(t, body, []bool{status == 503, strings.Contains(body, why), w.head() == before}, []bool{true, true, true})
	}
	w.clock.Store(new(time.Now()))
	w.SignOut(d, "").Want(204)
}

func TestAnSMSWindowFromTheFutureFreezesNobody(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Limits.SMS = throttle.Rate{Count: 1, Period: time.Hour} })
	w.exec(`update sms_budget set window_start = now() + interval '3h', sent = 1`)
	w.RequestCode(NewPhone())
	w.AskForCode(NewPhone()).Want(429)
}

func TestNothingIsArchivedThatAReplicaCannotRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.refreshedHourly(w.NewUser(), 3)
	w.advance(3 * day)
	own := w.archiveDir
	w.archiveDir = t.TempDir()
	astray := w.addReplica()
	Eventually(t, "both replicas are listed", func() bool { return w.count(`select count(*) from replicas`) == 2 })
	if _, err := w.tryArchiving(); !strings.Contains(fmt.Sprint(err), "a replica cannot read") ||
		w.count(`select count(*) from events`) != 6 {
		t.Fatalf("events may be deleted: %v", err)
	}
	astray.stop()
	Equal(t, "archived", w.archiveAll().Events, 6)

	staging := newWorld(t, func(w *world) { w.archiveDir = own })
	staging.NewUser()
	Equal(t, "another deployment's", staging.archiveAll().Events, 3)
	Equal(t, "findings", w.verify("").Flaws, []casefile.Flaw{})
}
