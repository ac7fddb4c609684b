package maintenance

import (
	"context"
	"errors"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/wait"
	"pin.internal/identity/internal/projections"
)

const (
	watchStaffEvery = time.Second
	// clockMargin covers the replicas' clocks, which date what staff do.
	clockMargin = time.Minute
	// burstShare is the part of a day's accounts that is unusual within a burst.
	burstShare = 5
)

// watchStaff raises the findings that are for supervisors.
func (d Detector) watchStaff(ctx context.Context, lease *subscription.Lease) error {
	// A request tells its asker and its approver of the account too.
	reads := append(slices.Clone(events.Reads), events.AskForChange)
	rules := []projections.Busy{
		{Rule: events.StaffReading, Operations: reads, InADay: d.Staff.Reads},
		{Rule: events.StaffBlocking, Operations: []events.Operation{events.BlockUser, events.RevokeSessions}, InADay: d.Staff.Blocks},
	}
	for range wait.Every(ctx, watchStaffEvery) {
		for i := range rules {
			began := d.Journal.Now()
			if err := d.raiseForStaff(ctx, lease, rules[i]); err == nil {
				rules[i].Since = began.Add(-clockMargin)
			} else if !errors.Is(err, fault.Unavailable) { // a read model that is behind must not stop the other findings
				return err
			}
		}
	}
	return ctx.Err()
}

func (d Detector) raiseForStaff(ctx context.Context, lease *subscription.Lease, rule projections.Busy) error {
	rule.InABurst = max(2, rule.InADay/burstShare)
	busy, err := d.ReadModels.BusyStaff(ctx, rule)
	for i := 0; err == nil && i < len(busy); i++ {
		finding := events.NamedInFinding{
			Finding: id.NewFinding(), First: true, Rule: rule.Rule, By: events.StaffSource, Staff: busy[i], SeenAt: d.Journal.Now(),
		}
		if _, err = d.append(ctx, lease, id.User{}, finding); err == nil {
			d.Log.WarnContext(ctx, "finding-raised", "findingId", finding.Finding, "rule", rule.Rule)
		}
	}
	return err
}
