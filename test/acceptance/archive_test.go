package acceptance

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/maintenance"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

func (w *world) tryArchiving() (maintenance.Archived, error) {
	for _, reader := range []subscription.Name{subscription.Projector, subscription.Relay, subscription.Tree} {
		w.awaitReader(reader)
	}
	return w.stores.NewArchiver().Run(w.t.Context(), maintenance.Archiving{OlderThan: 2 * day, FileSize: 17})
}

// archiveAll lets three days pass, and archives all that there is.
func (w *world) archiveAll() maintenance.Archived {
	w.advance(3 * day)
	done, err := w.tryArchiving()
	NoError(w.t, err)
	return done
}

func (w *world) unplugArchive() (plugIn func()) {
	NoError(w.t, os.Rename(w.archiveDir, w.archiveDir+".away"))
	return func() { NoError(w.t, os.Rename(w.archiveDir+".away", w.archiveDir)) }
}

func (w *world) refreshedHourly(d Device, times int, from ...Header) Device {
	for range times {
		w.advance(time.Hour)
		d = w.Refresh(d, from...)
	}
	return d
}

// answersAbout asks everything that can be asked of the past, in small pages.
func (w *world) answersAbout(from, to time.Time, people ...Device) map[string]string {
	answers, stamp := map[string]string{}, func(at time.Time) string { return at.Format(time.RFC3339) }
	keep := func(question string, answer any) {
		encoded, err := json.Marshal(answer)
		NoError(w.t, err)
		answers[question] = string(encoded)
	}
	lists := []string{"/ledger/revocations?limit=2", "/ledger/failed-sign-ins?limit=3", "/ledger/admin-actions?limit=2&to=" + stamp(to),
		"/ledger/rankings?by=ipAddress&from=" + stamp(from) + "&to=" + stamp(to)}
	for _, d := range people {
		lists = append(lists, "/ledger/users/"+d.UserID+"/timeline?limit=7", "/users/"+d.UserID+"/sessions?limit=3",
			"/users/"+d.UserID+"/sessions?limit=4&status=Rotated", "/users/"+d.UserID+"/sessions?status=Active")
		state := "/ledger/users/" + d.UserID + "/state?at=" + stamp(to.Add(-5*time.Hour))
		answers[state] = string(w.Admin("GET", state, "").Want(200).Body)
		keep("verify "+d.UserID, w.verify("userId="+d.UserID).Flaws)
		file, err := w.checkCaseFile(w.export(d.UserID))
		NoError(w.t, err)
		keep("export "+d.UserID, []int{file.Events, file.Proven})
	}
	for _, list := range lists {
		keep(list, List[json.RawMessage](w.Client, list))
	}
	for at := from; at.Before(to); at = at.Add(270 * time.Minute) {
		for _, period := range [][]string{
			{"from", stamp(at)}, {"to", stamp(at)}, {"from", stamp(at), "to", stamp(at.Add(100 * time.Minute))},
		} {
			keep(fmt.Sprint("search", period), w.touched(append(period, "deviceId", "shared")...))
		}
	}
	feed, _ := w.drain("events", "", 9)
	keep("the session feed", feed)
	keep("verify", w.verify("").Flaws)
	return answers
}

