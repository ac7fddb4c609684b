package journal

import (
	"context"
	"time"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/wait"
	"pin.internal/identity/internal/user"
)

// lookEvery is how often the ends of the streams are looked at that someone waits on.
const lookEvery = 40 * time.Millisecond

// Await returns a user's state once it is as wanted, or when waiting ends. The change may come from any replica, or from the clock.
func (j *Journal) Await(
	ctx, waiting context.Context, r Request, isWanted func(*user.User, time.Time) bool,
) (*user.User, time.Time, error) {
	for {
		outcome, err := j.run(ctx, r, decideNothing)
		for isNews := false; !isNews; outcome.At = j.now() {
			nextLook := time.Now().Truncate(lookEvery).Add(lookEvery) // all who wait wake together, and so share one query
			if err != nil || isWanted(outcome.User, outcome.At) || !wait.For(waiting, time.Until(nextLook)) {
				return outcome.User, outcome.At, err
			}
			if isNews, err = j.looks.Ask(ctx, outcome.next); err != nil {
				return nil, outcome.At, err
			}
		}
	}
}

func (j *Journal) areTaken(ctx context.Context, places []eventstore.Place) ([]bool, error) {
	found, err := j.Live.Fetch(ctx, places)
	taken := make([]bool, len(places))
	for i, place := range places {
		_, taken[i] = found[place]
	}
	return taken, err
}
