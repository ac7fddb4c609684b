package requests

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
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
	if session, _ := f.before.ActiveSession(f.target.SessionID, f.Now()); !f.target.SessionID.IsZero() {
		f.effect.Trusts = wire.DeviceOf(session)
	}
	f.effect.Refusal, f.effect.NotDone, err = f.record.walk(func(step wire.Action) error { return f.take(ctx, step) })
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

func (f *foresight) take(ctx context.Context, step wire.Action) error {
	action, changesAccount := admin.Requested(step)
	switch {
	case !changesAccount:
		return nil
	case opens(step) && f.effect.BarredSince:
		return fault.AccountChanged
	}
	ctx, cancel := context.WithTimeout(ctx, historyTime)
	defer cancel()
	seen, err := f.Changes.Preview(ctx, action, f.record.inputFor(f.target), f.after, f.decided)
	f.effect.TakenBy, f.effect.Remaining = cmp.Or(f.effect.TakenBy, seen.TakenBy), append(f.effect.Remaining, seen.Remaining...)
	if err == nil {
		f.decided, f.after = append(f.decided, seen.Events...), f.after.After(seen.Events, f.Now())
	}
	return err
}

// statusOf also shows a block that a closure hides.
func statusOf(u *user.User) string {
	p := u.Profile()
	if p.Status == events.Closed && p.Blocked {
		return string(events.Closed + ", " + events.Blocked)
	}
	return string(p.Status)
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
