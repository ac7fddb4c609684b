package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/eventstore"
)

// FileSize is how many events a full file holds.
const FileSize = 1 << 16

// ErrRunning means that another run is under way.
var ErrRunning = errors.New("another run is archiving")

// Mover moves the log into the archive, a file at a time. It may be killed at any point: all that it
// changes in Postgres for a file is one commit, which comes after the file was read back.
type Mover struct {
	*Archive
	// Live is the store without the archive.
	Live    eventstore.Store
	Checker *damage.Checker
	// Leaving hears of the last archived event of each stream, before the earlier ones are deleted. If it is nil, none is.
	Leaving func(_ context.Context, ends []eventstore.Place, before time.Time) error
	// Delete is the store's part of the commit that lists a file.
	Delete func(commit *pgx.Batch, positions []eventstore.Position)
}

// Limits say what may move.
type Limits struct {
	// Before is a time, and Until a position that every reader has passed.
	Before, Now time.Time
	Until       eventstore.Position
	FileSize    int
	// FullFiles leaves a remainder for a later run, so that frequent runs do not make many small files.
	FullFiles bool
}

// Move shows each file to moved once it is listed.
func (m Mover) Move(ctx context.Context, limits Limits, moved func(File)) error {
	conn, err := m.db.Dedicated(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	var alone bool
	if err := conn.QueryRow(ctx, `select pg_try_advisory_lock('archive_files'::regclass::oid::bigint)`).Scan(&alone); err != nil || !alone {
		return cmp.Or(err, ErrRunning)
	}
	defer func() { _, _ = conn.Exec(ctx, `select pg_advisory_unlock_all()`) }() // closing frees it only a moment later

	last, err := m.Reach(ctx)
	if err != nil {
		return err
	}
	// Postgres commits one file while the next is written.
	var committing errgroup.Group
	for first := true; ; first = false {
		next, err := m.write(ctx, File{Number: last.Number + 1, After: last.Until, NewestAt: last.NewestAt}, limits)
		if err = cmp.Or(committing.Wait(), err); err != nil || next == nil {
			return err
		}
		if first {
			if err := m.askReplicas(ctx, next.File); err != nil {
				return err
			}
		}
		last, next.records = next.File, nil
		committing.Go(func() error {
			err := m.commit(ctx, conn, next, limits.Before)
			if err == nil {
				moved(next.File)
			}
			return err
		})
	}
}

// write returns nil when nothing more may move.
func (m Mover) write(ctx context.Context, f File, limits Limits) (*segment, error) {
	s, err := m.gather(ctx, f, limits)
	if err != nil || s.Events == 0 || limits.FullFiles && s.Events < limits.FileSize {
		return nil, err
	}
	f.Name = s.Name
	content, err := encode(s.records)
	if err != nil {
		return nil, err
	}
	if err := m.files.Add(ctx, f.Name, content); err != nil {
		return nil, err
	}
	stored, err := m.files.Read(ctx, f.Name, 0, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(stored, content) { // an earlier run wrote it and was cut short, perhaps under other limits
		end, err := endOf(f, stored)
		if err != nil || limits.Until.Before(end) {
			return nil, notOfThisLog(f, err)
		}
		limits.Until, limits.FileSize = end, FileSize
		if s, err = m.gather(ctx, f, limits); err != nil || s.Until != end && s.tooRecent {
			return nil, err
		}
	}
	if err := s.confirm(stored); err != nil {
		return nil, notOfThisLog(f, err)
	}
	return s, nil
}

func notOfThisLog(f File, cause error) error {
	return errors.Join(fmt.Errorf("%s does not hold what the log does, so nothing more was archived: "+
		"after a restore, move the files from that one on elsewhere", f.Name), cause)
}

func endOf(f File, content []byte) (end eventstore.Position, _ error) {
	f.Size = int64(len(content))
	err := decode(f, bytes.NewReader(content), everyRow, func(record eventstore.Record) {
		if end.Before(record.Position) {
			end = record.Position
		}
	})
	return end, err
}

// commit adds the file to the list and deletes its events. A batch is one transaction and one message, so no frozen run holds a lock.
func (m Mover) commit(ctx context.Context, conn *pgx.Conn, s *segment, before time.Time) error {
	streams, commit := make([]string, len(s.ends)), &pgx.Batch{}
	for i, end := range s.ends {
		streams[i] = end.Stream
	}
	commit.Queue(`insert into archive_files values ($1, $2, $3, $4, $5, $6, $7, $8)`,
		s.Number, s.After, s.Until, s.Events, s.NewestAt, s.Size, s.SHA256, s.Name)
	commit.Queue(`insert into archived_streams as known select unnest($2::text[]), $1 / 1024, array[$1::integer]
		on conflict (stream, shelf) do update set files = known.files || excluded.files`, s.Number, streams)
	if m.Leaving != nil {
		if err := m.Leaving(ctx, s.ends, before); err != nil {
			return err
		}
		m.Delete(commit, s.superseded)
	}
	return conn.SendBatch(ctx, commit).Close()
}
