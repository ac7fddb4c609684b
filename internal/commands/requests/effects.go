package requests

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

// An intruder can make a history long. He must not hold up a preview with that, and so the undo.
const historyTime, historiesTime = 5 * time.Second, 15 * time.Second

// effects says what a request would do to its accounts, which stand as given.
func (s Requests) effects(ctx context.Context, r *record, states []*user.User) ([]wire.RequestAccount, error) {
	if r.Has(wire.Undo) {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, historiesTime)
		defer cancel()
	}
	var group errgroup.Group
	group.SetLimit(accountsAtOnce)
	accounts := make([]wire.RequestAccount, len(states))
	for i, u := range states {
		f := &foresight{Requests: s, record: r, target: r.Accounts[i], before: u, after: u}
		f.effect = &wire.Effect{Owner: r.ownerOf(u), LastSignInAt: wire.OrNull(u.Profile().LastSignInAt), Changes: []wire.Difference{}}
		if r.Standings != nil {
			f.effect.ChangedSince = u.Standing() != r.Standings[i]
			f.effect.BarredSince = slices.ContainsFunc(r.steps(), opens) && u.WasBarredAfter(r.adminChangesAt(i))
		}
		accounts[i] = wire.RequestAccount{Target: f.target, Effect: f.effect}
		group.Go(func() error { return f.complete(ctx) })
	}
	return accounts, group.Wait()
}

func (r *record) ownerOf(u *user.User) wire.Owner {
	p := r.profileOf(u)
	return wire.Owner{PhoneNumber: p.Phone.E164(), FirstName: p.Public.FirstName}
}

// profileOf masks what the list of users does, or a request for many would be an export.
func (r *record) profileOf(u *user.User) user.Profile {
	if len(r.Accounts) > 1 {
		return u.Profile().Masked()
	}
	return u.Profile()
}

// foresight runs the rules of a request's commands on one account, and stores nothing.
type foresight struct {
	Requests
	record        *record
	target        wire.Target
	before, after *user.User
	decided       []events.Event
	effect        *wire.Effect
}

// complete fails only if the effect cannot be known. A refusal is part of it.
func (f *foresight) complete(ctx context.Context) (err error) {
	f.effect.Refusal, f.effect.NotDone, err = f.record.walk(func(step wire.Action) error {
		if opens(step) && f.effect.BarredSince {
			return fault.AccountChanged
		}
		decided, err := f.decide(ctx, step)
		if err == nil {
			f.decided, f.after = append(f.decided, decided...), f.after.After(decided, f.Now())
		}
		return err
	})
	if f.effect.Unknown = err != nil && f.record.Has(wire.Undo); f.effect.Unknown {
		return nil
	} else if err != nil {
		return err
	}
	f.effect.EndsSessions = len(commands.RevokedBy(f.decided))
	for _, setting := range f.before.Differences(f.decided, f.Now()) {
		if setting != events.ClosureSetting {
			f.effect.Changes = append(f.effect.Changes,
				wire.Difference{Setting: string(setting), From: f.valueOf(f.before, setting), To: f.valueOf(f.after, setting)})
		}
	}
	if was, is := statusOf(f.before), statusOf(f.after); is != was {
		f.effect.Changes = append(f.effect.Changes, wire.Difference{Setting: "status", From: was, To: is})
	}
	return nil
}

// statusOf also shows a block that a closure hides.
func statusOf(u *user.User) string {
	p := u.Profile()
	if p.Status == events.Closed && p.Blocked {
		return string(events.Closed + ", " + events.Blocked)
	}
	return string(p.Status)
}

func (f *foresight) decide(ctx context.Context, step wire.Action) (decided []events.Event, err error) {
	u, request, now := f.after, user.AdminRequest{}, f.Now()
	switch step {
	case wire.Revoke:
		return u.RevokeAll(request, now), nil
	case wire.Block:
		return append(u.Block(request, now), &events.AdminActed{Operation: events.BlockUser}), nil
	case wire.Unblock:
		decided, err = u.Unblock()
		return append(decided, &events.AdminActed{Operation: events.UnblockUser}), err
	case wire.Unlock:
		return u.Unlock(request, now), nil
	case wire.Move:
		if decided, err = u.MoveFor(request, f.record.To, now); err == nil {
			f.effect.TakenBy, err = f.otherHolderOf(ctx, f.record.To)
		}
		return append(decided, &events.AdminActed{Operation: events.ChangePhone}), err // which an undo honours
	case wire.Reset:
		return u.ResetSecurity(request, now), nil
	case wire.Undo:
		return f.undo(ctx)
	case wire.Reopen:
		return u.Reopen(request, now)
	case wire.EndProbation:
		session, _ := u.ActiveSession(f.target.SessionID, now)
		f.effect.Trusts = wire.Device{Platform: session.Platform, App: session.App, Device: session.Device}
		return u.EndProbation(f.target.SessionID, now)
	case wire.Erase:
		return u.Erase(request, now)
	case wire.Download, wire.Deny:
	}
	return nil, nil
}

func (f *foresight) undo(ctx context.Context) (decided []events.Event, _ error) {
	if f.after.Profile().Erased {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, historyTime)
	defer cancel()
	history, err := f.Changes.Journal.History(ctx, f.target.UserID, f.target.UndoSince)
	if err != nil {
		return nil, err
	}
	for _, event := range f.decided {
		history.Events = append(history.Events, user.Happening{Event: event, At: f.Now()})
	}
	baseline, hasNumber := history.Baseline(f.target.UndoSince), f.after.Profile().Phone == ""
	if baseline.Number() != "" {
		if _, err = f.otherHolderOf(ctx, baseline.Number()); isPassing(err) {
			return nil, err
		}
		hasNumber = err == nil
	}
	decided, f.effect.Remaining = f.after.Undo(baseline, hasNumber, user.AdminRequest{}, f.Now())
	return decided, nil
}

// otherHolderOf fails with fault.PhoneTaken if there is one who will not give the number up.
func (f *foresight) otherHolderOf(ctx context.Context, number phone.Number) (id.User, error) {
	holder, err := f.Changes.Numbers.HolderOf(ctx, number, commands.Anonymously)
	if holder == nil || holder.Profile().ID == f.target.UserID {
		return id.User{}, err
	}
	if _, err = holder.GiveUpNumber(number, f.Now()); errors.Is(err, fault.PhoneTaken) {
		return holder.Profile().ID, err
	}
	return id.User{}, err
}

func (f *foresight) valueOf(u *user.User, setting events.Setting) string {
	p, passkeys := f.record.profileOf(u), []string{}
	for _, passkey := range u.Passkeys() {
		passkeys = append(passkeys, cmp.Or(passkey.Credential.Name, "unnamed")+" of "+passkey.AddedAt.Format(time.DateOnly))
	}
	set := map[bool]string{true: "set"}
	return map[events.Setting]string{
		events.NameSetting: p.Public.FirstName, events.EmailSetting: p.Email, events.PhoneSetting: p.Phone.E164(),
		events.PinCodeSetting: set[p.HasPinCode], events.PasswordSetting: set[p.HasPassword], events.TwoFactorSetting: set[p.TwoFactor],
		events.PasskeysSetting: strings.Join(passkeys, ", "), events.TOTPSetting: set[p.HasTOTP], events.StrongSetting: set[p.Strong],
		events.RecoverySetting: set[u.RecoveryCodesLeft() > 0], events.ClosureSetting: set[p.Status == events.Closed],
	}[setting]
}
