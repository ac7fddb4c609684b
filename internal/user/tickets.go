package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
)

const (
	// TicketLife is how long a passkey's challenge or a second factor's token works.
	TicketLife = 5 * time.Minute

	maxUsedTickets = 64
)

// usedTickets is what makes a ticket work once. It stays small by also refusing each that is as old as one that it has dropped.
type usedTickets struct {
	Recent    []events.Ticket `json:",omitempty"`
	DroppedTo time.Time       `json:",omitzero"`
}

func (u usedTickets) accepts(t events.Ticket, now time.Time) bool {
	return now.Before(t.ExpiresAt) && t.ExpiresAt.After(u.DroppedTo) &&
		!slices.ContainsFunc(u.Recent, func(used events.Ticket) bool { return used.ID == t.ID })
}

func (u *usedTickets) add(t events.Ticket, at time.Time) {
	if t.ID.IsZero() {
		return
	}
	for len(u.Recent) >= maxUsedTickets || len(u.Recent) > 0 && !at.Before(u.Recent[0].ExpiresAt) {
		u.DroppedTo = later(u.DroppedTo, u.Recent[0].ExpiresAt)
		u.Recent = u.Recent[1:]
	}
	u.Recent = append(u.Recent, t)
}
