package throttle

import (
	"context"
	"fmt"

	"pin.internal/identity/internal/platform/fault"
)

// Gate bounds how much of one kind of heavy work runs at once, and how much may wait.
type Gate struct{ running, admitted chan struct{} }

// NewGate returns an empty Gate.
func NewGate(running, waiting int) Gate {
	return Gate{make(chan struct{}, running), make(chan struct{}, running+waiting)}
}

// Enter waits for room. It fails with fault.Unavailable if too many wait already.
func (g Gate) Enter(ctx context.Context) (leave func(), _ error) {
	select {
	case g.admitted <- struct{}{}:
	default:
		return nil, fmt.Errorf("%w: too much heavy work is waiting", fault.Unavailable)
	}
	select {
	case g.running <- struct{}{}:
		return func() { <-g.running; <-g.admitted }, nil
	case <-ctx.Done():
		<-g.admitted
		return nil, ctx.Err()
	}
}
