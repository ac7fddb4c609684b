package app

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/wait"
	"pin.internal/identity/internal/words"
)

const (
	// maxClockSkew keeps any two replicas well within the minute that revocations allow for clocks.
	maxClockSkew = 10 * time.Second
	fitnessEvery = 500 * time.Millisecond
	lookTimeout  = 3 * time.Second
)

// ErrBehind means that the database lacks changes which the service has acknowledged.
var ErrBehind = fmt.Errorf("the database is behind the recovery record: run `identity restore`: %w", web.Explained{
	Code: fault.Unavailable, Detail: words.Key("error.restoring"),
})

var errClock = web.Explained{Code: fault.Unavailable, Detail: words.Key("error.wrong_clock")}

// reading is the database's state, and when it was asked for and came.
type reading struct {
	recovery.State
	asked, came time.Time
}

func (s *Database) read(ctx context.Context) (r reading, err error) {
	r.asked = time.Now()
	r.State, err = recovery.ReadState(ctx, s.DB)
	r.came = time.Now()
	return r, err
}

// checkClock carries Postgres's time forward by the monotonic clock, so a jump shows at once. A slow answer counts in the replica's favour.
func (r reading) checkClock(now time.Time) error {
	if ahead := now.Sub(r.Clock.Add(time.Since(r.asked))); ahead > maxClockSkew {
		return fmt.Errorf("this machine's clock is %s ahead of Postgres's: %w", ahead.Round(time.Second), errClock)
	}
	if behind := r.Clock.Add(time.Since(r.came)).Sub(now); behind > maxClockSkew {
		return fmt.Errorf("this machine's clock is %s behind Postgres's: %w", behind.Round(time.Second), errClock)
	}
	return nil
}

// CheckClock fails if this machine's clock is too far from Postgres's.
func (s *Database) CheckClock(ctx context.Context) error {
	r, err := s.read(ctx)
	if err != nil {
		return err
	}
	return r.checkClock(s.Now())
}

// unfit says why the replica must neither answer nor write, if there is a reason.
func (a *App) unfit() error {
	switch r := a.reading.Load(); {
	case r == nil:
		return fmt.Errorf("%w: the database's state is not known yet", fault.Unavailable)
	case r.Behind:
		return ErrBehind
	case a.config.AnyClock:
		return nil
	default:
		return r.checkClock(a.stores.Now())
	}
}

// AwaitFitness returns once the replica serves, or ctx ends. It calls whenBehind, once, if that takes a restore.
func (a *App) AwaitFitness(ctx context.Context, whenBehind func() error) error {
	for told := false; ctx.Err() == nil; wait.For(ctx, fitnessEvery/50) {
		switch why := a.unfit(); {
		case why == nil:
			return nil
		case errors.Is(why, ErrBehind) && !told:
			told = true
			if err := whenBehind(); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeReading first compares a Postgres server that it has not met with the record, if Kafka answers soon.
func (a *App) takeReading(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout+probeTimeout)
	defer cancel()
	r, err := a.stores.read(ctx)
	if known := a.reading.Load(); err == nil && (known == nil || !known.StartedAt.Equal(r.StartedAt)) {
		looking, cancel := context.WithTimeout(ctx, lookTimeout)
		defer cancel()
		_ = a.record.Look(looking) // the recorder looks again every second, and reports a failure
		r, err = a.stores.read(ctx)
	}
	if err == nil {
		a.reading.Store(&r)
	}
}

// whileFit keeps the reading fresh, and runs the readers of the log only while the replica is fit.
func (a *App) whileFit(ctx context.Context, readers func(context.Context)) {
	var running sync.WaitGroup
	defer running.Wait()
	stop, was := func() {}, error(fault.Unavailable)
	for first := true; ctx.Err() == nil; first = false {
		is := a.unfit()
		switch {
		case is == nil && was != nil:
			fit, cancel := context.WithCancel(ctx)
			stop = cancel
			running.Go(func() { readers(fit) })
		case is != nil && (was == nil || first):
			a.config.Log.ErrorContext(ctx, "the replica does not serve", "error", is)
			stop()
		}
		was = is
		if wait.For(ctx, fitnessEvery) {
			a.takeReading(ctx)
		}
	}
	stop()
}
