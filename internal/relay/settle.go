package relay

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"pin.internal/identity/internal/platform/id"
)

// outcome is what became of a letter in a turn. If no field is set, it has arrived.
type outcome struct {
	*delivery
	failure *failure
	held    bool
	// unread puts a letter off, since the archive is still busy with its user's older ones.
	unread bool
	// becomesAmends is for a polled letter. It gets another id, so that a late acknowledgement does not end it.
	becomesAmends bool
}

// settle stores outcomes, all or none.
func (r Relay) settle(ctx context.Context, name string, outcomes []outcome) error {
	if len(outcomes) == 0 {
		return nil
	}
	var (
		commit                            pgx.Batch
		done, enabling, held, holdingBack []id.Event
	)
	// Polls settle side by side. Without turns, a letter could be held just as the one before it goes, and stay so for ever.
	commit.Queue(`select pg_advisory_xact_lock('deliveries'::regclass::oid::int, hashtext($1))`, name)
	for _, o := range outcomes {
		switch {
		case o.becomesAmends: // the receiver may still be at work on it
			commit.Queue(`update deliveries set message_id = $3, failures = 0, held = false, retry_at = now() + $4::interval
				where receiver = $1 and message_id = $2`, name, o.ID, o.letter.amends.id, answerTime)
		case o.unread:
			commit.Queue(`update deliveries set retry_at = now() + $3::interval where receiver = $1 and message_id = $2`,
				name, o.ID, archiveTime/2)
		case o.held:
			held, holdingBack = append(held, o.ID), append(holdingBack, o.After)
		case o.failure == nil:
			if done = append(done, o.ID); o.letter.amends != nil {
				enabling = append(enabling, o.ID)
			}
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
	if held != nil {
		commit.Queue(`update deliveries set held = true from unnest($2::uuid[], $3::uuid[]) as letters (id, after)
			where receiver = $1 and message_id = id
				and exists (select from deliveries where receiver = $1 and message_id = after)`,
			name, held, holdingBack)
	}
	if done != nil { // one that was overtaken on its way stays, to make amends
		commit.Queue(`with done as (
				delete from deliveries where receiver = $1 and message_id = any($2) and not (overtaken and message_id = any($4))
				returning stream
			) update deliveries set held = false where receiver = $1 and message_id = any(array(
				select message_id from (select distinct stream from done) users, lateral (
					select message_id, held from deliveries where receiver = $1 and stream = users.stream and message_id <> all($2)
					order by revision, message_id limit $3) next where held))`,
			name, done, lettersPerTurn, append([]id.Event{}, enabling...))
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
			where receiver = $1 and stream = $2 and failures > 0 and retry_at > now() and retry_at <= now() + $4::interval`,
			name, o.Stream, pause, longestPause)
	}
}
