package journal_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
)

// occupy starts a command that keeps a user's queue waiting until release.
func occupy(t *testing.T, l *logtest.Log, j *journal.Journal, owner id.User) (release func()) {
	entered, released := make(chan struct{}), make(chan struct{})
	wait := sync.OnceFunc(func() { close(entered); <-released })
	l.Background(func(ctx context.Context) {
		_, _ = j.Update(ctx, journal.Request{User: owner}, func(*user.User, time.Time) ([]events.Event, error) { wait(); return nil, nil })
	})
	<-entered
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return release
}

func TestAFullQueueRefusesOnlyItsOwnUserAndPriorityAndHigherOnesGoFirst(t *testing.T) {
	l := logtest.Open(t)
	owner, bystander, j := l.NewUser(), l.NewUser(), l.Replica()
	release := occupy(t, l, j, owner)
	var (
		order    []journal.Priority
		commands sync.WaitGroup
	)
	for i, priority := range append(slices.Repeat([]journal.Priority{journal.Ordinary}, journal.MaxWaiting), journal.EndsSessions,
		journal.ByAdmin) {
		commands.Go(func() {
			_, err := j.Update(t.Context(), journal.Request{User: owner, Priority: priority},
				func(*user.User, time.Time) ([]events.Event, error) {
					order = append(order, priority)
					return []events.Event{&events.TwoFactorSet{}}, nil
				})
			WantError(t, err, nil)
		})
		if i >= journal.MaxWaiting-1 {
			Eventually(t, "the commands wait", func() bool { return j.Waiting(owner) == i+1 })
		}
	}
	WantError(t, rename(t, j, owner, "one too many"), fault.Unavailable)
	NoError(t, rename(t, j, bystander, "served"))

	release()
	commands.Wait()
	Equal(t, "the first to run", order[:3], []journal.Priority{journal.ByAdmin, journal.EndsSessions, journal.Ordinary})
}

func TestACommandThatGivesUpLeavesTheQueue(t *testing.T) {
	l := logtest.Open(t)
	owner, j := l.NewUser(), l.Replica()
	release := occupy(t, l, j, owner)
	ctx, giveUp := context.WithCancel(t.Context())
	giveUp()
	_, _, err := j.Read(ctx, journal.Request{User: owner})
	WantError(t, err, fault.Unavailable)
	Equal(t, "waiting", j.Waiting(owner), 0)
	release()
	NoError(t, rename(t, j, owner, "next"))
}

func TestAnAdminGetsInWhileAnotherReplicaAppendsWithoutABreak(t *testing.T) {
	l := logtest.Open(t)
	owner, flooded, quiet := l.NewUser(), l.Replica(), l.Replica()
	for range 8 {
		l.Background(func(ctx context.Context) {
			for ctx.Err() == nil {
				_ = rename(t, flooded, owner, "flood")
			}
		})
	}
	admin := journal.Request{User: owner, Actor: events.Actor{Kind: events.Admin}, Priority: journal.ByAdmin}
	for range 10 {
		enough := l.Count(`select count(*) from events`) + 20
		Eventually(t, "the flood goes on", func() bool { return l.Count(`select count(*) from events`) > enough })
		_, err := quiet.Update(t.Context(), admin, logtest.Deciding(&events.SecurityReset{}))
		NoError(t, err)
	}
}
