package ledger

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/ledger/tree"
)

// treeCheck compares events with the leaves of the latest checkpoint. Only a walk of the whole log can find a leaf whose event is gone.
type treeCheck struct {
	*Ledger
	// view is nil if the tree has not begun, or is damaged.
	view     *tree.View
	coverage casefile.Coverage
	// current says that the tree held the whole log when the check began.
	current bool
	found   casefile.Report
	gone    []tree.Hint

	leaf  tree.Leaf
	more  bool
	next  func() (tree.Leaf, error, bool)
	close func()
}

func (l *Ledger) beginTreeCheck(ctx context.Context) (c *treeCheck, err error) {
	c = &treeCheck{Ledger: l, current: l.Tree.Await(ctx, l.Now()), close: func() {}}
	if c.view, err = l.Tree.View(ctx); err == nil {
		c.coverage = casefile.Coverage{Origin: c.view.Origin, Size: c.view.N, Note: c.view.Note}
	}
	return c, c.unlessDamage(err)
}

func (c *treeCheck) unlessDamage(err error) error {
	if errors.Is(err, tree.ErrDamaged) {
		c.found.Add(casefile.Flaw{Problem: err.Error()})
	} else if !errors.Is(err, tree.ErrNotBegun) {
		return err
	}
	c.view, c.more = nil, false
	return nil
}

// advance moves to the first leaf that meets a condition. Those that it passes have lost their events.
func (c *treeCheck) advance(ctx context.Context, to func(tree.Leaf) bool) (err error) {
	if c.next == nil {
		c.next, c.close = iter.Pull2(c.view.Leaves(ctx))
		c.leaf, err, c.more = c.next()
	}
	for err == nil && c.more && !to(c.leaf) {
		if len(c.gone) < casefile.MaxFlaws {
			c.gone = append(c.gone, c.leaf.Hint)
		}
		c.leaf, err, c.more = c.next()
	}
	return err
}

func (c *treeCheck) check(ctx context.Context, records []eventstore.Record, wholeLog bool) error {
	for _, record := range records {
		var err error
		switch {
		case c.view == nil:
			c.coverage.Uncovered++
		case wholeLog:
			err = c.matchNextLeaf(ctx, record)
		default:
			_, err = c.view.Find(ctx, record)
		}
		switch {
		case errors.Is(err, tree.ErrNotInTree) && !c.more && c.view.Position.Before(record.Position):
			c.coverage.Uncovered++
		case errors.Is(err, tree.ErrNotInTree):
			c.misfit(record)
		case c.unlessDamage(err) != nil:
			return err
		}
	}
	return nil
}

// matchNextLeaf pairs by the hints, which nothing signs. Wrong ones can only cause flaws, since each leaf must meet its own event.
func (c *treeCheck) matchNextLeaf(ctx context.Context, record eventstore.Record) error {
	if err := c.advance(ctx, func(leaf tree.Leaf) bool { return !leaf.Position.Before(record.Position) }); err != nil {
		return err
	}
	leaf := c.leaf
	if !c.more || leaf.Position != record.Position {
		return tree.ErrNotInTree
	}
	if leaf.Hash != tlog.RecordHash(checkpoint.LeafOf(record)) {
		c.misfit(record)
	}
	var err error
	c.leaf, err, c.more = c.next()
	return err
}

func (c *treeCheck) misfit(record eventstore.Record) {
	c.found.AddFirst(record, fmt.Sprintf("event %d of %s is not one that the checkpoint covers: it was edited, inserted or moved",
		record.Revision, record.Stream))
}

// finish adds what it found to a report, except about the streams which that names already.
func (c *treeCheck) finish(ctx context.Context, report *casefile.Report, wholeLog bool) error {
	if wholeLog && c.view != nil {
		if err := c.unlessDamage(c.advance(ctx, func(tree.Leaf) bool { return false })); err != nil {
			return err
		}
	}
	for _, hint := range c.gone {
		flaw := casefile.Flaw{Position: hint.Position, Problem: fmt.Sprintf(
			"an event of the id %x… is gone from position %s: its stream was cut short or deleted", hint.Owner, hint.Position)}
		if owner := c.Vault.FindByIDPrefix(ctx, hint.Owner); !owner.IsZero() {
			flaw.Stream = events.UserStream(owner)
		}
		c.found.Add(flaw)
	}
	for _, flaw := range c.found.Flaws {
		if !report.Names(flaw.Stream) {
			report.Add(flaw)
		}
	}
	report.Checkpoint = &c.coverage
	return nil
}
