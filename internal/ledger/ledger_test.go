package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func open(l *logtest.Log) *ledger.Ledger {
	return l.NewLedger("https://identity.test", l.Replica())
}

func timeline(t *testing.T, book *ledger.Ledger, q ledger.TimelineQuery) (entries []wire.Entry, intact bool) {
	t.Helper()
	for {
		page, err := book.Timeline(t.Context(), q)
		NoError(t, err)
		if entries = append(entries, page.Items...); page.NextCursor == nil {
			return entries, *page.ChainIntact
		}
		q.FromRevision, err = strconv.ParseUint(*page.NextCursor, 10, 64)
		NoError(t, err)
	}
}

func revisions(entries []wire.Entry) (all []uint64) {
	for _, entry := range entries {
		all = append(all, entry.Revision)
	}
	return all
}

func busyUser(l *logtest.Log, length int) id.User {
	return l.NewUser(slices.Repeat([]events.Event{&events.TwoFactorSet{Enabled: true}}, length-1)...)
}

func TestRoutineRefreshesAreOneEntryUntilSomethingElseHappens(t *testing.T) {
	l := logtest.Open(t)
	signIn := l.SignIn()
	refresh := func(generation uint32) events.Event {
		return &events.SessionRotated{SessionID: id.SessionOf(id.FamilyOf(signIn.SessionID), generation), ExpiresAt: signIn.ExpiresAt}
	}
	owner := l.NewUser(signIn, refresh(1), refresh(2), refresh(3), logtest.Rename("Анна"), refresh(4))
	entries, intact := timeline(t, open(l), ledger.TimelineQuery{User: owner, Limit: 2})
	Equal(t, "entries", revisions(entries), []uint64{0, 1, 2, 5, 6})
	Equal(t, "the run", entries[2].Summary, "Refreshed 3 times")
	Equal(t, "intact", intact, true)
}

func TestPagingReadsAStreamOnceAndGivesWhatOnePageWould(t *testing.T) {
	l := logtest.Open(t)
	const length, pageSize = 2000, 50
	owner, store := busyUser(l, length), l.Counted()
	paged, _ := timeline(t, open(l), ledger.TimelineQuery{User: owner, Limit: pageSize})
	if read := store.RecordsRead.Load(); read > length+length/pageSize {
		t.Errorf("%d records were read", read)
	}
	whole, _ := timeline(t, open(l), ledger.TimelineQuery{User: owner, Limit: length})
	Equal(t, "entries", paged, whole)
}

func TestALaterPageShowsNothingOfAPersonWhoWasErasedMeanwhile(t *testing.T) {
	l := logtest.Open(t)
	signIn := l.SignIn()
	signIn.Device = events.Private(events.Device{UserAgent: "Pixel"})
	owner, book := l.NewUser(signIn, &events.SessionRevoked{SessionID: signIn.SessionID, Reason: events.UserLogout}), open(l)
	_, err := book.Timeline(t.Context(), ledger.TimelineQuery{User: owner, Limit: 2})
	NoError(t, errors.Join(err, l.Vault.Forget(t.Context(), owner)))

	next := ledger.TimelineQuery{User: owner, FromRevision: 2, Limit: 2}
	got, _ := timeline(t, book, next)
	want, _ := timeline(t, open(l), next)
	Equal(t, "the page", got, want)
}

func TestABrokenStreamIsShownAsFarAsItCanBeRead(t *testing.T) {
	l := logtest.Open(t)
	owner := busyUser(l, 5)
	l.Garble(owner, 2)
	entries, intact := timeline(t, open(l), ledger.TimelineQuery{User: owner, Limit: 1})
	Equal(t, "entries", revisions(entries), []uint64{0, 1, 2, 3, 4})
	Equal(t, "which have a problem", []bool{entries[1].Problem != "", entries[2].Problem != "", entries[3].Problem != ""},
		[]bool{false, true, false})
	Equal(t, "intact", intact, false)
}

func TestTheStateAtAnInstantIncludesThatInstant(t *testing.T) {
	l := logtest.Open(t)
	owner := l.NewUser()
	l.Advance(time.Minute)
	l.Append(owner, l.SignIn())
	for offset, sessions := range map[time.Duration]int{-time.Microsecond: 0, 0: 1, time.Hour: 0} {
		state, err := open(l).StateAt(t.Context(), owner, l.Now().Add(offset))
		NoError(t, err)
		Equal(t, fmt.Sprint("sessions after ", offset), len(state.Sessions), sessions)
	}
	_, err := open(l).StateAt(t.Context(), id.NewUser(), l.Now())
	WantError(t, err, fault.UserNotFound)
}

func TestAReplayEndsWithItsContext(t *testing.T) {
	l := logtest.Open(t)
	owner, store := busyUser(l, 3*eventstore.PageSize), l.Counted()
	ctx, hangUp := context.WithCancel(t.Context())
	store.OnRead = func(int64) { hangUp() }
	_, err := open(l).StateAt(ctx, owner, l.Now())
	WantError(t, err, context.Canceled)
	Equal(t, "records read, and the error", store.RecordsRead.Load(), eventstore.PageSize+1)
}

func TestReplaysBeyondTheQueueAreRefusedAtOnce(t *testing.T) {
	l := logtest.Open(t)
	owner, store, resume := l.NewUser(), l.Counted(), make(chan struct{})
	store.OnRead = func(int64) { <-resume }
	const running, waiting, excess = 1, 64, 5
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2 * running))
	book, results := open(l), make(chan error)
	for range running + waiting + excess {
		go func() {
			_, err := book.StateAt(t.Context(), owner, l.Now())
			results <- err
		}()
	}
	for range excess {
		WantError(t, <-results, fault.Unavailable)
	}
	close(resume)
	for range running + waiting {
		NoError(t, <-results)
	}
}
