package relay

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"pin.internal/identity/internal/platform/id"
)

// outcome is what became of a letter in a turn. If neither field is set, it has arrived.
type outcome struct {
	*delivery
	failure *failure
	held    bool
}

// settle stores outcomes, all or none.
func (r Relay) settle(ctx context.Context, name string, outcomes []outcome) error {
	if len(outcomes) == 0 {
		return nil
	}
	var (
		commit                  pgx.Batch
		done, held, holdingBack []id.Event
	)
	for _, o := range outcomes {
		switch {
		case o.held:
			held, holdingBack = append(held, o.ID), append(holdingBack, o.After)
		case o.failure == nil:
			done = append(done, o.ID)
		case o.failure.givenUp == "":
			postpone(&commit, name, o)
		default:
			done = append(done, o.ID)
			commit.Queue(`insert into given_up as old select $1, $2, 1, now(), $3 from deliveries where receiver = $1 and message_id = $4
				on conflict (receiver, why) do update set messages = old.messages + 1, last_at = now(), problem = $3`,
				name, o.failure.givenUp, o.failure.Error(), o.ID).Exec(func(counted pgconn.CommandTag) error {
				if counted.RowsAffected() > 0 {
					r.Log.WarnContext(ctx, "a message will not be delivered", "receiver", name, "messageId", o.ID, "stream", o.Stream,
						"why", o.failure.Error())
				}
				return nil
			})
		}
	}
	if held != nil { // a letter whose predecessor has gone meanwhile would stay held for ever
		commit.Queue(`update deliveries set held = true from unnest($2::uuid[], $3::uuid[]) as letters (id, after)
			where receiver = $1 and message_id = id
				and exists (select from deliveries where receiver = $1 and message_id = after for share)`,
			name, held, holdingBack)
	}
	if done != nil {
		commit.Queue(`with done as (delete from deliveries where receiver = $1 and message_id = any($2) returning stream)
			update deliveries set held = false where receiver = $1 and message_id = any(array(
				select message_id from (select distinct stream from done) users, lateral (
					select message_id, held from deliveries where receiver = $1 and stream = users.stream and message_id <> all($2)
					order by revision, message_id limit $3) next where held))`, name, done, lettersPerTurn)
	}
	return r.Receivers.DB.InBatch(ctx, &commit)
}

// postpone also gives the user's other failed letters that time, so that they keep their order once the receiver is back.
func postpone(commit *pgx.Batch, name string, o outcome) {
	pause := o.failure.pauseAfter(o.Failures)
	commit.Queue(`update deliveries set failures = failures + 1, trouble = $3, problem = $4, retry_at = now() + $5::interval
		where receiver = $1 and message_id = $2`, name, o.ID, o.failure.trouble, o.failure.Error(), pause)
	if !o.After.IsZero() && pause <= longestPause {
		commit.Queue(`update deliveries set retry_at = now() + $3::interval
			where receiver = $1 and stream = $2 and retry_at > now() and retry_at <= now() + $4::interval`,
			name, o.Stream, pause, longestPause)
	}
}
