package database

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// whole is the weight of all connections together. One weighs more when the server
	// grants fewer, so each share stays the same fraction of what there is.
	whole = 1 << 30
	// shortageMemory is how long the pool makes do with what the server granted, before it asks for more.
	shortageMemory = 5 * time.Second
)

// capacity is how many connections may be in use at once.
type capacity struct {
	configured int64
	all        *semaphore.Weighted
	shortage   atomic.Pointer[shortage]
}

type shortage struct {
	granted int64
	until   time.Time
}

func newCapacity(connections int64) *capacity {
	return &capacity{configured: connections, all: semaphore.NewWeighted(whole)}
}

func (c *capacity) shrinkTo(granted int32) {
	c.shortage.Store(&shortage{max(1, int64(granted)), time.Now().Add(shortageMemory)})
}

// share is a part of the capacity. It always has room for one connection.
type share struct {
	size  int64
	inUse *semaphore.Weighted
}

// take waits for room for one connection, within a share if there is one.
func (c *capacity) take(ctx context.Context, within *share) (giveBack func(), _ error) {
	weight := whole / c.configured
	if s := c.shortage.Load(); s != nil && time.Now().Before(s.until) {
		weight = whole / s.granted
	}
	leaveShare := func() {}
	if within != nil {
		if err := within.inUse.Acquire(ctx, min(weight, within.size)); err != nil {
			return nil, err
		}
		leaveShare = func() { within.inUse.Release(min(weight, within.size)) }
	}
	if err := c.all.Acquire(ctx, weight); err != nil {
		leaveShare()
		return nil, err
	}
	return func() { c.all.Release(weight); leaveShare() }, nil
}
