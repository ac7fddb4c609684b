package relay

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/platform/id"
)

// Trouble is why a receiver is behind.
type Trouble string

// The troubles.
const (
	Unreachable Trouble = "unreachable"
	Refusing    Trouble = "refusing"
	Paused      Trouble = "paused"
	// Gone is said of a webhook that is paused, as after an answer of 410.
	Gone      Trouble = "gone"
	NotPolled Trouble = "not_polled"
	Damaged   Trouble = "damaged"
	// NoArchive is not the receiver's fault.
	NoArchive Trouble = "archive"
	// Slow is said of one that has failed nothing.
	Slow Trouble = "slow"
)

const (
	// worryingWait allows for a receiver that polls only every few minutes.
	worryingWait = 5 * time.Minute
	notPolled    = "it has not polled for them, or not acknowledged them"
)

// Backlog is what waits for one receiver.
type Backlog struct {
	Receiver string
	Messages int
	// Age is that of the oldest.
	Age     time.Duration
	Trouble Trouble
	Problem string
}

// Worries reports whether someone should look at it.
func (b Backlog) Worries() bool {
	return b.Age > worryingWait || !slices.Contains([]Trouble{Slow, Paused, NotPolled}, b.Trouble)
}

// Behind returns the receivers for which anything waits, and those that are damaged or gone. The topics count in the relay's own lag.
func (r Receivers) Behind(ctx context.Context) ([]Backlog, error) {
	all, err := pgx.CollectRows(r.DB.Query(ctx, `
		select receiver, messages, age, coalesce(trouble, $1), coalesce(problem, 'it has not taken them yet') from (
			select receiver, count(*) as messages, now() - min(queued_at) as age from deliveries
			where not starts_with(receiver, $2) group by receiver
		) waiting left join lateral (
			select trouble, problem from deliveries where receiver = waiting.receiver and failures > 0 and not held
			order by retry_at desc limit 1
		) latest on true order by receiver`, Slow, topicNames), pgx.RowToStructByPos[Backlog])
	rows, loadErr := r.table().Load(ctx, `true`)
	for _, row := range rows {
		i, stream := slices.IndexFunc(all, func(b Backlog) bool { return b.Receiver == row.ID }), row.Value.Stream
		isGone := row.Value.Webhook != nil && row.Value.Webhook.Paused
		if (row.Damaged || isGone) && i < 0 {
			i, all = len(all), append(all, Backlog{Receiver: row.ID})
		}
		switch {
		case row.Damaged:
			all[i].Trouble, all[i].Problem = Damaged, ErrDamagedReceiver.Error()
		case isGone:
			all[i].Trouble, all[i].Problem = Gone, errPaused.Error()
		case i < 0 || stream == nil:
		case stream.Status == StreamPaused:
			all[i].Trouble, all[i].Problem = Paused, "its owner has paused it"
		case stream.PushURL == "" && all[i].Trouble == Slow:
			all[i].Trouble, all[i].Problem = NotPolled, notPolled
		}
	}
	return all, cmp.Or(err, loadErr)
}

// Cause is why a message was given up.
type Cause string

// The causes.
const (
	// Refused means that the receiver has given an answer which its protocol calls final.
	Refused    Cause = "refused"
	Expired    Cause = "expired"
	Unreadable Cause = "unreadable"
)

// GivenUp counts the messages that one receiver will never get, for one cause.
type GivenUp struct {
	Receiver string
	Why      Cause
	Messages int
	// Age and Problem are the latest one's.
	Age     time.Duration
	Problem string
}

// Worries reports whether someone should look at it.
// It is usual for an app to refuse the logout of a session that it has ended itself, and for an owner's number to be dead.
func (g GivenUp) Worries() bool {
	isUsual := g.Why == Refused && !strings.HasPrefix(g.Receiver, streamNames)
	return !isUsual && g.Age < time.Hour
}

// GivenUp returns the counts, except those of a webhook or a stream that is gone.
func (q Queue) GivenUp(ctx context.Context) ([]GivenUp, error) {
	return pgx.CollectRows(q.DB.Query(ctx, `select receiver, why, messages, now() - last_at, problem from given_up
		where not (receiver ^@ $1 or receiver ^@ $2) or receiver in (select id from receivers) order by 1, 2`, webhookNames, streamNames),
		pgx.RowToStructByPos[GivenUp])
}

// RefusedByKafka is a message that Kafka refuses even alone.
type RefusedByKafka struct {
	Receiver string
	EventID  id.Event
	UserID   id.User
	Problem  string
}

// RefusedByKafka returns them, oldest first.
func (q Queue) RefusedByKafka(ctx context.Context) ([]RefusedByKafka, error) {
	return pgx.CollectRows(q.DB.Query(ctx, `select receiver, message_id, right(stream, 36)::uuid, problem from deliveries
		where receiver = any($1) and not held and trouble = $2 order by queued_at`, topicReceivers(allTopics), Refusing),
		pgx.RowToStructByPos[RefusedByKafka])
}

// ForKafka returns how many messages wait for some topics, or for all, and for how long. It leaves out the users whom a refusal holds back.
func (q Queue) ForKafka(ctx context.Context, topics ...string) (count int, age time.Duration, err error) {
	if topics == nil {
		topics = allTopics
	}
	err = q.DB.QueryRow(ctx, `select count(*), now() - coalesce(min(queued_at), now()) from deliveries d where receiver = any($1)
		and not exists (select from deliveries where (receiver, stream) = (d.receiver, d.stream) and not held and trouble = $2)`,
		topicReceivers(topics), Refusing).Scan(&count, &age)
	return count, age, err
}

// HasKafka reports whether the relay last ran with one, so that something will publish what is queued for a topic.
func (q Queue) HasKafka(ctx context.Context) (has bool, err error) {
	err = q.DB.QueryRow(ctx, `select not exists (select from deployment where without_kafka)`).Scan(&has)
	return has, err
}
