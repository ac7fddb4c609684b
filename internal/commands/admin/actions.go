package admin

import (
	"context"
	"slices"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

// Action is one kind of change that an admin can make to an account. Its route, its preview, the staff's request for it and its
// bulk command all follow from its entry in Actions.
type Action struct {
	// Route gives the input, and the scope that a client needs. Mode tells apart two actions on one route.
	Route wire.Route
	Mode  string
	// Audit is the action's name in the ledger.
	Audit events.Operation

	// Alone is the power with which one member of staff may call the route. If it is empty, none may.
	Alone staff.Power
	// Request is the name under which staff ask for the action. If it is empty, they cannot.
	Request wire.Action
	// OnlyThrowsOut spares a request the supervisor's approval, since the action can give no account away.
	OnlyThrowsOut bool

	// Bulk describes the command that does it to every user in a file, if there is one.
	Bulk Bulk

	rule func(*user.User, *attempt) ([]events.Event, error)
	// The rest may be nil. variant tells apart two requests that are alike in user, session and reason.
	variant func(wire.Change) string
	// gather finds out what the rule cannot, before the user's turn.
	gather func(context.Context, *user.User, *attempt) error
	// finish runs after the append, and again on each replay.
	finish func(context.Context, *attempt, *Changed) error
}

// Bulk holds the words of a bulk command. Noun names its results file, Verb asks its question, and Done is a row's outcome.
type Bulk struct {
	Command, Noun, Verb, Done string
	// Help is empty if the command has flags of its own, and so is declared by hand.
	Help string
}

// Actions declares them all.
var Actions = []Action{
	{
		Route: wire.RevokeSessionsRoute, Audit: events.RevokeSessions, Alone: staff.Help, Request: wire.Revoke, OnlyThrowsOut: true,
		Bulk: Bulk{Command: "revoke", Noun: "revocation", Verb: "Revoke every session of", Done: "revoked"},
		rule: revoke, variant: revocationVariant, gather: findSession,
	},
	{
		Route: wire.BlockUserRoute, Audit: events.BlockUser, Alone: staff.Help, Request: wire.Block, OnlyThrowsOut: true,
		Bulk: Bulk{Command: "block", Noun: "block", Verb: "Block", Done: "blocked",
			Help: "Bar the users in a file from signing in, and end their sessions."},
		rule: func(u *user.User, a *attempt) ([]events.Event, error) { return u.Block(a.request(), a.now), nil },
	},
	{
		Route: wire.UnblockUserRoute, Audit: events.UnblockUser, Request: wire.Unblock,
		Bulk: Bulk{Command: "unblock", Noun: "unblock", Verb: "Unblock", Done: "unblocked",
			Help: "Lift their blocks."},
		rule: func(u *user.User, _ *attempt) ([]events.Event, error) { return u.Unblock() },
	},
	{
		Route: wire.UnlockUserRoute, Audit: events.UnlockUser, Alone: staff.Help, Request: wire.Unlock,
		Bulk: Bulk{Command: "unlock", Noun: "unlock", Verb: "Unlock", Done: "unlocked",
			Help: "Clear their lockouts, and their counts of wrong guesses and of codes."},
		rule: func(u *user.User, a *attempt) ([]events.Event, error) {
			if a.Admin.Desk != nil && u.WasUnlockedLately(a.now) { // or one member of staff could guess at a PIN without end
				return nil, fault.ApprovalRequired
			}
			return u.Unlock(a.request(), a.now), nil
		},
	},
	{
		Route: wire.ChangePhoneRoute, Audit: events.ChangePhone, Request: wire.Move,
		rule: func(u *user.User, a *attempt) ([]events.Event, error) {
			return u.MoveFor(a.request(), a.PhoneNumber, a.now)
		},
		variant: func(c wire.Change) string { return c.PhoneNumber.Canonical().E164() },
		gather: func(ctx context.Context, u *user.User, a *attempt) (err error) {
			if u.Profile().Erased {
				return fault.UserNotFound
			}
			a.takenBy, err = a.claim(ctx, a.PhoneNumber)
			return err
		},
	},
	{
		Route: wire.ResetSecurityRoute, Audit: events.ResetSecurity, Request: wire.Reset,
		Bulk: Bulk{Command: "reset", Noun: "reset", Verb: "Reset the security of", Done: "reset"},
		rule: reset, finish: finishReset,
	},
	{
		Route: wire.ResetSecurityRoute, Mode: undoing, Audit: events.ResetSecurity, Request: wire.Undo,
		rule: undo, variant: undoStamp, gather: findBaseline, finish: finishReset,
	},
	{
		Route: wire.ReopenUserRoute, Audit: events.ReopenUser, Request: wire.Reopen,
		rule: func(u *user.User, a *attempt) ([]events.Event, error) { return u.Reopen(a.request(), a.now) },
	},
	{
		Route: wire.EndProbationRoute, Audit: events.EndProbation, Request: wire.EndProbation,
		rule: func(u *user.User, a *attempt) ([]events.Event, error) { return u.EndProbation(a.session(), a.now) },
	},
	{Route: wire.VerifyCallerRoute, Audit: events.VerifyCaller, Alone: staff.Help, rule: verifyCaller},
	{
		Route: wire.DeleteUserRoute, Audit: events.CloseUser,
		rule: func(u *user.User, a *attempt) ([]events.Event, error) { return u.CloseFor(a.request(), a.now), nil },
	},
	{
		Route: wire.DeleteUserRoute, Mode: "erase", Audit: events.EraseUser, Request: wire.Erase,
		Bulk: Bulk{Command: "erase", Noun: "erasure", Verb: "Erase, for good,", Done: "erased",
			Help: "Erase them for good, except those under a legal hold."},
		rule: func(u *user.User, a *attempt) ([]events.Event, error) { return u.Erase(a.request(), a.now) },
		// The event comes first, so after a crash a replay or the projector deletes the key.
		// The other order would lose a key with no record of why.
		finish: func(ctx context.Context, a *attempt, _ *Changed) error {
			a.acknowledgeDamage(ctx)
			return a.Vault.Forget(ctx, a.UserID)
		},
	},
	{
		Route: wire.HoldUserRoute, Audit: events.HoldUser, Alone: staff.Hold,
		Bulk: Bulk{Command: "hold", Noun: "hold", Verb: "Place a legal hold on", Done: "held",
			Help: "Place a legal hold on them. Needs the scope ledger:hold."},
		rule: func(u *user.User, _ *attempt) ([]events.Event, error) { return u.SetHold(true) },
	},
	{
		Route: wire.ReleaseHoldRoute, Audit: events.ReleaseHold, Alone: staff.Hold,
		Bulk: Bulk{Command: "release", Noun: "release", Verb: "Release the legal hold on", Done: "released",
			Help: "Release their legal holds. Needs the scope ledger:hold."},
		rule: func(u *user.User, _ *attempt) ([]events.Event, error) { return u.SetHold(false) },
	},
	{
		Route: wire.SetClaimsRoute, Audit: events.SetClaims,
		rule:    func(u *user.User, a *attempt) ([]events.Event, error) { return u.SetClaims(events.Claims(a.Claims)) },
		variant: func(c wire.Change) string { return string(c.Claims) },
	},
}

// Steps lists the actions that one request can join, in the order that is safe.
// The number goes first, since an undo or a reset lets in whoever has its SIM. What opens the account goes last.
var Steps = []wire.Action{wire.Move, wire.Undo, wire.Reset, wire.Unlock, wire.Reopen, wire.Unblock}

// undoing is the Mode of a reset that is given a time.
const undoing = "undo"

// ActionOn returns the action that a call to a route means. A mode that no action names means the route's plain action.
func ActionOn(route wire.Route, in wire.Change) Action {
	var mode string
	if in.UndoSince != nil {
		mode = undoing
	} else if in.Mode != nil {
		mode = *in.Mode
	}
	i := slices.IndexFunc(Actions, func(a Action) bool { return a.Route == route && a.Mode == mode })
	if i < 0 {
		i = slices.IndexFunc(Actions, func(a Action) bool { return a.Route == route && a.Mode == "" })
	}
	return Actions[i]
}

// Requested returns the action for which staff ask under a name. A download or a denial changes no account, and so has none.
func Requested(name wire.Action) (_ Action, found bool) {
	i := slices.IndexFunc(Actions, func(a Action) bool { return a.Request == name })
	if i < 0 || name == "" {
		return Action{}, false
	}
	return Actions[i], true
}
