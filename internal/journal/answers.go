package journal

import (
	"bytes"
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// clockSkew is more than replicas' clocks may differ by, and so more than a stream's times may be out of order by.
const clockSkew = time.Minute

// FindAnswer searches the last day of a user's stream, from its end, for an answer that the state has pushed out.
func (j *Journal) FindAnswer(ctx context.Context, userID id.User, key id.IdempotencyKey) (_ user.StoredAnswer, found bool, _ error) {
	end, err := j.readEnd(ctx, events.UserStream(userID))
	if err != nil {
		return user.StoredAnswer{}, false, err
	}
	now, quotedKey := j.now(), []byte(`"idempotencyKey":"`+key.String())
	for until, recent := end.tip.Length, true; until > 0 && recent; {
		// Pages overlap by one record, which proves the next.
		from := until - min(until, eventstore.PageSize)
		tip := events.Tip{Stream: end.tip.Stream}
		for record, err := range j.Live.Read(ctx, tip.Stream, from) {
			if err != nil {
				return user.StoredAnswer{}, false, err
			}
			if bytes.Contains(record.Data, quotedKey) {
				if answer, authentic := j.answerIn(tip, record); authentic && !answer.Expired(now) {
					return answer, true, nil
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
	return user.StoredAnswer{}, false, nil
}

func (j *Journal) answerIn(previous events.Tip, record eventstore.Record) (_ user.StoredAnswer, authentic bool) {
	s, _ := j.chain.Read(previous, record, events.Keys{})
	acted, isAnswer := s.Event.(*events.AdminActed)
	if !s.Authentic || !isAnswer {
		return user.StoredAnswer{}, false
	}
	return user.AnswerOf(acted, s.At), true
}
