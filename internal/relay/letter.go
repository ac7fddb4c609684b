package relay

import (
	"context"
	"fmt"
	"time"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/table"
)

// A receiver's name starts with its kind.
const topicNames, webhookNames, streamNames, appNames, ownerNames = "topic/", "webhook/", "stream/", "app/", "owners/"

// receiver hears of events.
type receiver interface {
	name() string
	// lettersOf returns what it is to hear of an event.
	lettersOf(events.Stored) []letter
	// width is how many users' letters it takes side by side. It is zero while nothing may be sent to it.
	width() int
}

// usualWidth is that of every receiver but a topic.
const usualWidth = 16

// eventless is a receiver that also takes letters which have no event, such as a test. Their rows hold a state instead.
type eventless interface {
	withoutEvent(_ id.Event, state string) letter
}

// letter is one message to one receiver. It is written anew for each try, so its signature is fresh and an erased name stays out.
type letter struct {
	// id is the same on every try.
	id id.Event
	// send returns a failure if the receiver has not taken it. Any other error is the service's own.
	send func(_ context.Context, _ *forwarding, isRetry bool) error
	// signal is what a stream that is polled gets instead.
	signal token.Signal
	// urgent lets it overtake a letter of the same user that fails.
	urgent bool
	// amends is sent if a letter that disables the account has overtaken this one, which enables it. It may have arrived last.
	amends *letter
	// patience, if set, is for how long it is worth trying.
	patience time.Duration
}

const longestPause = time.Minute

// failure is why a letter was not taken, and what follows from that.
type failure struct {
	trouble Trouble
	// detail may be the receiver's own text.
	detail string
	// givenUp is set if no further try is of use.
	givenUp Cause
	// The pause before the next try doubles from a second, and is kept between these two.
	shortestPause, longestPause time.Duration
	// overloaded asks for fewer requests. With a shortestPause, it asks for none until then.
	overloaded bool
}

func passing(trouble Trouble, detail string) *failure {
	return &failure{trouble: trouble, detail: detail, longestPause: longestPause}
}

func (f *failure) Error() string { return table.Printable(fmt.Sprintf("%.200s", f.detail)) }

func (f *failure) pauseAfter(earlierFailures int) time.Duration {
	return max(f.shortestPause, min(time.Second<<min(earlierFailures, 20), f.longestPause))
}
