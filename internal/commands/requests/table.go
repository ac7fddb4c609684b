package requests

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

const (
	purpose = "staff-request"
	keptFor = 30 * 24 * time.Hour
)

// record is a request as it is sealed. The key is that of tickets, so an emergency rotation voids it.
type record struct {
	ID id.Request
	Wish
	Note           string
	Status         wire.RequestStatus
	Asker, Decider events.Person
	// ClientID has vouched for the asker. If that was by a link, the request expires with the secret that made it.
	ClientID, SecretID string
	Session            id.StaffSession `json:",omitzero"`
	From               events.Device
	AskedAt            time.Time
	DecidedAt          time.Time
	// Standings are those of the accounts when it was asked for, and then when it was approved.
	Standings []user.Standing
	// AdminChanges are those of the accounts when it was asked for. A block that comes later wins.
	AdminChanges []int
	// Caller is how far the asker had verified the caller, for a request about one account that needs a supervisor.
	Caller *wire.Caller
	// Private holds the texts of a request for one account, under that person's key. So an erasure reaches them.
	Private []byte

	sealed  []byte
	results map[id.User]*wire.Result
	// disowned says that the asker's secret no longer counts.
	disowned bool
}

// adminChangesAt is zero for a request of format 3, so that any block wins over it.
func (r *record) adminChangesAt(i int) int {
	if i >= len(r.AdminChanges) {
		return 0
	}
	return r.AdminChanges[i]
}

func (r *record) waitsAt(now time.Time) bool {
	return r.Status == wire.Waiting && now.Sub(r.AskedAt) < Life && !r.disowned
}

type texts struct {
	To           phone.Number
	Reason, Note string
}

func (r *record) access(operation events.Operation) events.AdminAccessed {
	access := events.AdminAccessed{Operation: operation, Parameters: events.Parameters{events.RequestID: r.ID.String()}}
	if len(r.Accounts) == 1 {
		access.UserID = r.Accounts[0].UserID
	}
	return access
}

func (r *record) shown(now time.Time) wire.Request {
	shown := wire.Request{
		ID: r.ID, Action: r.Action, Steps: r.steps(), Denial: r.Denial, Accounts: []wire.RequestAccount{},
		Status: r.Status, Reason: r.Reason, PhoneNumber: r.To.E164(), Note: r.Note,
		AskedBy: r.Asker, AskedAt: r.AskedAt, ExpiresAt: r.AskedAt.Add(Life), DecidedBy: r.Decider, DecidedAt: r.DecidedAt,
	}
	if r.Status == wire.Waiting && !r.waitsAt(now) {
		shown.Status = wire.Lapsed
	}
	if r.disowned {
		shown.Note = "The client that vouched for the asker was removed, or has another secret"
	}
	for _, t := range r.Accounts {
		shown.Accounts = append(shown.Accounts, wire.RequestAccount{Target: t, Result: r.results[t.UserID]})
	}
	return shown
}

func (s Requests) seal(ctx context.Context, r record) ([]byte, error) {
	if len(r.Accounts) == 1 {
		key, err := s.Changes.Vault.Key(ctx, r.Accounts[0].UserID)
		if r.Private = nil; key != nil {
			r.Private, err = seal.Wrap(key, purpose, texts{r.To, r.Reason, r.Note})
		}
		if r.To, r.Reason, r.Note = "", "", ""; err != nil {
			return nil, err
		}
	}
	return seal.Wrap(s.Changes.Keys.Tickets(), purpose+r.ID.String(), r)
}

// insert does nothing once the asker's session has been ended, so that whoever ends it finds all its requests.
func (s Requests) insert(ctx context.Context, r *record) error {
	sealed, err := s.seal(ctx, *r)
	if err == nil {
		_, err = s.DB.Exec(ctx, `with old as (delete from staff_requests where asked_at < $6)
			insert into staff_requests select $1, $2, $3, $4, $5 from staff_sessions where id = $7 for share on conflict do nothing`,
			r.ID, r.AskedAt, r.Asker.ID, r.Status, sealed, r.AskedAt.Add(-keptFor), r.Session)
	}
	return err
}

// replace fails if someone else has decided the request meanwhile.
func (s Requests) replace(ctx context.Context, r *record) error {
	sealed, err := s.seal(ctx, *r)
	if err != nil {
		return err
	}
	changed, err := s.DB.Exec(ctx, `update staff_requests set status = $2, sealed = $3 where id = $1 and sealed = $4`,
		r.ID, r.Status, sealed, r.sealed)
	if err == nil && changed.RowsAffected() == 0 {
		return fault.RequestClosed
	}
	return err
}

func (s Requests) load(ctx context.Context, request id.Request) (*record, error) {
	found, err := s.query(ctx, `select id, sealed, results from staff_requests where id = $1`, request)
	if len(found) == 0 {
		return nil, cmp.Or[error](err, fault.NotFound)
	}
	return found[0], err
}

// recentOf returns someone's requests that may still wait, run or allow a download.
func (s Requests) recentOf(ctx context.Context, asker id.User) ([]*record, error) {
	return s.query(ctx, `select id, sealed, results from staff_requests where asker = $1 and asked_at > $2`, asker, s.Now().Add(-2*Life))
}

// query leaves out a row that this service has not sealed.
func (s Requests) query(ctx context.Context, sql string, args ...any) (found []*record, _ error) {
	rows, err := pgx.CollectRows(s.DB.Query(ctx, sql, args...), func(row pgx.CollectableRow) (r record, _ error) {
		err := row.Scan(&r.ID, &r.sealed, &r.results)
		return r, err
	})
	for _, row := range rows {
		r, genuine := seal.Unwrap[record](s.Changes.Keys.Tickets(), purpose+row.ID.String(), row.sealed)
		if r.sealed, r.results = row.sealed, row.results; r.Private != nil {
			key, err := s.Changes.Vault.Key(ctx, r.Accounts[0].UserID)
			if err != nil {
				return nil, err
			}
			if key != nil {
				t, _ := seal.Unwrap[texts](key, purpose, r.Private)
				r.To, r.Reason, r.Note = t.To, t.Reason, t.Note
			}
		}
		if r.Status == wire.Waiting && r.SecretID != "" && s.Now().Sub(r.AskedAt) < Life {
			_, err := s.Staff.Clients.StillHolds(ctx, r.ClientID, r.SecretID)
			if r.disowned = errors.Is(err, fault.Unauthorized); err != nil && !r.disowned {
				return nil, err
			}
		}
		if genuine {
			found = append(found, &r)
		}
	}
	return found, err
}

// Waiting counts those that a supervisor has yet to decide.
func (s Requests) Waiting(ctx context.Context) (n float64, err error) {
	err = s.DB.QueryRow(ctx, `select count(*) from staff_requests where status = $1 and asked_at > $2`, wire.Waiting,
		s.Now().Add(-Life)).Scan(&n)
	return n, err
}

var unfinished = []wire.RequestStatus{wire.Waiting, wire.Running}

// Unfinished returns the requests that could still change an account.
func Unfinished(ctx context.Context, db *database.DB) ([]id.Request, error) {
	return pgx.CollectRows(db.Query(ctx, `select id from staff_requests where status = any($1) and asked_at > now() - $2::interval
		order by asked_at`, unfinished, 2*Life), pgx.RowTo[id.Request])
}

// CancelUnfinished is for a database that has lost changes, in which a request may have been declined or done already.
func CancelUnfinished(ctx context.Context, db *database.DB) error {
	_, err := db.Exec(ctx, `delete from staff_requests where status = any($1)`, unfinished)
	return err
}