func TestNoAnswerChangesWhenTheLogIsArchived(t *testing.T) {
	machine.OnlyIfLong(t)
	onEachStore(t, func(t *testing.T, w *world) {
		home, office, began := place("203.0.113.7", "shared"), place("198.51.100.9", "other"), w.now()
		people := []Device{w.everyKindOfEvent(), w.SignIn(NewPhone(), home...), w.SignIn(NewPhone(), home...)}
		moved := w.refreshedHourly(w.refreshedHourly(w.refreshedHourly(people[1], 9, home...), 4, office...), 5, home...)
		w.SignOut(w.refreshedHourly(w.SignIn(moved.Phone, home...), 6, home...), "").Want(204)
		stayed := w.refreshedHourly(people[2], 8, home...)
		ended := w.now().Add(time.Minute)
		_, cursor := w.drain("events", "", 1000)
		w.advance(3 * day)
		w.Refresh(stayed, home...)
		before := w.answersAbout(began, ended, people...)

		done, err := w.tryArchiving()
		NoError(t, err)
		if w.eventStoreURL == app.PostgresEventStore {
			Equal(t, "archived events that stay, one to a stream",
				w.count(fmt.Sprint(`select count(*) from events where position <= `, done.Events)),
				w.count(`select count(*) from archived_streams`))
		}
		w.restart()
		Equal(t, "the answers", w.answersAbout(began, ended, people...), before)
		later, _ := w.drain("events", cursor, 1000)
		Equal(t, "what follows an old cursor", len(later), 1)

		w.awaitReader(subscription.Projector)
		tables := w.readModels()
		NoError(t, w.rebuild(t.Context(), func(float64) {}))
		Equal(t, "the rebuilt tables", w.readModels(), tables)
		archived := w.Sessions(moved.UserID, "status=Rotated")[2]
		Equal(t, "an archived session is still its user's", w.Revoke(moved.UserID, Object("sessionId", archived.ID)).Status, 200)

		w.erase(moved.UserID)
		if file := string(w.export(moved.UserID)); strings.Contains(file, "203.0.113.7") || !strings.Contains(file, "UserSignedInEvent") {
			t.Error("an erasure must blank the archived events, and keep them:", file)
		}
	})
}

func TestReadModelsThatStartAgainReadTheArchive(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.refreshedHourly(w.NewUser(), 20)
	w.archiveAll()
	before := w.Sessions(d.UserID, "")
	w.stop()
	w.exec(`delete from read_models; truncate families, family_devices, sightings`)
	w.restart()
	w.awaitReader(subscription.Projector)
	Equal(t, "sessions", w.Sessions(d.UserID, ""), before)
}

func TestSigningInAndOutNeverNeedsTheArchive(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Policy.SessionIdleTTL, w.config.Policy.SessionMaxTTL = 1000*day, 1000*day })
	var people []Device
	for range 7 {
		people = append(people, w.Refresh(w.Refresh(w.userWithSecrets())))
	}
	stale, erased, erasedLater, keyless := people[0], people[4], people[5], people[6]
	people[0] = w.refreshedHourly(stale, 20)
	w.erase(erased.UserID)
	w.archiveAll()
	w.Refresh(people[1]) // so that one has events after the base
	people[1] = w.SignIn(people[1].Phone)
	w.advance(730 * day)
	w.archiveAll()
	NoError(t, w.rotateKeys(t.Context(), false, func() {}))
	w.erase(erasedLater.UserID)
	w.exec(`delete from snapshots; delete from vault where user_id = '` + keyless.UserID + `'`)
	plugIn := w.unplugArchive()
	w.restart()

	w.TryRefresh(stale).Want(401)
	w.WantSignedOut(people[0], erased, erasedLater)
	w.SignOut(w.Refresh(people[1]), "").Want(204)
	w.TryPin(people[2].Phone, pin).Want(200)
	for _, d := range []Device{people[3], keyless} {
		Equal(t, "revoked", w.Revoke(d.UserID, "").Result().RevokedSessionsCount, 1)
	}
	sids, _ := w.revokedSIDs("", 100, people[0], people[3])
	Equal(t, "sids that gateways hear of", len(sids), 2)
	Equal(t, "the reuse", w.ledger("reason=TokenReuse"), []string{people[0].SessionID})

	for _, path := range []string{"/ledger/users/" + stale.UserID + "/timeline", "/users/" + stale.UserID + "/sessions",
		"/ledger/verify?userId=" + stale.UserID} {
		problem := w.Admin("GET", path, "", Header{Name: "Accept-Language", Value: "en"}).WantProblem(503, "UNAVAILABLE")
		Equal(t, path, problem.Detail, "The answer needs the archive, which cannot be reached")
	}
	plugIn()
	NoError(t, w.rotateKeys(t.Context(), true, func() {}))
	w.unplugArchive()
	w.restart()
	w.TryPin(stale.Phone, pin).Want(200)
}

