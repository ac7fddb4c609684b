package projections_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func project(l *logtest.Log, m *projections.ReadModels) *projections.ReadModels {
	l.Background(func(ctx context.Context) { m.Project(ctx, l.Logger) })
	return m
}

// sessionsOf waits out a 503, as a caller does.
func sessionsOf(t *testing.T, m *projections.ReadModels, owner id.User) (count int) {
	t.Helper()
	Eventually(t, "the sessions are listed", func() bool {
		found, err := m.Sessions(t.Context(), projections.SessionQuery{User: owner, Limit: 100})
		count = len(found)
		return err == nil
	})
	return count
}

func TestANewReadModelCatchesUpWhileTheOthersServe(t *testing.T) {
	t.Parallel()
	l := logtest.Open(t)
	owner := l.NewUser(append(slices.Repeat([]events.Event{&events.TwoFactorSet{}}, 2*eventstore.PageSize), l.SignIn())...)
	NoError(t, l.ReadModels.Rebuild(t.Context(), func(float64) {}))

	release := pgtest.Hold(t, l.DB, `create table every_event ()`) // so it cannot begin yet
	m := project(l, l.ReadModels.WithNewModel())
	l.Append(owner, l.SignIn())
	Equal(t, "sessions", sessionsOf(t, m, owner), 2)
	_, err := m.QueryNewModel(t.Context())
	WantError(t, err, fault.Unavailable)

	release()
	for range 20 { // it joins the others at some point in these
		l.Append(owner, &events.TwoFactorSet{})
	}
	var rows int
	Eventually(t, "the new model answers", func() bool {
		rows, err = m.QueryNewModel(t.Context())
		return err == nil
	})
	Equal(t, "its rows", rows, l.Count(`select count(*) from events`))
}

func TestALockedOrDroppedTableStopsOnlyItsOwnModel(t *testing.T) {
	t.Parallel()
	l := logtest.Open(t)
	m := project(l, l.ReadModels.WithNewModel())
	owner := l.NewUser(l.SignIn())
	caughtUp := func() bool {
		rows, _ := m.QueryNewModel(t.Context())
		return rows == l.Count(`select count(*) from events`)
	}
	Eventually(t, "the model has begun", caughtUp)

	release := pgtest.Hold(t, l.DB, `lock table every_event`)
	l.Append(owner, l.SignIn())
	Equal(t, "sessions, beside a locked table", sessionsOf(t, m, owner), 2)
	release()
	Eventually(t, "the model has caught up", caughtUp)

	l.Exec(`drop table every_event`)
	l.Append(owner, l.SignIn())
	Equal(t, "sessions, beside a dropped table", sessionsOf(t, m, owner), 3)
	Eventually(t, "the log names the model", func() bool { return strings.Contains(l.Output.String(), `"readModel":"every_event"`) })
	NoError(t, m.Rebuild(t.Context(), func(float64) {}))
	Eventually(t, "the rebuild has mended it", caughtUp)
}

func TestARebuildKeepsOwnersAndGrants(t *testing.T) {
	t.Parallel()
	l := logtest.Open(t)
	l.Exec(`create role "Table Owner"; create role analyst; alter table revocations owner to "Table Owner";
		grant select on revocations to analyst with grant option; grant select (user_id) on admin_actions to public`)
	rights := func() (text string) {
		NoError(t, l.DB.QueryRow(t.Context(), `select concat_ws(' ', relowner::regrole, relacl,
			(select attacl from pg_attribute where attrelid = 'admin_actions'::regclass and attname = 'user_id'))
			from pg_class where relname = 'revocations'`).Scan(&text))
		return text
	}
	want := rights()
	NoError(t, l.ReadModels.Rebuild(t.Context(), func(float64) {}))
	Equal(t, "rights", rights(), want)
}

// Format 3 gave Postgres the text of each time, and verify compares its rows with today's.
func TestAnImportedTimeIsRoundedAsPostgresRoundsItsText(t *testing.T) {
	t.Parallel()
	l := logtest.Open(t)
	var texts []string
	for i := range 40 {
		at := time.Date(2020, 1, 1, 0, 0, i, 999_999_500-i*24_999_000, time.UTC)
		texts = append(texts, "'"+at.Format(time.RFC3339Nano)+"'")
		l.Append(id.NewUser(), &events.UserImported{CreatedAt: at, Status: events.Active})
	}
	NoError(t, l.ReadModels.Rebuild(t.Context(), func(float64) {}))
	Equal(t, "the same", l.Count(`select count(*) from accounts where created_at in (`+strings.Join(texts, ",")+`)`), len(texts))
}
