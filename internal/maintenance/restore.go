package maintenance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/commands/requests"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/ledger/tree"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/wait"
	"pin.internal/identity/internal/user"
)

// Restore says how to make a database safe that is from an earlier time.
type Restore struct {
	Record   recovery.Record
	Operator id.User
	// Settle returns once every replica has seen a change of the keys or of the database's state.
	Settle func()
	// Progress hears of each step.
	Progress func(step string)
	// Report hears what is left for people, before the service opens again.
	Report func(recovery.Loss, []Leftover) error
}

// Leftover is something that a restore leaves to a person.
type Leftover struct {
	User   id.User
	Client string
	Need   string
}

// Restorer makes a database safe that has lost changes. That may include replacing every key.
type Restorer struct{ KeyRotator }

// Run closes the service, repeats what the database has lost, and opens it again. Each step bears repeating.
func (s Restorer) Run(ctx context.Context, r Restore) error {
	if err := r.Record.BeginRestore(ctx); err != nil {
		return err
	}
	r.Settle()
	var (
		accounts  = s.restoring(r.Operator, false)
		loss      recovery.Loss
		leftovers []Leftover
	)
	for _, step := range []struct {
		name string
		run  func() error
	}{
		{"Reading the record", func() (err error) { loss, err = r.Record.Compare(ctx); return err }},
		{"Starting a new tree", func() error { return cmp.Or(tree.Restart(ctx, s.Readers.DB), s.rewindReaders(ctx)) }},
		{"Replacing the keys", func() error {
			if !loss.KeysWithdrawn {
				return s.Keys.RotateNow(ctx) // access tokens of the lost time would outlive their sessions
			}
			return s.KeyRotator.Run(ctx, KeyRotation{
				Emergency: true, Operator: r.Operator, Settle: r.Settle, Progress: func(string, float64) {},
			})
		}},
		{"Repeating the lost changes", func() (err error) { leftovers, err = s.repeat(ctx, accounts, loss); return err }},
		{"Ending every session", func() error {
			return errors.Join(s.endSessions(ctx, r.Operator, accounts.Reason), s.Receivers.LogOut(ctx, loss.AppSessions),
				staff.Sessions{DB: s.Readers.DB}.EndAll(ctx))
		}},
		{"Opening the service", func() error {
			if err := s.projectDenials(ctx, loss.Orders); err != nil {
				return err
			}
			if err := r.Report(loss, leftovers); err != nil {
				return err
			}
			if err := requests.CancelUnfinished(ctx, s.Readers.DB); err != nil { // only now, so that a second run reports them too
				return err
			}
			r.Settle()
			return r.Record.EndRestore(ctx, loss)
		}},
	} {
		r.Progress(step.name)
		if err := step.run(); err != nil {
			return err
		}
	}
	return nil
}

// Plan returns what a restore would leave to people, as far as that shows without changing anything.
func (s Restorer) Plan(ctx context.Context, loss recovery.Loss) ([]Leftover, error) {
	return s.repeat(ctx, s.restoring(id.User{}, true), loss)
}

func (s Restorer) restoring(operator id.User, dryRun bool) admin.Restoring {
	numbers := commands.Numbers{Journal: s.Journal, Vault: s.Vault, Now: s.Readers.Now}
	return admin.Restoring{
		Operator: operator, Reason: "Restore", DryRun: dryRun, Journal: s.Journal, Vault: s.Vault, Keys: s.Keys, Numbers: numbers,
	}
}

// projectDenials sees to it that a replica knows a repeated denial before its first request. No replica projects during a restore.
func (s Restorer) projectDenials(ctx context.Context, orders []recovery.Order) error {
	if !slices.ContainsFunc(orders, is[*events.DenialAdded]) {
		return nil
	}
	var projecting sync.WaitGroup
	defer projecting.Wait()
	ctx, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	projecting.Go(func() { s.Readers.ReadModels.Project(ctx, slog.Default()) })
	for ; ; wait.For(ctx, 100*time.Millisecond) {
		if _, err := s.Readers.ReadModels.Denials(ctx, id.Denial{}); err == nil {
			return nil
		} else if !errors.Is(err, fault.Unavailable) || ctx.Err() != nil {
			return fmt.Errorf("the repeated denials are not in force yet: %w", err)
		}
	}
}

