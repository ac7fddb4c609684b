package recovery

import (
	"cmp"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/internal/user"
)

// kind says what a change did. The record holds no secrets, so it cannot hold an account's events, and names them by kind instead.
type kind string

// Each kind is declared with its name in Kafka, which must never change, and with what losing such a change means.
var (
	registered = ofAccount("registered", func(a *user.Lost) { a.New = true })
	imported   = ofAccount("imported", func(a *user.Lost) { a.New, a.Imported = true, true })
	invited    = ofAccount("invited", func(a *user.Lost) { a.Invited = true })
	signedOut  = ofAccount("signed-out", func(a *user.Lost) { a.SignedOut = true })
	// thrownOut is a sign-out that also made devices unknown.
	thrownOut = ofAccount("thrown-out", func(a *user.Lost) { a.ThrownOut = true })
	// prolonged means that time no longer ends a device's probation.
	prolonged   = ofAccount("prolonged", func(a *user.Lost) { a.Prolonged = true })
	moved       = ofAccount("moved", func(a *user.Lost) { a.Moved = true })
	pinSet      = ofAccount("pin-set", func(a *user.Lost) { a.PinSet = true })
	passwordSet = ofAccount("password-set", func(a *user.Lost) { a.PasswordSet = true })
	// factorChanged means that any other factor was added, removed or used up.
	factorChanged = ofAccount("factor-changed", func(a *user.Lost) { a.FactorChanged = true })
	// These two always come with thrownOut.
	pinWithdrawn      = ofAccount("pin-withdrawn", func(a *user.Lost) { a.PinWithdrawn = true })
	passwordWithdrawn = ofAccount("password-withdrawn", func(a *user.Lost) { a.PasswordWithdrawn = true })

	reset = ofAccount("reset", func(a *user.Lost) {
		a.Reset, a.PinSet, a.PasswordSet, a.FactorChanged = true, false, false, false
		a.PinWithdrawn, a.PasswordWithdrawn = false, false
	})
	blocked   = ofAccount("blocked", func(a *user.Lost) { a.Blocked, a.Unblocked = true, false })
	unblocked = ofAccount("unblocked", func(a *user.Lost) { a.Blocked, a.Unblocked = false, true })
	closed    = ofAccount("closed", func(a *user.Lost) { a.Closed, a.Reopened = true, false })
	reopened  = ofAccount("reopened", func(a *user.Lost) { a.Closed, a.Reopened = false, true })
	held      = ofAccount("held", func(a *user.Lost) { a.Held, a.Released = true, false })
	released  = ofAccount("released", func(a *user.Lost) { a.Held, a.Released = false, true })
	claimsSet = ofAccount("claims-set", func(a *user.Lost) { a.ClaimsSet = true })
	erased    = ofAccount("erased", func(a *user.Lost) { a.Erased = true })

	approvalClosed = ofAccount("approval-closed", func(a *user.Lost) { a.ApprovalClosed = true })
	approvalSpent  = ofAccount("approval-spent", func(a *user.Lost) { a.ApprovalSpent = true })

	clientAdded   = ofClient("client-added", func(c *LostClient) { c.SecretLost, c.Rotated = true, false })
	clientRotated = ofClient("client-rotated", func(c *LostClient) { c.SecretLost, c.Rotated = true, true })
	clientRemoved = ofClient("client-removed", func(c *LostClient) { *c = LostClient{Removed: true} })
	clientUpdated = ofClient("client-updated", func(*LostClient) {}) // its order says what was updated

	keysReplaced     = declare("keys-replaced", func(l *Loss, _ change) { l.KeysReplaced = true })
	keysWithdrawn    = declare("keys-withdrawn", func(l *Loss, _ change) { l.KeysWithdrawn = true })
	staffActed       = declare("staff-acted", func(l *Loss, _ change) { l.StaffActed = true })
	denyListChanged  = declare("deny-list-changed", needsItsOrder)
	receiversChanged = declare("receivers-changed", needsItsOrder)
	// signedIn began a session on a new device, and cameBack on a known one.
	signedIn = declare("signed-in", func(l *Loss, c change) {
		l.account(c).SignedIn = true
		noteSignIn(l, c)
	})
	cameBack = declare("came-back", noteSignIn)
	// enteredApp began a session that an app keeps too, so the app needs a logout.
	enteredApp = declare("entered-app", func(l *Loss, c change) {
		l.AppSessions = append(l.AppSessions, relay.LostSession{App: events.App(c.Client), User: c.owner(), Family: c.Family})
	})
)

// meanings holds, for each kind, how a lost change of that kind is added to a Loss.
var meanings = map[kind]func(*Loss, change){}

func declare(name kind, add func(*Loss, change)) kind {
	meanings[name] = add
	return name
}

func ofAccount(name kind, add func(*user.Lost)) kind {
	return declare(name, func(l *Loss, c change) { add(l.account(c)) })
}

func ofClient(name kind, add func(*LostClient)) kind {
	return declare(name, func(l *Loss, c change) {
		l.Clients[c.Client] = cmp.Or(l.Clients[c.Client], &LostClient{})
		add(l.Clients[c.Client])
	})
}

func noteSignIn(l *Loss, c change) {
	if c.At.After(l.lastSignIn) {
		l.lastSignIn = c.At
	}
}

// needsItsOrder notes a change from a record of format 3, which did not say what was changed.
func needsItsOrder(l *Loss, c change) { l.UnknownOrders = l.UnknownOrders || c.Order == nil }
