// Package recovery keeps a record outside Postgres of the changes that protect people, and tells when the database lacks some.
//
// The recorder turns the log's events into changes (change.go), and sends them to Kafka. A comparison finds the changes whose
// events the database lacks, and adds them up to a Loss (kinds.go), which a restore then makes good.
//
// The database holds an offset, before which it has every change of the record, and a mark that ties it to one topic.
// A restore or a failover takes that offset back together with the log, and the messages after it then name events that are gone.
package recovery

import (
	"context"
	"strings"
	"time"

	"github.com/IBM/sarama"
	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/relay"
)

// Record is one deployment's.
type Record struct {
	DB      *database.DB
	Store   eventstore.Store
	Decoder *subscription.Decoder
	Keys    *keyring.Keyring
	Kafka   relay.Kafka
	// Issuer tells a deployment from a copy of it, which has the same keys.
	Issuer string
	// LogIsApart says that the log is not in Postgres.
	LogIsApart bool
	// Unlogged returns the times of the operators' commands that the database has, but not yet its log.
	Unlogged func(context.Context) ([]time.Time, error)
	// Audit puts on record what the service does of its own accord.
	Audit func(context.Context, pgx.Tx, events.AdminAccessed) error
	Now   func() time.Time
}

// message is sealed whole.
type message struct {
	Epoch int `json:"epoch"`
	// Through is a time by which every change is in this message or an earlier one.
	Through time.Time `json:"through,omitzero"`
	Changes []change  `json:"changes,omitempty"`
	// KnowsApps is not set in a message of format 3, which leaves out the sessions of apps.
	KnowsApps bool `json:"knowsApps,omitzero"`
}

func (r Record) label() string { return "recovery/" + strings.TrimRight(r.Issuer, "/") }

// State is how the database stands to the record.
type State struct {
	Behind     bool
	RestoredAt time.Time
	// Clock is the Postgres server's, and StartedAt tells one server from another.
	Clock, StartedAt time.Time
	// GapSeenAt is when a replica found the record not to reach back to the time of this very database, and went on.
	GapSeenAt *time.Time

	epoch         int
	checkedUntil  *int64
	checkedMark   []byte
	unmarkedUntil *time.Time
}

// thisDatabase differs in one that is loaded from a dump, for which an earlier gap does not count.
const thisDatabase = `'recovery'::regclass::oid`

// ReadState needs no Kafka.
func ReadState(ctx context.Context, db *database.DB) (s State, err error) {
	err = db.QueryRow(ctx, `select behind, restored_at, clock_timestamp(), pg_postmaster_start_time(), epoch, checked_until, checked_mark,
		unmarked_until, case when gap_seen_in = `+thisDatabase+` and gap_seen_at > now() - $1::interval then gap_seen_at end
		from recovery`, retention,
	).Scan(&s.Behind, &s.RestoredAt, &s.Clock, &s.StartedAt, &s.epoch, &s.checkedUntil, &s.checkedMark, &s.unmarkedUntil, &s.GapSeenAt)
	return s, err
}

// Look marks the database as behind if it is.
func (r Record) Look(ctx context.Context) error {
	if r.Kafka.IsOff() {
		return nil
	}
	t, err := openTopic(ctx, r.Kafka)
	if err != nil {
		return err
	}
	defer t.close()
	_, err = r.look(ctx, t)
	return err
}

func (r Record) look(ctx context.Context, t topic) (State, error) {
	state, err := ReadState(ctx, r.DB)
	if err != nil || state.Behind {
		return state, err
	}
	end, err := t.offset(ctx, sarama.OffsetNewest)
	if err != nil || state.checkedUntil != nil && *state.checkedUntil == end {
		return state, err
	}
	loss, err := r.compare(ctx, t, state, end, false)
	if err == nil {
		err = relay.Queue{DB: r.DB}.LogOut(ctx, loss.AppSessions)
	}
	if err == nil && loss.IsEmpty() { // otherwise the restore ends every token
		err = r.withdrawTokens(ctx, loss)
	}
	if err != nil {
		return state, err
	}
	// What was found holds only for the server and the epoch that it was found in.
	state.Behind = !loss.IsEmpty()
	_, err = r.DB.Exec(ctx, `update recovery set behind = $1, checked_until = case when $1 then checked_until else $2 end,
			checked_mark = case when $1 then checked_mark else $5 end,
			gap_seen_at = case when $6 then now() else gap_seen_at end,
			gap_seen_in = case when $6 then `+thisDatabase+` else gap_seen_in end
		where not behind and epoch = $3 and pg_postmaster_start_time() = $4`,
		state.Behind, loss.end, state.epoch, state.StartedAt, loss.mark, loss.Gap && state.checkedUntil != nil)
	return state, err
}

// withdrawTokens ends every access token if a sign-in was lost, since no revocation could name that session to the gateways.
// Apps recover by refreshing. Keys that are younger than the sign-in stay, so a message that is repeated does nothing.
func (r Record) withdrawTokens(ctx context.Context, loss Loss) error {
	if loss.lastSignIn.IsZero() {
		return nil
	}
	act := events.AdminAccessed{Operation: events.RotateKeys, Parameters: events.Parameters{"emergency": "true", "cause": "lost-sign-ins"}}
	return r.Keys.WithdrawSigners(ctx, loss.lastSignIn, func(tx pgx.Tx) error { return r.Audit(ctx, tx, act) })
}

// BeginRestore stops every replica from serving, until EndRestore.
func (r Record) BeginRestore(ctx context.Context) error {
	_, err := r.DB.Exec(ctx, `update recovery set behind = true`)
	return err
}

// EndRestore says that a loss has been made good.
func (r Record) EndRestore(ctx context.Context, of Loss) error {
	if of.Through.IsZero() { // a wrong issuer or broker must not settle messages that nobody has read
		_, err := r.DB.Exec(ctx, `update recovery set behind = false`)
		if err == nil && of.end == 0 && !of.Unrecorded { // the topic is new, and its gap has been reported
			_, err = r.DB.Exec(ctx, `update recovery set checked_until = 0, checked_mark = null, gap_seen_at = null`)
		}
		return err
	}
	_, err := r.DB.Exec(ctx, `update recovery set behind = false, epoch = $1, checked_until = $2, checked_mark = $3,
		gap_seen_at = null, restored_at = now()`, of.epoch+1, of.end, of.mark)
	return err
}
