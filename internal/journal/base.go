package journal

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/user"
)

// A base is a tip, the state without what is personal, a line break, and the whole state under the user's key. So a user
// who is erased later, or whose key is lost, still loads without the archive.

const baseLabel = "base"

// recentPast is what a base stays clear of, unless the archive takes that too. So questions about it open no file.
const recentPast = 30 * 24 * time.Hour

// KeepBases sees to it that no load of these streams will need an event before the given one. The archive is taking all before a time.
func (j *Journal) KeepBases(ctx context.Context, from []eventstore.Place, before time.Time) error {
	if recent := j.now().Add(-recentPast); recent.After(before) { // a later base serves longer
		before = recent
	}
	var wanted []baseRow
	for _, place := range from {
		if owner, _ := events.StreamOwner(place.Stream); place.Revision > 0 && place.Stream == events.UserStream(owner) {
			wanted = append(wanted, baseRow{User: owner, Length: place.Revision + 1})
		}
	}
	lacking, err := j.lackingBases(ctx, wanted)
	if err != nil {
		return err
	}
	for bases := range slices.Chunk(lacking, eventstore.PageSize) {
		fill := func(ctx context.Context, i int) error { return j.fillBase(ctx, &bases[i], before) }
		if err := SideBySide(ctx, len(bases), fill); err != nil {
			return err
		}
		if err := j.saveBases(ctx, bases); err != nil {
			return err
		}
		clear(bases)
	}
	return nil
}

// fillBase goes on from the earlier base to the wanted length, and then up to a time. It stops at damage that may yet be mended.
func (j *Journal) fillBase(ctx context.Context, base *baseRow, before time.Time) error {
	saved, err := j.saved(ctx, base.User)
	if err != nil {
		return err
	}
	saved.Snapshot = nil
	l, err := j.foldFirst(ctx, starts(emptyStream(base.User, saved.Key), loaded{}, saved), func(s events.Step) bool {
		return s.Revision < base.Length || s.Damage == nil && s.At.Before(before)
	})
	if err != nil {
		return err
	}
	bare, bareErr := l.user.Impersonal().Base()
	whole, err := l.user.Base()
	if base.Length, base.State = l.tip.Length, withTip(l.tip, append(bare, '\n')); l.key != nil {
		base.State = append(base.State, l.key.Seal(whole, baseLabel)...)
	}
	return errors.Join(bareErr, err)
}

// fromBase returns empty unchanged if there is no base that its key opens.
func fromBase(empty loaded, base []byte) loaded {
	if len(base) < tipSize {
		return empty
	}
	state, sealed, _ := bytes.Cut(base[tipSize:], []byte("\n"))
	if empty.key != nil {
		state, _ = empty.key.Open(sealed, baseLabel) // nil on error
	}
	l := restored(empty, base, state, user.FromBase)
	if l.user.Profile().Damaged {
		l.finding = &events.Damage{
			Place: eventstore.Place{Stream: l.tip.Stream, Revision: l.tip.Length - 1}, Problem: "an archived event is damaged",
		}
	}
	return l
}
