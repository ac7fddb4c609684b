package admin

import (
	"slices"
	"strconv"

	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/commands/requests"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

const maxAccounts = 500

var (
	notSoMany  = words.Key("staff.not_so_many")
	notSteps   = words.WithList(words.Key("staff.not_steps"), "actions", admin.Steps)
	noAccounts = words.Key("staff.no_accounts")
)

func wishOf(c *web.Call, in wishInput) requests.Wish {
	f, w := c.Invalid, requests.Wish{Action: in.Action, Accounts: in.Accounts, Reason: in.Reason}
	for _, name := range in.Also {
		step := web.OneOf(f, "also", name, admin.Steps)
		f.Check(step != "" && !w.Has(step) && slices.Contains(admin.Steps, w.Action), "also", notSteps)
		w.Also = append(w.Also, step)
	}
	f.Check(!w.Has(wire.Undo) || !w.Has(wire.Reset), "also", notSteps)
	f.Check(w.Has(wire.Move) == (in.PhoneNumber != ""), "phoneNumber", onlyFor(wire.Move))
	if f.Check(w.Has(wire.Deny) == (in.Denial != nil), "denial", onlyFor(wire.Deny)); in.Denial != nil {
		source := readSource(c, in.Denial.Source)
		w.Denial.Source = wire.SourceOf(source.Kind(), source.String())
		w.Denial.Seconds = f.Number("seconds", strconv.Itoa(in.Denial.Seconds), shortestDenial, longestDenial, 0)
		f.Check(len(w.Accounts) == 0, "accounts", noAccounts)
		return w
	}
	most, named := maxAccounts, map[id.User]bool{}
	if w.Has(wire.Move) {
		most, w.To = 1, f.Phone(in.PhoneNumber, c.Country).Canonical()
	}
	for _, t := range w.Accounts {
		named[t.UserID] = true
		f.Check(!t.UserID.IsZero(), "userId", web.Required)
		f.Check(w.Has(wire.Undo) != t.UndoSince.IsZero(), "undoSince", onlyFor(wire.Undo))
		f.Check(!t.UndoSince.After(c.Now()), "undoSince", inFuture)
		f.Check(w.Has(wire.EndProbation) != t.SessionID.IsZero(), "sessionId", onlyFor(wire.EndProbation))
	}
	f.Check(len(named) > 0 && len(named) <= most && len(named) == len(w.Accounts), "accounts", notSoMany.WithNumber("limit", most))
	return w
}

func onlyFor(action wire.Action) words.Text {
	return words.Key("staff.only_for").With("action", string(action))
}

// The routes below allow the time that the histories of many accounts take.

func (a *API) previewRequest(c *web.Call, wish requests.Wish) (wire.Page[wire.RequestAccount], error) {
	c.Allow(replayTime)
	return onePage(a.Requests.Preview(c.Ctx, c.Admin, wish))
}

type asking struct {
	requests.Wish
	key id.IdempotencyKey
}

func askingOf(c *web.Call, in wishInput) asking {
	checkReason(c, "reason", in.Reason)
	return asking{wishOf(c, in), in.IdempotencyKey}
}

func (a *API) ask(c *web.Call, in asking) (wire.Request, error) {
	c.Allow(replayTime)
	return a.Requests.Ask(c.Ctx, c.Admin, in.key, in.Wish)
}

func (a *API) readRequest(c *web.Call, in decisionInput) (wire.Request, error) {
	c.Allow(replayTime)
	return a.Requests.Read(c.Ctx, c.Admin, in.RequestID)
}

func (a *API) approve(c *web.Call, in decisionInput) (wire.Request, error) {
	c.Allow(replayTime)
	return a.Requests.Approve(c.Ctx, c.Admin, in.RequestID, in.Seen)
}

func (a *API) decline(c *web.Call, in decisionInput) (wire.Request, error) {
	c.Allow(replayTime)
	return a.Requests.Decline(c.Ctx, c.Admin, in.RequestID, in.Reason)
}

func (a *API) listRequests(c *web.Call, in listRequestsInput) (wire.Page[wire.Request], error) {
	c.Access.Parameters = nil // the only one is the user, whom the audit names anyway
	if in.UserID.IsZero() {
		return onePage(a.Requests.List(c.Ctx, c.Admin))
	}
	return onePage(a.Requests.OpenFor(c.Ctx, c.Admin, in.UserID))
}