func TestAChangedOrMissingFileFailsVerify(t *testing.T) {
	for name, harm := range map[string]func(path string) error{
		"missing": os.Remove,
		"cut":     func(path string) error { return os.Truncate(path, 100) },
		"changed": func(path string) error {
			content, err := os.ReadFile(path)
			content[40]++
			return errors.Join(err, os.WriteFile(path, content, 0))
		},
	} {
		t.Run(name, func(t *testing.T) {
			onEachStore(t, func(t *testing.T, w *world) {
				d := w.refreshedHourly(w.NewUser(), 20)
				w.archiveAll()
				found, _ := filepath.Glob(filepath.Join(w.archiveDir, "events", "00000000000000000001-*.parquet"))
				first := found[0]
				NoError(t, errors.Join(os.Chmod(first, 0o600), harm(first)))
				queries := []string{""}
				if w.eventStoreURL == app.PostgresEventStore {
					queries = append(queries, "userId="+d.UserID)
					w.Admin("GET", "/ledger/users/"+d.UserID+"/timeline", "").Want(503)
				}
				for _, query := range queries {
					if found := w.verify(query).Flaws; len(found) != 1 || !strings.Contains(found[0].Problem, filepath.Base(first)) {
						t.Errorf("verify %s found %+v", query, found)
					}
				}
			})
		})
	}
}

func TestVerifySeesAnEditOfAnArchivedEventThatStayed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	edited, deleted := w.refreshedHourly(w.NewUser(), 3), w.NewUser()
	w.block(deleted.UserID)
	w.NewUser()
	w.archiveAll()
	w.exec(`update events set data = '{}' where stream = 'user-` + edited.UserID + `';
		delete from events where stream = 'user-` + deleted.UserID + `'; delete from bases where user_id = '` + deleted.UserID + `'`)
	w.restart()
	Equal(t, "the finding", w.verify("").Flaws[0].Stream, "user-"+edited.UserID)
	Equal(t, "the status", As[Profile](w.Admin("GET", "/users/"+deleted.UserID, "").Want(200)).Status, "Blocked")
}

func TestArchivingWaitsForEveryReaderAndForDamageToBeDealtWith(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.NewUser()
	w.awaitReader(subscription.Relay)
	w.awaitReader(subscription.Tree)
	resume := w.stopReader(subscription.Relay)
	w.restart()
	d := w.refreshedHourly(w.NewUser(), 4)
	w.advance(3 * day)
	w.awaitReader(subscription.Projector)
	w.awaitReader(subscription.Tree)
	done, err := w.stores.NewArchiver().Run(t.Context(), maintenance.Archiving{})
	NoError(t, err)
	Equal(t, "what the relay has passed", []any{done.Events, done.HeldBy}, []any{3, "the relay"})
	resume()

	w.awaitReader(subscription.Relay)
	w.exec(`update events set metadata = 'garbled' where revision = 4`)
	if _, err := w.tryArchiving(); err == nil || !strings.Contains(err.Error(), "damage acknowledge user-"+d.UserID) {
		t.Fatal("archived a damaged event:", err)
	}
	_, err = w.stores.Damage.Acknowledge(t.Context(), "user-"+d.UserID)
	NoError(t, err)
	Equal(t, "events", w.archiveAll().Events, 7)
	Equal(t, "the damage is still found", *w.verify("").Flaws[0].Revision, 4)
	w.unplugArchive()
	w.restart()
	w.TryRefresh(d).Want(500)
	Equal(t, "revoked", w.Revoke(d.UserID, "").Result().RevokedSessionsCount, 1)
}

func TestASettingSchedulesArchiving(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.NewUser()
	w.archiveAll()
	w.NewUser()
	w.advance(3 * day)
	w.wantMetrics("identity_unarchived_age_seconds 259200")
	w.unplugArchive()
	w.config.ArchiveOlderThan = 2 * day
	w.restart()
	Eventually(t, "the run has noticed that the archive is gone", func() bool {
		return len(w.logged("archiving has stopped and will try again")) == 1
	})
	w.wantMetrics("identity_archive_failures_total 1")
}
