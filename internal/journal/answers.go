package journal

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// clockSkew is more than replicas' clocks may differ by, and so more than a stream's times may be out of order by.
const clockSkew = time.Minute

// FindAnswer looks for an admin's answer that the state has pushed out.
func (j *Journal) FindAnswer(ctx context.Context, userID id.User, key id.IdempotencyKey) (_ user.StoredAnswer, found bool, _ error) {
	acted, in, err := findRecent[*events.AdminActed](ctx, j, userID, `"idempotencyKey":"`+key.String())
	if acted == nil {
		return user.StoredAnswer{}, false, err
	}
	return user.AnswerOf(acted, in.At), true, nil
}

// FindSpending returns a spending of the last day that has some id as its approval or its key, or nil. An erased person has none.
func (j *Journal) FindSpending(ctx context.Context, userID id.User, having string) (*events.ApprovalSpent, events.Envelope, error) {
	key, err := j.Vault.Key(ctx, userID)
	if key == nil {
		return nil, events.Envelope{}, err
	}
	spent, in, err := findRecent[*events.ApprovalSpent](ctx, j, userID, having)
	if spent == nil {
		return nil, in, err
	}
	return spent, in, cmp.Or(events.Open(spent, key), j.Store.Confirm(ctx))
}

// findRecent searches the last day of a user's stream, from its end, for an authentic event of one type that holds a text.
func findRecent[Event events.Event](
	ctx context.Context, j *Journal, userID id.User, text string,
) (none Event, nowhere events.Envelope, _ error) {
	end, err := j.readEnd(ctx, events.UserStream(userID))
	if err != nil {
		return none, nowhere, err
	}
	now := j.now()
	for until, recent := end.tip.Length, true; until > 0 && recent; {
		// Pages overlap by one record, which proves the next.
		from := until - min(until, eventstore.PageSize)
		tip := events.Tip{Stream: end.tip.Stream}
		for record, err := range j.Live.Read(ctx, tip.Stream, from) {
			if err != nil {
				return none, nowhere, err
			}
			if bytes.Contains(record.Data, []byte(text)) {
				s, _ := j.chain.Read(tip, record, events.Keys{})
				if event, is := s.Event.(Event); is && s.Authentic && now.Sub(s.At) <= user.IdempotencyWindow {
					return event, s.Envelope, nil
				}
			}
			if tip.Length == 0 {
				envelope, err := events.EnvelopeOf(record)
				recent = err != nil || now.Sub(envelope.At) <= user.IdempotencyWindow+clockSkew
			}
			if tip = events.TipAt(record); tip.Length >= until {
				break
			}
		}
		if until = from; from > 0 {
			until++
		}
	}
	return none, nowhere, nil
}