// rewindReaders is for a log in EventStoreDB, which may be older than Postgres.
func (s Restorer) rewindReaders(ctx context.Context) error {
	if s.Readers.CheckBookmarks(ctx) == nil {
		return nil
	}
	return s.Readers.Rebuild(ctx, func(float64) {})
}

func (s Restorer) repeat(ctx context.Context, accounts admin.Restoring, loss recovery.Loss) (leftovers []Leftover, _ error) {
	// A number is taken in the order in which it was, and after the erasures that freed it.
	turn := func(a *user.Lost) time.Time {
		if a.Erased {
			return time.Time{}
		}
		return a.NumberAt
	}
	for _, userID := range slices.SortedFunc(maps.Keys(loss.Accounts), func(a, b id.User) int {
		return cmp.Or(turn(loss.Accounts[a]).Compare(turn(loss.Accounts[b])), bytes.Compare(a[:], b[:]))
	}) {
		needs, err := accounts.Account(ctx, userID, *loss.Accounts[userID])
		if err != nil {
			return nil, fmt.Errorf("user %s: %w", userID, err)
		}
		for _, need := range needs {
			leftovers = append(leftovers, Leftover{User: userID, Need: string(need)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(loss.Clients)) {
		lost := *loss.Clients[name]
		if !accounts.DryRun {
			if err := s.shutClient(ctx, name, lost); err != nil && !isGone(err) {
				return nil, err
			}
		}
		if lost.SecretLost {
			leftovers = append(leftovers, Leftover{Client: name, Need: "its secret is lost: apply its file again, or else run " +
				"`identity clients rotate`, and check its settings. If it is gone, add it again, and have it end all its sessions"})
		}
	}
	ofOrders, err := s.repeatOrders(ctx, accounts, loss.Orders)
	if err != nil {
		return nil, err
	}
	isRemoved := func(l Leftover) bool {
		client := loss.Clients[l.Client]
		return client != nil && client.Removed && !client.SecretLost
	}
	leftovers = append(leftovers, slices.DeleteFunc(ofOrders, isRemoved)...)
	unfinished, err := requests.Unfinished(ctx, s.Readers.DB)
	if err != nil {
		return nil, err
	}
	leave := func(need string) { leftovers = append(leftovers, Leftover{Need: need}) }
	for _, request := range unfinished {
		leave("the staff's request " + request.String() + " is cancelled: ask again if it still holds")
	}
	if loss.UnknownOrders {
		leave("an earlier release changed the deny list, a webhook or a stream, and did not record how: " +
			"check `identity deny list` and `identity webhooks list`, and have each receiver of signals check its stream")
	}
	if loss.Gap {
		leave("changes since the backup may be lost, and no record says which: repeat the blocks, erasures, resets, moves and denials, " +
			"and the changes of clients and webhooks, from your own records")
	}
	if loss.Gap || loss.UnknownAppSessions {
		leave("apps get no logout for the sessions that the record lacks: have each end all of its own")
	}
	if loss.KeysReplaced {
		leave("old keys are back: repeat `keys rotate-master` or `keys rotate --all`")
	}
	return leftovers, nil
}

// shutClient sees to it that a secret which was withdrawn in the lost time does not work again.
func (s Restorer) shutClient(ctx context.Context, name string, lost recovery.LostClient) (err error) {
	if lost.Removed {
		err = s.Clients.Remove(ctx, name)
	} else if lost.Rotated {
		_, err = s.Clients.Rotate(ctx, name, 0)
	}
	if errors.Is(err, clients.ErrSigns) { // then it has no secret to withdraw
		return nil
	}
	return err
}

// isGone reports whether an error says that a client cannot be used anyway.
func isGone(err error) bool {
	return errors.Is(err, clients.ErrNotFound) || errors.Is(err, clients.ErrDamaged)
}
