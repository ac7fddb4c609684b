package signin

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/cache"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/user"
)

// Refusals puts on record the attempts that were turned away without an event.
type Refusals struct {
	Journal *journal.Journal
	Denied  *defence.DenyList
	Metrics *telemetry.Metrics
	Now     func() time.Time
	Tried   cache.Cache[Try, struct{}]

	tally refusalTally
}

// Try is a guess at a number that has no account.
type Try struct {
	from   defence.Source
	number phone.Number
}

// NewTries remembers them for a day.
func NewTries() cache.Cache[Try, struct{}] { return cache.New[Try, struct{}](50_000, defence.Day) }

const parallelRefusalWrites = 8

// refuse puts on record an attempt that failed and left no event, and returns why it failed.
// The caller gets the same answer whether or not the record could be written.
func (s *Refusals) refuse(ctx context.Context, r refusal, outcome journal.Outcome, why error) error {
	if r.code = commands.CodeOf(why); len(outcome.Events) > 0 || r.code == fault.Unavailable || r.code == fault.Internal {
		return why
	}
	if over, is := errors.AsType[defence.OverBudget](why); is {
		r.overBudget = true
		s.Metrics.GuessesRefused.WithLabelValues(string(over.Budget)).Inc()
	}
	wasJudged := r.code == fault.SignInFailed
	if r.code != fault.SourceDenied && (r.user.IsZero() || outcome.User != nil && !outcome.User.Exists()) {
		r.user, r.code = id.User{}, fault.UserNotFound
	}
	// The budgets bound the guesses that are judged. So those need no tally, in which a flood could make them lose their source.
	r.newNumber = wasJudged && r.code == fault.UserNotFound && s.isNewNumber(r)
	kind, writeNow := r, true
	if !r.newNumber {
		kind, writeNow = s.tally.add(r, s.Now())
	}
	if writeNow {
		_ = s.writeRefusals(ctx, kind, attempts{1, s.Now()}) // it is tried again at the window's end
	}
	return why
}

// isNewNumber tells a list of numbers from one person who keeps mistyping her own.
func (s *Refusals) isNewNumber(r refusal) bool {
	note := func(from defence.Source) (isNew bool) {
		s.Tried.GetOrAdd(Try{from, r.number}, func() struct{} { isNew = true; return struct{}{} })
		return isNew
	}
	return r.method.IsSecret() && note(defence.NetworkOf(r.device)) &&
		(r.device.ID == "" || note(defence.SourceOf(events.DeviceSource, r.device)))
}

// admit refuses a source that is on the deny list, before any account is looked up.
func (s *Refusals) admit(ctx context.Context, r refusal) error {
	if err := s.Denied.Check(r.device, s.Now()); err != nil {
		return s.refuse(ctx, r, journal.Outcome{}, err)
	}
	return nil
}

// Flush writes the counts whose minute is over or, as the replica stops, all of them.
func (s *Refusals) Flush(ctx context.Context, stopping bool) error {
	now := s.Now()
	if stopping {
		now = now.Add(refusalWindow)
	}
	var writes errgroup.Group
	writes.SetLimit(parallelRefusalWrites)
	for kind, refused := range s.tally.takeDue(now) {
		writes.Go(func() error { return s.writeRefusals(ctx, kind, refused) })
	}
	return writes.Wait()
}

func (s *Refusals) writeRefusals(ctx context.Context, r refusal, refused attempts) (err error) {
	event := &events.SignInRefused{
		Method: r.method, Refusal: r.code, AskedForCode: r.askedForCode, Count: refused.count,
		LastAt: refused.last.UTC().Truncate(time.Microsecond), Platform: r.platform,
		Device: events.Private(r.device), OverBudget: r.overBudget, NewNumber: r.newNumber,
	}
	if r.user.IsZero() {
		err = s.Journal.Audit(ctx, events.Actor{Kind: events.Anonymous}, event)
	} else {
		_, err = s.Journal.Update(ctx, commands.Anonymously(r.user), func(*user.User, time.Time) ([]events.Event, error) {
			return []events.Event{event}, nil
		})
	}
	if errors.Is(err, journal.ErrDamaged) { // the stream takes no ordinary event, and the count must not wait for ever
		r.user, r.device = id.User{}, events.Device{}
		return s.writeRefusals(ctx, r, refused)
	}
	if err != nil {
		s.tally.putBack(r, refused, s.Now())
	}
	return err
}
