// Package logtest gives the packages that write and read the log a real one, without the API.
package logtest

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/migrations"
	"pin.internal/identity/test/apitest"
	"pin.internal/identity/test/pgtest"
)

// Log is the service's stores on a new database, with a clock that only the test moves.
type Log struct {
	*app.Stores
	Logger     *slog.Logger
	ArchiveDir string
	// Output is what Logger was given.
	Output apitest.Buffer

	t      testing.TB
	writer *journal.Journal
	clock  atomic.Pointer[time.Time]
}

// Open returns a log in Postgres.
func Open(t testing.TB) *Log { return OpenOn(t, app.PostgresEventStore) }

// OpenOn returns a log in the given event store.
func OpenOn(t testing.TB, eventStoreURL string) *Log {
	l := &Log{t: t, ArchiveDir: t.TempDir()}
	l.clock.Store(new(time.Now().UTC().Truncate(time.Second)))
	l.Logger = slog.New(slog.NewJSONHandler(&l.Output, nil))
	master, err := keyring.ParseMasterKey(keyring.NewMasterKey())
	apitest.NoError(t, err)
	db, err := app.OpenDatabase(t.Context(), pgtest.MigratedDatabase(t), migrations.Check, master,
		func() time.Time { return *l.clock.Load() }, l.Logger)
	apitest.NoError(t, err)
	t.Cleanup(db.DB.Close)
	l.Stores, err = db.OpenLog(t.Context(), eventStoreURL, "file://"+l.ArchiveDir, l.Logger)
	apitest.NoError(t, err)
	t.Cleanup(l.Close)
	l.writer = l.Replica()
	return l
}

// Advance moves the clock.
func (l *Log) Advance(d time.Duration) { l.clock.Store(new(l.Now().Add(d))) }

// Replica returns a journal with empty caches.
func (l *Log) Replica() *journal.Journal { return l.NewJournal(telemetry.NewMetrics(), 1000) }

// NewUser registers a new number, and appends more events to its stream.
func (l *Log) NewUser(then ...events.Event) id.User {
	number := phone.Number(apitest.NewPhone())
	owner, err := l.Vault.Enrol(l.t.Context(), number)
	apitest.NoError(l.t, err)
	l.Append(owner, append([]events.Event{&events.UserRegistered{Phone: events.Private(number)}}, then...)...)
	return owner
}

// Append adds authentic events to a stream, whatever the rules say.
func (l *Log) Append(owner id.User, decided ...events.Event) {
	l.t.Helper()
	_, err := l.writer.Update(l.t.Context(), journal.Request{User: owner, Priority: journal.ByAdmin}, Deciding(decided...))
	apitest.NoError(l.t, err)
}

// Deciding returns a decision with a fixed outcome.
func Deciding(decided ...events.Event) journal.Decision {
	return func(*user.User, time.Time) ([]events.Event, error) { return decided, nil }
}

// SignIn returns the event of a sign-in on a new device.
func (l *Log) SignIn() *events.UserSignedIn {
	return &events.UserSignedIn{
		SessionID: id.SessionOf(id.NewFamily(), 0), Method: events.SMS, Platform: events.Web, ExpiresAt: l.Now().Add(time.Hour),
	}
}

// Rename returns the event of a new first name.
func Rename(name string) *events.UserRenamed {
	return &events.UserRenamed{Status: events.Active, Public: events.Private(events.PublicProfile{FirstName: name})}
}

// Exec runs a statement behind the service's back.
func (l *Log) Exec(statement string, args ...any) {
	l.t.Helper()
	_, err := l.DB.Exec(l.t.Context(), statement, args...)
	apitest.NoError(l.t, err)
}

// Count returns the number that a query gives.
func (l *Log) Count(query string, args ...any) (n int) {
	l.t.Helper()
	apitest.NoError(l.t, l.DB.QueryRow(l.t.Context(), query, args...).Scan(&n))
	return n
}

// Garble overwrites an event in a Postgres log.
func (l *Log) Garble(owner id.User, revision int) {
	l.Exec(`update events set data = '{' where stream = $1 and revision = $2`, events.UserStream(owner), revision)
}

// Damaged returns the streams that the register of damage lists.
func (l *Log) Damaged() (names []string) {
	open, err := l.Damage.Open(l.t.Context())
	apitest.NoError(l.t, err)
	for _, stream := range open {
		names = append(names, stream.Name)
	}
	return names
}

// Background runs work until the test ends.
func (l *Log) Background(work func(context.Context)) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work(l.t.Context())
	}()
	l.t.Cleanup(func() { <-done })
}
