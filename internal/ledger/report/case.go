// Package report gathers one account's story, for the console to show and for a page that someone else can read.
package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/http/wire"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/platform/id"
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
	"A device id and a user agent are what the device said of itself. An admin's id is what the admin system said.",
}

// Gather reads it all through the API, so it is audited.
func Gather(ctx context.Context, client *apiclient.Client, userID id.User) (c Case, err error) {
	entries, err := apiclient.All[wire.Entry](ctx, client, "/ledger/users/"+userID.String()+"/timeline", apiclient.Query{})
	if err != nil {
		return c, err
	}
	c = Case{UserID: userID, At: time.Now(), Limits: limits}
	if c.Verdict, err = client.Verify(ctx, userID, func(float64) {}); err != nil {
		return c, err
	}
	switch person, err := client.User(ctx, userID); {
	case err == nil:
		c.Person = &person
	case c.Verdict.Intact:
		return c, err
	}
	for _, entry := range entries {
		c.History = append(c.History, eventOf(entry, c.Verdict.Findings))
		if entry.Problem == "" && entry.OccurredAt.After(c.At) { // this machine's clock is behind
			c.At = entry.OccurredAt.Add(time.Millisecond)
		}
	}
	c.Lanes = lanesOf(c.History, c.At)
	return c, nil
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
	case kind == events.SecurityChange:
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
}

func eventOf(entry wire.Entry, findings []casefile.Finding) Event {
	e := Event{Entry: entry, Mark: markOf(entry)}
	if i := slices.IndexFunc(findings, func(f casefile.Finding) bool { return f.EventID == entry.EventID }); i >= 0 {
		e.Problem = cmp.Or(e.Problem, findings[i].Problem)
	}
	return e
}
