package demo

import (
	"io"
	"sync/atomic"
	"time"
)

// Clock is the real time, except while the story plays in the past.
type Clock struct{ behind atomic.Int64 }

// Now is the service's clock.
func (c *Clock) Now() time.Time { return time.Now().Add(-time.Duration(c.behind.Load())) }

// Hush returns a writer that drops the story's own messages and log lines.
func (c *Clock) Hush(out io.Writer) io.Writer { return hushed{c, out} }

type hushed struct {
	clock *Clock
	out   io.Writer
}

func (h hushed) Write(p []byte) (int, error) {
	if h.clock.behind.Load() != 0 {
		return len(p), nil
	}
	return h.out.Write(p)
}
