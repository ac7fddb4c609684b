// Package wait paces the loops that poll or retry, and ends their pauses when their context ends.
package wait

import (
	"context"
	"time"
)

// For pauses, and reports whether the work should go on. It returns false as soon as ctx ends.
func For(ctx context.Context, pause time.Duration) (goOn bool) {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Every runs the body of a range loop at once, and then again after each pause, until ctx ends.
func Every(ctx context.Context, pause time.Duration) func(body func() bool) {
	return func(body func() bool) {
		for goOn := true; goOn; {
			goOn = body() && For(ctx, pause)
		}
	}
}
