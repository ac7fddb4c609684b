package archive

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
)

// segment is a run of the log on its way into a file.
type segment struct {
	File
	// records are in the order of byStream.
	records []eventstore.Record
	// tooRecent says that the run ended at an event which is not old enough.
	tooRecent bool
	// ends holds the last event of each stream, and superseded the positions of the events that one of the run follows.
	ends       []eventstore.Place
	superseded []eventstore.Position
}

// gather reads what follows f.After, as far as the limits allow, and checks it.
func (m Mover) gather(ctx context.Context, f File, limits Limits) (*segment, error) {
	s := &segment{File: f}
reading:
	for batch, err := range eventstore.Between(ctx, m.Live, f.After, limits.Until) {
		if err != nil {
			return nil, err
		}
		for _, record := range batch.Records {
			if _, ours := events.StreamOwner(record.Stream); !ours {
				continue
			}
			// A forged time in the far future must not stop this for good.
			at := timeOf(record)
			if s.tooRecent = !at.Before(limits.Before) && at.Before(limits.Now.Add(time.Hour)); s.tooRecent || s.Events == limits.FileSize {
				break reading
			}
			if at.After(s.NewestAt) && at.Before(limits.Before) {
				s.NewestAt = at
			}
			if s.Events == 0 {
				s.Name = f.nameFrom(record.ID)
			}
			s.records, s.Events, s.Until = append(s.records, record), s.Events+1, record.Position
		}
	}
	slices.SortFunc(s.records, byStream)
	return s, m.link(ctx, s)
}

// link proves each event by the one before it. A file cannot be mended, so damage gets in only once someone has acknowledged it.
func (m Mover) link(ctx context.Context, s *segment) error {
	var damaged []events.Damage
	for page := range slices.Chunk(s.records, eventstore.PageSize) {
		links, err := m.Checker.Check(ctx, page)
		if err != nil {
			return err
		}
		for i, record := range page {
			previous := links[i].Previous
			if len(s.ends) == 0 || s.ends[len(s.ends)-1].Stream != record.Stream {
				if s.ends = append(s.ends, record.Place()); previous.Position.Before(record.Position) {
					page[i].Previous = previous.Hash
				}
			}
			if s.ends[len(s.ends)-1] = record.Place(); previous.Position != (eventstore.Position{}) && !s.Until.Before(previous.Position) {
				s.superseded = append(s.superseded, previous.Position)
			}
			if links[i].Damage != nil {
				damaged = append(damaged, *links[i].Damage)
			}
		}
	}
	for _, d := range damaged {
		if acknowledged, err := m.Checker.IsAcknowledged(ctx, d); err != nil || !acknowledged {
			return cmp.Or(err, fmt.Errorf("%s: mend it, or run `identity damage acknowledge %s` to archive it as it is", d.Problem,
				d.Stream))
		}
	}
	return nil
}

// confirm decodes a stored file, and takes it as the segment's if it gives the same records.
func (s *segment) confirm(content []byte) error {
	sum := sha256.Sum256(content)
	s.Size, s.SHA256 = int64(len(content)), sum[:]
	rest, alike := s.records, true
	err := decode(s.File, bytes.NewReader(content), everyRow, func(record eventstore.Record) {
		if alike = alike && len(rest) > 0 && same(record, rest[0]) && bytes.Equal(record.Previous, rest[0].Previous); alike {
			rest = rest[1:]
		}
	})
	if err == nil && (!alike || len(rest) > 0) {
		return errors.New("its events differ")
	}
	return err
}
