package admin

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"math/big"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/approvals"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

// verifyCaller sends the owner an approval that holds a number, for the agent to read out. The words are in her language.
func verifyCaller(u *user.User, a *attempt) ([]events.Event, error) {
	random, _ := rand.Int(rand.Reader, big.NewInt(9000)) // that reader never fails
	number, in := fmt.Sprint(1000+random.Int64()), a.Words.In(string(u.Language()))
	wish := approvals.Wish{
		Act:            events.Act{Type: events.Action, Text: in.Say(words.Key("approval.caller_text").With("number", number))},
		BindingMessage: number,
	}
	desk := clients.Client{ID: clients.Console, Powers: clients.Powers{DisplayName: in.Say(words.Key("approval.support"))}}
	ask := wish.AskOf(desk, a.UserID)
	ask.Agent = a.Admin.ID
	return u.VerifyCaller(ask, a.now)
}

// Caller returns how an admin's latest try to verify a caller stands. While it stands as known, this waits, until waiting ends.
func (s Directory) Caller(ctx, waiting context.Context, by commands.Admin, userID id.User, known wire.CallerStatus) (wire.Caller, error) {
	u, now, err := s.Journal.Await(ctx, waiting, commands.ByAdmin(by, userID), func(u *user.User, now time.Time) bool {
		return CallerOf(u, by.ID, now).Status != known
	})
	if err != nil {
		return wire.Caller{}, err
	} else if !u.Exists() {
		return wire.Caller{}, fault.UserNotFound
	}
	return CallerOf(u, by.ID, now), nil
}

var callerStatuses = map[user.ApprovalStatus]wire.CallerStatus{
	user.Waiting: wire.CallerWaiting, user.Given: wire.CallerVerified, user.Spent: wire.CallerUsed, user.Declined: wire.CallerDeclined,
	user.Unasked: wire.CallerDenied, user.Cancelled: wire.CallerCancelled, user.Expired: wire.CallerExpired,
}

// CallerOf says what came of an agent's latest try.
func CallerOf(u *user.User, agent id.User, now time.Time) wire.Caller {
	a, found := u.CallerOf(agent, now)
	caller := wire.Caller{Status: cmp.Or(callerStatuses[a.Status], wire.CallerNotAsked), AskedAt: a.AskedAt}
	switch {
	case u.IsUnwanted(clients.Console, now): // whoever was turned away may ring another agent
		caller.Status = wire.CallerDenied
	case found && a.Status == user.Waiting:
		caller.Number, caller.ExpiresAt = a.BindingMessage, a.ExpiresAt
	case found && a.Status == user.Given:
		caller.Verified, caller.ExpiresAt = &a.Assent, a.ExpiresAt
	}
	return caller
}

// UseCaller spends an agent's verification of a caller on one request, and says how that stood. It bears repeating.
func (s *Changes) UseCaller(ctx context.Context, by commands.Admin, userID id.User, request id.Request) (caller wire.Caller, _ error) {
	_, err := s.Journal.Update(ctx, commands.ByAdmin(by, userID), func(u *user.User, now time.Time) ([]events.Event, error) {
		a, _ := u.CallerOf(by.ID, now)
		caller = CallerOf(u, by.ID, now)
		caller.Number, caller.ExpiresAt = "", time.Time{}
		switch key := id.IdempotencyKey(request); {
		case u.Profile().Damaged: // it may have lost a cancellation
			caller = wire.Caller{Status: wire.CallerNotAsked}
		case a.Status == user.Given:
			return u.SpendApproval(a.ID, a.Act(), key, now)
		case a.Status == user.Spent && a.Key == key:
			caller.Status, caller.Verified = wire.CallerVerified, &a.Assent
		}
		return nil, nil
	})
	return caller, err
}
