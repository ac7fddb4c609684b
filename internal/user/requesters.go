package user

import (
	"cmp"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
)

// These limits keep a client from wearing the owner down with requests for approval.
const (
	waitingPerClient, waitingInAll = 3, 5
	// maxUnspent bounds the state, if clients never spend what she gives.
	maxUnspent = 10
	// A client may ask so many times at once, and then at this pace, until she gives an approval.
	askingBurst, askingPace = 10, 6 * time.Minute
	// quietTime is how long "I did not ask for this" stops a client.
	quietTime = time.Hour
	// reportMemory outlasts any request of staff that waited when she said so.
	reportMemory = 2 * day
)

// requester is a client that has asked lately.
type requester struct {
	Client events.App
	// SpentUntil is when its allowance is whole again.
	SpentUntil time.Time
	// ReportedAt is when she last said that she did not ask for its request.
	ReportedAt time.Time
}

func (u *User) requester(client events.App) requester {
	if i := slices.IndexFunc(u.approvals.Requesters, func(a requester) bool { return a.Client == client }); i >= 0 {
		return u.approvals.Requesters[i]
	}
	return requester{Client: client}
}

func (u *User) changeRequester(client events.App, at time.Time, change func(*requester)) {
	changed := u.requester(client)
	change(&changed)
	others := slices.DeleteFunc(slices.Clone(u.approvals.Requesters), func(a requester) bool { return a.Client == client })
	isRested := func(a requester) bool { return !later(a.SpentUntil, a.ReportedAt.Add(reportMemory)).After(at) }
	u.approvals.Requesters = slices.DeleteFunc(append(others, changed), isRested)
}

// mayBeAsked refuses a request that is over a limit. Other clients cannot keep the desk from verifying a caller.
func (u *User) mayBeAsked(ask Ask, now time.Time) error {
	by := u.requester(ask.Client)
	if u.IsUnwanted(ask.Client, now) {
		return fault.ApprovalUnwanted.RetryAfter(by.ReportedAt.Add(quietTime).Sub(now))
	} else if wait := by.SpentUntil.Sub(now.Add((askingBurst - 1) * askingPace)); wait > 0 {
		return fault.RateLimited.RetryAfter(wait)
	}
	full := func(room int, counts func(Approval) bool) error {
		all := slices.DeleteFunc(u.Approvals(now), func(a Approval) bool { return !counts(a) })
		if len(all) < room {
			return nil
		}
		return fault.RateLimited.RetryAfter(all[0].ExpiresAt.Sub(now))
	}
	return cmp.Or(
		full(waitingPerClient, func(a Approval) bool { return a.Status == Waiting && a.Client == ask.Client }),
		full(waitingInAll, func(a Approval) bool { return a.Status == Waiting && ask.Agent.IsZero() }),
		full(maxUnspent, func(a Approval) bool { return a.Status == Given && a.Client == ask.Client }),
	)
}

// IsUnwanted reports whether she has said that she did not ask for a client's request, shortly before a time or since.
func (u *User) IsUnwanted(client events.App, at time.Time) bool {
	return at.Before(u.requester(client).ReportedAt.Add(quietTime))
}
