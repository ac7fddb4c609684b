package throttle

import (
	"context"
	"net/netip"
	"sync"
)

type networkInContext struct{}

// WithNetwork says whose line the work under ctx joins at a FairGate.
func WithNetwork(ctx context.Context, network netip.Prefix) context.Context {
	return context.WithValue(ctx, networkInContext{}, network)
}

// FairGate is a Gate with a line for each network before it. So a flood from one network delays the others by only one round of work.
type FairGate struct {
	shared           Gate
	running, waiting int

	mu      sync.Mutex
	lines   map[netip.Prefix]*line
	pending int
}

type line struct {
	Gate
	length int
}

// NewFairGate gives each line, and the gate itself, so many places to wait.
func NewFairGate(running, waiting int) *FairGate {
	return &FairGate{shared: NewGate(running, waiting), running: running, waiting: waiting, lines: map[netip.Prefix]*line{}}
}

// Enter is as a Gate's.
func (g *FairGate) Enter(ctx context.Context) (leave func(), _ error) {
	network, _ := ctx.Value(networkInContext{}).(netip.Prefix)
	leaveLine, err := g.count(network, 1).Enter(ctx)
	if err == nil {
		var leaveShared func()
		if leaveShared, err = g.shared.Enter(ctx); err == nil {
			return func() { leaveShared(); leaveLine(); g.count(network, -1) }, nil
		}
		leaveLine()
	}
	g.count(network, -1)
	return nil, err
}

// count keeps a line for as long as anyone is in it.
func (g *FairGate) count(network netip.Prefix, change int) *line {
	g.mu.Lock()
	defer g.mu.Unlock()
	l := g.lines[network]
	if l == nil {
		l = &line{Gate: NewGate(g.running, g.waiting)}
		g.lines[network] = l
	}
	g.pending += change
	if l.length += change; l.length == 0 {
		delete(g.lines, network)
	}
	return l
}

// Pending is how much work runs or waits.
func (g *FairGate) Pending() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.pending
}
