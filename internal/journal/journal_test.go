package journal_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/esdb/esdbtest"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func read(t *testing.T, j *journal.Journal, owner id.User) user.Profile {
	t.Helper()
	u, _, err := j.Read(t.Context(), journal.Request{User: owner})
	NoError(t, err)
	return u.Profile()
}

func rename(t *testing.T, j *journal.Journal, owner id.User, name string) error {
	_, err := j.Update(t.Context(), journal.Request{User: owner}, logtest.Deciding(logtest.Rename(name)))
	return err
}

func TestACommandThatLosesARaceDecidesAgainOnTheWinnersEvents(t *testing.T) {
	l := logtest.Open(t)
	owner, j := l.NewUser(), l.Replica()
	read(t, j, owner)
	l.Append(owner, logtest.Rename("Анна"))

	var seen []string
	_, err := j.Update(t.Context(), journal.Request{User: owner}, func(u *user.User, _ time.Time) ([]events.Event, error) {
		seen = append(seen, u.Profile().Public.FirstName)
		return []events.Event{logtest.Rename(u.Profile().Public.FirstName + "!")}, nil
	})
	NoError(t, err)
	Equal(t, "states decided on", seen, []string{"", "Анна"})
	Equal(t, "name", read(t, l.Replica(), owner).Public.FirstName, "Анна!")
}

func TestADecisionWithoutEventsNeverRestsOnTheCache(t *testing.T) {
	l := logtest.Open(t)
	owner, j := l.NewUser(), l.Replica()
	read(t, j, owner)
	l.Append(owner, logtest.Rename("Анна"))
	Equal(t, "name", read(t, j, owner).Public.FirstName, "Анна")
}

func TestARefusalsEventsAreStored(t *testing.T) {
	l := logtest.Open(t)
	owner, until := l.NewUser(), l.Now().Add(time.Minute)
	_, err := l.Replica().Update(t.Context(), journal.Request{User: owner}, func(*user.User, time.Time) ([]events.Event, error) {
		return []events.Event{&events.UserLockedOut{Until: until}}, fault.RateLimited
	})
	WantError(t, err, fault.RateLimited)
	Equal(t, "lockout", read(t, l.Replica(), owner).LockedUntil, until)
}

func TestAnAppendNeverFollowsAnotherHistoryOfTheSameLength(t *testing.T) {
	l := logtest.Open(t)
	owner, beforeFailover := l.NewUser(), l.Replica()
	NoError(t, rename(t, beforeFailover, owner, "lost"))
	l.Exec(`delete from events where revision = 1`)
	NoError(t, rename(t, l.Replica(), owner, "kept"))

	NoError(t, rename(t, beforeFailover, owner, "last"))
	Equal(t, "name, from an unbroken chain", read(t, l.Replica(), owner).Public.FirstName, "last")
}

func TestAConflictWhoseWinnerCannotBeReadYetIsRetriedAfterPauses(t *testing.T) {
	server := esdbtest.Start(t, esdbtest.Options{})
	l := logtest.OpenOn(t, server.URL())
	owner, store, j := l.NewUser(), l.Counted(), l.Replica()
	read(t, j, owner)
	l.Append(owner, logtest.Rename("winner"))

	// Pauses grow to 100 ms, so a slow machine makes fewer tries and never more.
	server.DelayIndex(events.UserStream(owner), math.MaxInt)
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := j.Update(ctx, journal.Request{User: owner}, logtest.Deciding(logtest.Rename("loser"))); err == nil ||
		store.Appends.Load() > 10 {
		t.Errorf("%v after %d appends", err, store.Appends.Load())
	}

	server.DelayIndex(events.UserStream(owner), 17)
	admin := journal.Request{User: owner, Actor: events.Actor{Kind: events.Admin}, Priority: journal.ByAdmin}
	_, err := j.Update(t.Context(), admin, logtest.Deciding(logtest.Rename("admin")))
	NoError(t, err) // it lost one race, not 17
}

func TestAStreamTooLongForOneRequestIsLoadedBySeveral(t *testing.T) {
	l := logtest.Open(t)
	const length = 4 * eventstore.PageSize
	owner := l.NewUser(slices.Repeat([]events.Event{&events.TwoFactorSet{Enabled: true}}, length)...)
	Eventually(t, "the snapshot is saved", func() bool { return l.Count(`select count(*) from snapshots`) == 1 })
	l.Exec(`update snapshots set sealed = 'of another version'`)

	store, requests := l.Counted(), 0
	for j, err := l.Replica(), context.Canceled; err != nil; requests++ {
		ctx, timeOut := context.WithCancel(t.Context())
		store.OnRead = func(int64) { timeOut() } // each request has time for one page
		if _, _, err = j.Read(ctx, journal.Request{User: owner}); requests > 10 {
			t.Fatal("the loads make no headway:", err)
		}
	}
	if records := store.RecordsRead.Load(); requests < 4 || records > length+20 {
		t.Errorf("%d requests read %d records", requests, records)
	}
}

func TestAnAnswerThatTheStatePushedOutIsFoundUntilItExpires(t *testing.T) {
	l := logtest.Open(t)
	answers := make([]events.Event, 2*eventstore.PageSize+10)
	for i := range answers {
		answers[i] = &events.AdminActed{Key: id.NewIdempotencyKey(), Fingerprint: fmt.Append(nil, i)}
	}
	owner, j := l.NewUser(answers...), l.Replica()
	find := func(i int) string {
		answer, _, err := j.FindAnswer(t.Context(), owner, answers[i].(*events.AdminActed).Key)
		NoError(t, err)
		return string(answer.Fingerprint)
	}
	for _, i := range []int{0, 9, 10, 11, 12, eventstore.PageSize + 9, eventstore.PageSize + 10, eventstore.PageSize + 11,
		len(answers) - 1} {
		Equal(t, "answer", find(i), fmt.Sprint(i))
	}
	l.Exec(`update events set data = replace(data, '"status":""', '"status":"Blocked"') where revision = 6`)
	Equal(t, "an edited answer", find(5), "")
	l.Advance(user.IdempotencyWindow + time.Second)
	Equal(t, "an expired answer", find(0), "")
}
