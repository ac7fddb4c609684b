package recovery

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/internal/user"
)

// Loss is what the record holds and the database lacks.
type Loss struct {
	Accounts map[id.User]*user.Lost
	Clients  map[string]*LostClient
	Orders   []Order
	// UnknownOrders says that the deny list or a receiver was changed, in a record that does not say how.
	KeysReplaced, KeysWithdrawn, UnknownOrders, StaffActed bool
	// AppSessions need only a logout, so they alone close no service.
	AppSessions []relay.LostSession
	// UnknownAppSessions says that a part of the record is of format 3, and names none.
	UnknownAppSessions bool
	// The record reaches from one time through another. Gap says that it does not go back as far as the database does.
	From, Through time.Time
	Gap           bool
	// Unrecorded says that there is no record, as the service runs without Kafka. Anything may have been lost.
	Unrecorded bool

	// lastSignIn is when the latest of the lost sessions began.
	lastSignIn time.Time

	epoch int
	end   int64
	mark  []byte
}

// LostClient is what was done to a client in the lost time. One that was removed and added again is Removed, and its secret is lost.
type LostClient struct{ Removed, Rotated, SecretLost bool }

// Order is a lost change of the deny list, a webhook, a signal stream or a client's settings.
type Order struct {
	Event events.Audited
	// By is the client that gave the order. A signal stream belongs to that client.
	By string
}

// IsEmpty reports whether nothing was lost that protects anyone.
func (l Loss) IsEmpty() bool {
	return len(l.Accounts) == 0 && len(l.Clients) == 0 && !l.KeysReplaced && !l.KeysWithdrawn && len(l.Orders) == 0 &&
		!l.UnknownOrders && !l.StaffActed && !l.Unrecorded
}

// sum adds up the lost changes. It goes by the events' own order, since anyone who can write to the topic can repeat a message.
func (l *Loss) sum(lost []change) {
	slices.SortStableFunc(lost, func(a, b change) int { return cmp.Or(cmp.Compare(a.epoch, b.epoch), cmp.Compare(a.Commit, b.Commit)) })
	l.Accounts, l.Clients = map[id.User]*user.Lost{}, map[string]*LostClient{}
	for _, c := range lost {
		if c.Number != "" {
			l.account(c).Number, l.account(c).NumberAt = c.Number, c.At
		}
		if c.Order != nil {
			l.Orders = append(l.Orders, c.Order.order())
		}
		if add, known := meanings[c.Kind]; known {
			add(l, c)
		} else {
			l.account(c) // a later release's kind may protect the account, so it counts as a loss
		}
	}
	maps.DeleteFunc(l.Accounts, func(_ id.User, a *user.Lost) bool { return a.IsHarmless() })
}

// account returns what a change's account has lost so far. A change of no account gets a blank that is not kept.
func (l *Loss) account(c change) *user.Lost {
	if !c.isOfAccount() {
		return &user.Lost{}
	}
	l.Accounts[c.owner()] = cmp.Or(l.Accounts[c.owner()], &user.Lost{})
	return l.Accounts[c.owner()]
}
