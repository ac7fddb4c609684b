package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/transfer/portable"
	"pin.internal/identity/internal/words"
)

var (
	emptyValue = words.Key("staff.empty_value")
	notClaims  = words.Key("staff.not_claims")
	inFuture   = words.Key("staff.in_future")

	errHoldTooLate = web.Explained{Code: fault.UserNotFound,
		Detail: words.Key("staff.hold_too_late")}
)

type accountCommand func(context.Context, admin.Change) (admin.Changed, error)

// changeAccount serves a change that takes nothing but a reason.
func changeAccount(command accountCommand, knownParameters ...string) handler {
	return func(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
		var form struct {
			Reason string `json:"reason"`
		}
		if err := web.DecodeStrictly(r, &form); err != nil {
			return err
		}
		f := web.FieldErrors{}
		f.Parameters(r, knownParameters...)
		change := readChange(f, r, by, form.Reason)
		change.User = pathUser(f, r)
		if err := f.Err(); err != nil {
			return err
		}
		changed, err := command(r.Context(), change)
		return writeChanged(w, changed, err)
	}
}

func (a *API) deleteUser(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f, command := web.FieldErrors{}, a.Changes.Close
	mode, given := f.Parameters(r, "mode")["mode"]
	f.Check(!given || mode != "", "mode", emptyValue) // an unset shell variable must not close an account
	if web.OneOf(f, "mode", mode, []string{"archive", "erase"}) == "erase" {
		command = a.Changes.Erase
	}
	if err := f.Err(); err != nil {
		return err
	}
	return changeAccount(command, "mode")(w, r, by)
}

func (a *API) hold(ctx context.Context, c admin.Change) (admin.Changed, error) {
	changed, err := a.Changes.Hold(ctx, c)
	if errors.Is(err, fault.UserNotFound) {
		err = errHoldTooLate
	}
	return changed, err
}

func (a *API) resetSecurity(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form struct {
		Reason    string  `json:"reason"`
		UndoSince *string `json:"undoSince"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.NoParameters(r)
	change := readChange(f, r, by, form.Reason)
	change.User = pathUser(f, r)
	var (
		since     *time.Time
		extraTime time.Duration
	)
	if form.UndoSince != nil {
		since, extraTime = new(readTime(f, "undoSince", *form.UndoSince)), admin.UndoTime
		f.Check(*form.UndoSince != "", "undoSince", emptyValue)
		f.Check(!since.After(a.Now()), "undoSince", inFuture)
	}
	if err := f.Err(); err != nil {
		return err
	}
	ctx, _, cancel := web.WaitUpTo(w, r, extraTime)
	defer cancel()
	changed, err := a.Changes.ResetSecurity(ctx, change, since)
	if changed.Undone == nil {
		changed.Undone = []events.Setting{}
	}
	return writeChanged(w, changed, err)
}

func (a *API) setClaims(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form struct {
		Claims json.RawMessage `json:"claims"`
		Reason string          `json:"reason"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.NoParameters(r)
	change := readChange(f, r, by, form.Reason)
	change.User = pathUser(f, r)
	claims, err := portable.ParseClaims(form.Claims)
	f.Check(err == nil, "claims", notClaims.WithNumber("limit", portable.MaxClaims))
	if err := f.Err(); err != nil {
		return err
	}
	changed, err := a.Changes.SetClaims(r.Context(), change, claims)
	return writeChanged(w, changed, err)
}

func (a *API) movePhone(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	change, number, err := a.readNumberChange(f, r, by)
	change.User = pathUser(f, r)
	if err := cmp.Or(err, f.Err()); err != nil {
		return err
	}
	changed, err := a.Changes.MovePhone(r.Context(), change, number)
	return writeChanged(w, changed, err)
}

func (a *API) readNumberChange(f web.FieldErrors, r *http.Request, by commands.Admin) (admin.Change, phone.Number, error) {
	var form struct {
		PhoneNumber string `json:"phoneNumber"`
		Reason      string `json:"reason"`
	}
	err := web.DecodeStrictly(r, &form)
	f.NoParameters(r)
	return readChange(f, r, by, form.Reason), f.Phone(form.PhoneNumber, a.Country), err
}
