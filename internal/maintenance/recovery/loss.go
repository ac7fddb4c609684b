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

// ClientReplaced sums up a client that was removed, and then added again.
const ClientReplaced Kind = "client-replaced"

// Loss is what the record holds and the database lacks.
type Loss struct {
	Accounts map[id.User]*user.Lost
	// Clients holds the last change of each. An update counts only if nothing else was done to it.
	Clients map[string]Kind
	Orders  []Order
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

	epoch int
	end   int64
	mark  []byte
}

// IsEmpty reports whether nothing was lost that protects anyone.
func (l Loss) IsEmpty() bool {
	return len(l.Accounts) == 0 && len(l.Clients) == 0 && !l.KeysReplaced && !l.KeysWithdrawn && len(l.Orders) == 0 &&
		!l.UnknownOrders && !l.StaffActed && !l.Unrecorded
}

// sum goes by the events' own order, since anyone who can write to the topic can repeat a message.
func (l *Loss) sum(lost []Change) {
	slices.SortStableFunc(lost, func(a, b Change) int { return cmp.Or(cmp.Compare(a.epoch, b.epoch), cmp.Compare(a.Commit, b.Commit)) })
	l.Accounts, l.Clients = map[id.User]*user.Lost{}, map[string]Kind{}
	for _, c := range lost {
		owner, _ := events.StreamOwner(c.Stream)
		a := cmp.Or(l.Accounts[owner], &user.Lost{})
		if c.Stream == events.UserStream(owner) {
			l.Accounts[owner] = a
		}
		if c.Number != "" {
			a.Number, a.NumberAt = c.Number, c.At
		}
		if c.Order != nil {
			l.Orders = append(l.Orders, *c.Order)
		}
		switch c.Kind {
		case Registered:
			a.New = true
		case Imported:
			a.New, a.Imported = true, true
		case Invited:
			a.Invited = true
		case SignedIn:
			a.SignedIn = true
		case SignedOut:
			a.SignedOut = true
		case ThrownOut:
			a.ThrownOut = true
		case Prolonged:
			a.Prolonged = true
		case Moved:
			a.Moved = true
		case PinSet:
			a.PinSet = true
		case PasswordSet:
			a.PasswordSet = true
		case FactorChanged:
			a.FactorChanged = true
		case Reset:
			a.Reset, a.PinSet, a.PasswordSet, a.FactorChanged = true, false, false, false
		case Blocked, Unblocked:
			a.Blocked, a.Unblocked = c.Kind == Blocked, c.Kind == Unblocked
		case Closed, Reopened:
			a.Closed, a.Reopened = c.Kind == Closed, c.Kind == Reopened
		case Held, Released:
			a.Held, a.Released = c.Kind == Held, c.Kind == Released
		case ClaimsSet:
			a.ClaimsSet = true
		case Erased:
			a.Erased = true
		case ClientAdded, ClientRotated:
			if l.Clients[c.Client] == ClientRemoved || l.Clients[c.Client] == ClientReplaced {
				c.Kind = ClientReplaced
			}
			l.Clients[c.Client] = c.Kind
		case ClientUpdated:
			l.Clients[c.Client] = cmp.Or(l.Clients[c.Client], c.Kind)
		case ClientRemoved, ClientReplaced:
			l.Clients[c.Client] = c.Kind
		case KeysReplaced:
			l.KeysReplaced = true
		case DenyListChanged, ReceiversChanged:
			l.UnknownOrders = l.UnknownOrders || c.Order == nil
		case StaffActed:
			l.StaffActed = true
		case EnteredApp:
			l.AppSessions = append(l.AppSessions, relay.LostSession{App: events.App(c.Client), User: owner, Family: c.Family})
		case KeysWithdrawn:
			l.KeysWithdrawn = true
		}
	}
	maps.DeleteFunc(l.Accounts, func(_ id.User, a *user.Lost) bool { return a.IsHarmless() })
}
