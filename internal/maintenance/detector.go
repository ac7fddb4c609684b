package maintenance

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/cache"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/wait"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

const (
	detectEvery = 250 * time.Millisecond
	// regularsLife spares counting a carrier's customers each time.
	regularsLife   = time.Hour
	cachedRegulars = 10_000
	// namedAtOnce lets many accounts share a commit.
	namedAtOnce = 16
)

// Detector raises findings, and adds accounts to them. It keeps nothing of its own, so any replica can go on from its bookmark.
type Detector struct {
	Journal    *journal.Journal
	ReadModels *projections.ReadModels
	Log        *slog.Logger
	Staff      staff.Limits
}

type sourceAt struct {
	source string
	hour   int64
}

// Run works until it fails or ctx ends.
func (d Detector) Run(ctx context.Context, lease *subscription.Lease) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return d.followClues(ctx, lease) })
	group.Go(func() error { return d.watchStaff(ctx, lease) })
	return group.Wait()
}

func (d Detector) followClues(ctx context.Context, lease *subscription.Lease) error {
	regulars := cache.New[sourceAt, int](cachedRegulars, regularsLife)
	for {
		leads, until, err := d.ReadModels.Leads(ctx, lease.At())
		for i := 0; err == nil && i < len(leads); i++ {
			err = d.follow(ctx, lease, leads[i], regulars)
		}
		if err == nil && until != lease.At() {
			err = lease.Advance(ctx, until)
		}
		if err != nil {
			return err
		}
		if !wait.For(ctx, detectEvery) { // each look counts a source's whole day again, so it should take in many clues
			return ctx.Err()
		}
	}
}

func (d Detector) follow(ctx context.Context, lease *subscription.Lease, lead projections.Lead, regulars cache.Cache[sourceAt, int]) error {
	if lead.Span() == 0 { // regulars only raise the bar
		return nil
	}
	var known bool
	key := sourceAt{lead.Source, lead.At.Truncate(regularsLife).Unix()}
	if lead.Regulars, known = regulars.Get(key); !known {
		var err error
		if lead.Regulars, err = d.ReadModels.Regulars(ctx, lead); err != nil {
			return err
		}
		regulars.Set(key, lead.Regulars)
	}
	if lead.Span() == 0 {
		return nil
	}
	open, suspects, err := d.ReadModels.Unnamed(ctx, lead, lead.Span())
	for ; err == nil && open.IsZero() && len(suspects) > 0; suspects = suspects[1:] {
		open, err = d.name(ctx, lease, open, lead, suspects[0])
	}
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(namedAtOnce)
	for _, suspect := range suspects {
		group.Go(func() error {
			_, err := d.name(ctx, lease, open, lead, suspect)
			return err
		})
	}
	return group.Wait()
}

// name returns the finding, which begins with this account if there was none.
func (d Detector) name(
	ctx context.Context, lease *subscription.Lease, open id.Finding, lead projections.Lead, s projections.Suspect,
) (id.Finding, error) {
	finding := cmp.Or(open, id.NewFinding())
	named, err := d.append(ctx, lease, s.User, events.NamedInFinding{
		Finding: finding, First: open.IsZero(), Rule: lead.Rule, By: lead.By, Device: events.Private(s.From), SeenAt: s.At,
	})
	switch {
	case errors.Is(err, journal.ErrDamaged): // it has an alert of its own
		return open, nil
	case !named:
		return open, err
	case open.IsZero():
		d.Log.WarnContext(ctx, "finding-raised", "findingId", finding, "rule", lead.Rule)
	}
	return finding, nil
}

func (d Detector) append(ctx context.Context, lease *subscription.Lease, to id.User, event events.NamedInFinding) (done bool, err error) {
	actor := events.Actor{Kind: events.Machine}
	if to.IsZero() {
		if err = lease.Check(); err == nil {
			err = d.Journal.Audit(ctx, actor, &event)
		}
		return err == nil, err
	}
	outcome, err := d.Journal.Update(ctx, journal.Request{User: to, Actor: actor}, func(u *user.User, _ time.Time) ([]events.Event, error) {
		if err := lease.Check(); err != nil || u.Profile().Erased {
			return nil, err
		}
		return []events.Event{new(event)}, nil
	})
	return len(outcome.Events) > 0, err
}
