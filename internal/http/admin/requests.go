package admin

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/gorilla/mux"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/requests"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

const maxAccounts = 500

var (
	notSoMany  = words.Key("staff.not_so_many")
	notSteps   = words.WithList(words.Key("staff.not_steps"), "actions", wire.Steps)
	noAccounts = words.Key("staff.no_accounts")
)

func (a *API) readWish(f web.FieldErrors, r *http.Request) (w requests.Wish, _ error) {
	var form struct {
		Action      string        `json:"action"`
		Also        []string      `json:"also"`
		Accounts    []wire.Target `json:"accounts"`
		PhoneNumber string        `json:"phoneNumber"`
		Denial      *wire.Ban     `json:"denial"`
		Reason      string        `json:"reason"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return w, err
	}
	f.NoParameters(r)
	w = requests.Wish{Action: web.OneOf(f, "action", form.Action, wire.Actions), Accounts: form.Accounts, Reason: form.Reason}
	f.Check(w.Action != "", "action", web.Required)
	for _, name := range form.Also {
		step := web.OneOf(f, "also", name, wire.Steps)
		f.Check(step != "" && !w.Has(step) && slices.Contains(wire.Steps, w.Action), "also", notSteps)
		w.Also = append(w.Also, step)
	}
	f.Check(!w.Has(wire.Undo) || !w.Has(wire.Reset), "also", notSteps)
	f.Check(w.Has(wire.Move) == (form.PhoneNumber != ""), "phoneNumber", onlyFor(wire.Move))
	if f.Check(w.Has(wire.Deny) == (form.Denial != nil), "denial", onlyFor(wire.Deny)); form.Denial != nil {
		source, _ := readBan(f, *form.Denial)
		w.Denial = wire.Ban{Source: wire.SourceOf(source.Kind(), source.String()), Seconds: form.Denial.Seconds}
		f.Check(len(w.Accounts) == 0, "accounts", noAccounts)
		return w, nil
	}
	most, named := maxAccounts, map[id.User]bool{}
	if w.Has(wire.Move) {
		most, w.To = 1, f.Phone(form.PhoneNumber, a.Country).Canonical()
	}
	for _, t := range w.Accounts {
		named[t.UserID] = true
		f.Check(!t.UserID.IsZero(), "userId", web.Required)
		f.Check(w.Has(wire.Undo) != t.UndoSince.IsZero(), "undoSince", onlyFor(wire.Undo))
		f.Check(!t.UndoSince.After(a.Now()), "undoSince", inFuture)
		f.Check(w.Has(wire.EndProbation) != t.SessionID.IsZero(), "sessionId", onlyFor(wire.EndProbation))
	}
	f.Check(len(named) > 0 && len(named) <= most && len(named) == len(w.Accounts), "accounts", notSoMany.WithNumber("limit", most))
	return w, nil
}

func (a *API) previewRequest(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	wish, err := a.readWish(f, r)
	if err := cmp.Or(err, f.Err()); err != nil {
		return err
	}
	ctx, _, cancel := web.WaitUpTo(w, r, replayTime)
	defer cancel()
	accounts, err := a.Requests.Preview(ctx, by, wish)
	if err != nil {
		return err
	}
	return web.OK(w, wire.Page[wire.RequestAccount]{Items: accounts})
}

func (a *API) ask(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	wish, err := a.readWish(f, r)
	if err != nil {
		return err
	}
	key := readChange(f, r, by, wish.Reason).Key
	return writeRequest(w, r, f, func(ctx context.Context) (wire.Request, error) { return a.Requests.Ask(ctx, by, key, wish) })
}

func (a *API) listRequests(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var (
		account id.User
		all     []wire.Request
		err     error
	)
	f := web.FieldErrors{}
	if f.OptionalGUID("userId", f.Parameters(r, "userId")["userId"], &account); f.Err() != nil {
		return f
	}
	if account.IsZero() {
		all, err = a.Requests.List(r.Context(), by)
	} else {
		all, err = a.Requests.OpenFor(r.Context(), by, account)
	}
	if err != nil {
		return err
	}
	return web.OK(w, wire.Page[wire.Request]{Items: all})
}

func pathRequest(f web.FieldErrors, r *http.Request) (request id.Request) {
	f.RequiredGUID("requestId", mux.Vars(r)["requestId"], &request)
	return request
}

func (a *API) readRequest(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	request := pathRequest(f, r)
	return writeRequest(w, r, f, func(ctx context.Context) (wire.Request, error) { return a.Requests.Read(ctx, by, request) })
}

func (a *API) approve(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form struct {
		Seen string `json:"seen"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.Check(form.Seen != "", "seen", web.Required)
	request := pathRequest(f, r)
	return writeRequest(w, r, f, func(ctx context.Context) (wire.Request, error) {
		return a.Requests.Approve(ctx, by, request, form.Seen)
	})
}

func (a *API) decline(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form struct {
		Reason string `json:"reason"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.Check(strings.TrimSpace(form.Reason) != "", "reason", web.Required)
	f.MaxLength("reason", form.Reason, maxComment)
	request := pathRequest(f, r)
	return writeRequest(w, r, f, func(ctx context.Context) (wire.Request, error) {
		return a.Requests.Decline(ctx, by, request, form.Reason)
	})
}

// writeRequest allows the time that the histories of many accounts take.
func writeRequest(w http.ResponseWriter, r *http.Request, f web.FieldErrors, do func(context.Context) (wire.Request, error)) error {
	if err := f.Err(); err != nil {
		return err
	}
	ctx, _, cancel := web.WaitUpTo(w, r, replayTime)
	defer cancel()
	request, err := do(ctx)
	if err != nil {
		return err
	}
	return web.OK(w, request)
}

func onlyFor(action wire.Action) words.Text {
	return words.Key("staff.only_for").With("action", string(action))
}
