// Package report gathers one account's story, for the console to show and for a page that someone else can read.
package report

import (
	"cmp"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

// Case is an account's story, as of one moment.
type Case struct {
	UserID id.User   `json:"userId"`
	At     time.Time `json:"at"`
	// Person is nil if the record is too damaged to say.
	Person  *wire.User      `json:"person"`
	History []Event         `json:"history"`
	Lanes   []*Lane         `json:"-"`
	Verdict casefile.Report `json:"verdict"`
	Limits  []string        `json:"limits"`
}

// limits says what a verdict on one account does not show.
var limits = []string{
	"This check shows that each event follows the one before it, and is in the service's signed Merkle tree.",
	"It does not show that no later event was deleted. Verifying the whole log does.",
	"Someone with the master key could rewrite the events and the tree. Only a checkpoint that a witness kept from before shows that.",
	"A device id and a user agent are what the device said of itself. An admin who is not marked as verified is only who a client said.",
}

// CaseOf takes an account's whole timeline.
func CaseOf(userID id.User, person *wire.User, timeline []wire.Entry, verdict casefile.Report, now time.Time) Case {
	c, addresses := Case{UserID: userID, At: now, Person: person, Verdict: verdict, Limits: limits}, map[id.Family]string{}
	for _, entry := range timeline {
		e := eventOf(entry, verdict.Flaws)
		if !e.ExpiresAt.IsZero() { // a sign-in or a refresh
			addresses[e.FamilyID] = e.Device.IPAddress
		} else if own := addresses[id.FamilyOf(e.Origin.SessionID)]; own != "" && e.Origin.IPAddress != "" && own != e.Origin.IPAddress {
			e.Elsewhere, e.Mark = true, cmp.Or(e.Mark, moved)
		}
		c.History = append(c.History, e)
		if e.Problem == "" && e.OccurredAt.After(c.At) { // this replica's clock is behind
			c.At = e.OccurredAt.Add(time.Millisecond)
		}
	}
	c.Lanes = lanesOf(c.History, c.At)
	return c
}

// Mark is how an event shows on a lane, if at all.
type Mark string

const (
	failure Mark = "failure"
	lockout Mark = "lockout"
	changed Mark = "changed"
	byAdmin Mark = "admin"
	moved   Mark = "moved"
)

func markOf(e wire.Entry) Mark {
	switch kind := events.KindNamed(e.Type); {
	case kind == events.Failure:
		return failure
	case kind == events.SecurityChange, e.Type == events.Name(&events.TOTPSet{}):
		return changed
	case kind == events.StaffAccess:
		return byAdmin
	case e.Type == events.Name(&events.UserLockedOut{}):
		return lockout
	case e.Type == events.Name(&events.SessionRotated{}) && e.Count == 0:
		return moved
	}
	return ""
}

// Event is a line of the history.
type Event struct {
	wire.Entry
	Mark Mark `json:"mark,omitempty"`
	// Elsewhere says that an access token was used from another address than its session's, as a stolen one is.
	Elsewhere bool `json:"elsewhere,omitzero"`
}

func eventOf(entry wire.Entry, flaws []casefile.Flaw) Event {
	e := Event{Entry: entry, Mark: markOf(entry)}
	if i := slices.IndexFunc(flaws, func(f casefile.Flaw) bool { return f.EventID == entry.EventID }); i >= 0 {
		e.Problem = cmp.Or(e.Problem, flaws[i].Problem)
	}
	return e
}
