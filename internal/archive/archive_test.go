package archive_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"pin.internal/identity/internal/archive"
	"pin.internal/identity/internal/archive/files"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// archived moves three users' events into files of five, and returns the log as it was.
func archived(t *testing.T) (*logtest.Log, []eventstore.Record) {
	l := logtest.Open(t)
	users := []id.User{l.NewUser(), l.NewUser(), l.NewUser()}
	for i := range 14 {
		l.Append(users[i%3], logtest.Rename(fmt.Sprint(i)))
	}
	before := whole(t, l)
	l.Background(l.Archive.Attend)
	Eventually(t, "a replica is listed", func() bool { return l.Count(`select count(*) from replicas`) == 1 })
	limits := archive.Limits{Before: l.Now().Add(time.Second), Now: l.Now(), Until: before[15].Position, FileSize: 5}
	NoError(t, l.NewArchiver().Mover.Move(t.Context(), limits, func(archive.File) {}))
	return l, before
}

func whole(t *testing.T, l *logtest.Log) (all []eventstore.Record) {
	for batch, err := range eventstore.Between(t.Context(), l.Events, eventstore.Position{}, eventstore.Position{Commit: 100}) {
		NoError(t, err)
		for _, record := range batch.Records {
			record.Previous = nil
			all = append(all, record)
		}
	}
	return all
}

func TestTheLogReadsTheSameOnceItHasMoved(t *testing.T) {
	t.Parallel()
	l, before := archived(t)
	Equal(t, "files, and events that stay", []int{l.Count(`select count(*) from archive_files`), l.Count(`select count(*) from events`)},
		[]int{4, 3 + 1})
	Equal(t, "the log", whole(t, l), before)
	for _, want := range before {
		byPlace, placeErr := l.Events.Fetch(t.Context(), []eventstore.Place{want.Place()})
		byPosition, err := l.Events.FetchAt(t.Context(), []eventstore.Position{want.Position})
		NoError(t, errors.Join(placeErr, err))
		Equal(t, "by place and by position", []id.Event{byPlace[want.Place()].ID, byPosition[0].ID}, []id.Event{want.ID, want.ID})
	}
}

func TestAChangedFileIsAnErrorAndNeverAShorterLog(t *testing.T) {
	t.Parallel()
	l, before := archived(t)
	paths, err := filepath.Glob(filepath.Join(l.ArchiveDir, "events", "*"))
	NoError(t, errors.Join(err, os.Remove(paths[0]), os.WriteFile(paths[0], []byte("PAR1"), 0o600)))
	_, err = l.Events.ReadAll(t.Context(), eventstore.Position{})
	WantError(t, err, files.ErrDamaged)
	_, err = l.Events.Fetch(t.Context(), []eventstore.Place{before[0].Place()})
	WantError(t, err, files.ErrDamaged)
}
