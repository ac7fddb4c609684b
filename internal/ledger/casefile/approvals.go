package casefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

// Approval is what a case file proves of one that was given.
type Approval struct {
	ID id.Approval
	// Statement is zero if the file has none, as after an erasure.
	Statement events.Statement
	Client    events.App
	GivenAt   time.Time
	Method    events.Method
	// These are zero unless the file shows that it was spent, taken back, cancelled, or reported as not asked for.
	SpentAt, DeclinedAt, CancelledAt, ReportedAt time.Time
	// Key is set if its signature over the statement is good, and Origin is then the site or app that the passkey was used on.
	Key    *RegisteredKey
	Origin string

	// Index is the place in the tree of the event that gave it.
	Index int64

	digest events.Digest
}

// RegisteredKey is a passkey's public key, and the first event that holds its digest.
type RegisteredKey struct {
	Digest events.Digest
	Event  id.Event
	// At is no earlier than any event before it, so that a forger cannot give his key the date of hers.
	At time.Time
	// Index is that event's place in the tree. A witness has seen the key if its checkpoint is larger.
	Index int64
	// RemovedAt is set if the account no longer has the key. ByReset says that a reset or an undo took it away.
	RemovedAt time.Time
	ByReset   bool
}

// approvalCheck follows the proven events of one stream. It trusts only what a leaf holds unsealed, and what matches that.
type approvalCheck struct {
	// keys go by their digests. An id would not do, since a forger could give an old passkey's id to a key of his own.
	keys    map[events.Digest]*RegisteredKey
	inForce map[id.Passkey]events.Digest
	asked   map[id.Approval]*Approval
	given   []*Approval
	latest  time.Time
}

func newApprovalCheck() approvalCheck {
	return approvalCheck{
		keys: map[events.Digest]*RegisteredKey{}, inForce: map[id.Passkey]events.Digest{}, asked: map[id.Approval]*Approval{},
	}
}

// see fails on what no honest log holds.
func (c *approvalCheck) see(s events.Stored, index int64, entry wire.Entry, opened Evidence) error {
	if s.At.After(c.latest) {
		c.latest = s.At
	}
	register := func(passkey id.Passkey, key events.Digest) {
		c.inForce[passkey], c.keys[key] = key, cmp.Or(c.keys[key], &RegisteredKey{Digest: key, Event: s.ID, At: c.latest, Index: index})
		c.keys[key].RemovedAt = time.Time{}
	}
	remove := func(passkey id.Passkey, byReset bool) {
		if key := c.keys[c.inForce[passkey]]; key != nil {
			key.RemovedAt, key.ByReset = s.At, byReset
		}
		delete(c.inForce, passkey)
	}
	if opened != (Evidence{}) && !isEvidenceFor(s.Event, opened) {
		return fmt.Errorf("event %s has evidence that is not its own", s.ID)
	}
	var err error
	switch e := s.Event.(type) {
	case *events.PasskeyAdded:
		register(e.ID, e.Key)
	case *events.PasskeyPinned:
		if cmp.Or(c.inForce[e.ID], e.Key) != e.Key {
			return fmt.Errorf("event %s gives a passkey another key", s.ID)
		}
		register(e.ID, e.Key)
	case *events.PasskeyRemoved:
		remove(e.ID, false)
	case *events.SecurityReset: // those that it keeps are pinned again
		for passkey := range c.inForce {
			remove(passkey, true)
		}
	case *events.ApprovalAsked:
		err = c.seeAsking(e, s.Owner, opened.Statement)
	case *events.ApprovalGiven:
		err = c.seeGiving(e, s.At, index, opened.Signature)
	case *events.ApprovalDeclined:
		if a := c.close(e.ID); e.Unasked {
			a.ReportedAt = s.At
		} else {
			a.DeclinedAt = s.At
		}
	case *events.ApprovalCancelled:
		c.close(e.ID).CancelledAt = s.At
	case *events.ApprovalSpent:
		err = c.seeSpending(e, s.At)
	default:
	}
	if a := c.asked[entry.ApprovalID]; err == nil && a != nil && entry.Comment != "" && entry.Comment != a.Statement.Words() {
		err = errors.New("is described otherwise than its statement says")
	}
	if err != nil {
		return fmt.Errorf("approval %s %w", entry.ApprovalID, err)
	}
	return nil
}

func isEvidenceFor(event events.Event, opened Evidence) bool {
	_, asks := event.(*events.ApprovalAsked)
	given, gives := event.(*events.ApprovalGiven)
	return asks && opened.Signature == events.Signature{} || gives && given.Assent.Method == events.Passkey && opened.Statement == ""
}

func (c *approvalCheck) seeAsking(e *events.ApprovalAsked, owner id.User, text string) error {
	if c.asked[e.ID] != nil {
		return errors.New("is asked for twice")
	}
	a := &Approval{ID: e.ID, Client: e.Client, digest: e.Digest}
	if c.asked[e.ID] = a; text == "" {
		return nil
	}
	s := &a.Statement
	if json.Unmarshal([]byte(text), s) != nil || s.Text() != text || s.Digest() != e.Digest ||
		s.Format != events.StatementFormat || s.ID != e.ID || s.User != owner || s.Client != e.Client {
		return errors.New("has another statement than the one that was asked for")
	}
	return nil
}

func (c *approvalCheck) seeGiving(e *events.ApprovalGiven, at time.Time, index int64, signature events.Signature) (err error) {
	a := c.asked[e.ID]
	if a == nil || a.digest == "" || !a.GivenAt.IsZero() {
		return errors.New("is given while it does not wait")
	}
	a.GivenAt, a.Index, a.Method, c.given = at, index, e.Assent.Method, append(c.given, a)
	if signature == (events.Signature{}) || a.Statement.Format == "" {
		return nil
	}
	key := events.DigestOf(signature.PublicKey)
	if c.inForce[e.Proof.Strong.Passkey] != key {
		return errors.New("is signed by a key that the account did not have")
	}
	if a.Origin, err = passkey.Verify(signature, a.digest); err != nil {
		return fmt.Errorf("has a signature that does not hold: %w", err)
	}
	a.Key = c.keys[key]
	return nil
}

func (c *approvalCheck) close(approval id.Approval) *Approval {
	a := cmp.Or(c.asked[approval], &Approval{})
	a.digest = ""
	return a
}

func (c *approvalCheck) seeSpending(e *events.ApprovalSpent, at time.Time) error {
	a := c.asked[e.ID]
	if a == nil || a.digest == "" || a.GivenAt.IsZero() {
		return errors.New("is spent twice, or without having been given")
	}
	c.close(e.ID).SpentAt = at
	return nil
}
