package projections

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// UserQuery picks a page of users, the oldest first. A zero field matches all.
type UserQuery struct {
	Status   events.Status
	From, To time.Time // of their creation; To is excluded
	After    UserCursor
	Limit    int
}

// UserCursor is the last user of a page.
type UserCursor struct {
	CreatedAt time.Time
	User      id.User
}

// ParseUserCursor reads what Users returned. The empty text is the start.
func ParseUserCursor(text string) (c UserCursor, _ error) {
	if text == "" {
		return c, nil
	}
	micros, user, _ := strings.Cut(text, "_")
	at, err := strconv.ParseUint(micros, 10, 56)
	c.CreatedAt = time.UnixMicro(int64(at))
	return c, errors.Join(err, c.User.UnmarshalText([]byte(user)))
}

const statusOfUser = `coalesce(
	nullif((select status from account_statuses where user_id = a.user_id order by revision desc limit 1), 'Invited'),
	(select 'Active' from families where user_id = a.user_id limit 1), 'Invited')`

// Users leaves out those who are erased.
func (m *ReadModels) Users(ctx context.Context, q UserQuery) (page []id.User, next *string, _ error) {
	if err := cmp.Or(m.await(ctx, usersModel), m.await(ctx, sessionsModel)); err != nil {
		return nil, nil, err
	}
	c := &conditions{clauses: []string{"(created_at, user_id) > ($1, $2)"}, args: []any{q.After.CreatedAt, q.After.User.String()}}
	c.add(!q.From.IsZero(), "created_at >= ?", q.From)
	c.add(!q.To.IsZero(), "created_at < ?", q.To)
	c.add(q.Status != "", statusOfUser+" = ?", q.Status)
	c.add(q.Status == events.Blocked || q.Status == events.Closed, // few are, so this spares a walk past everyone else
		"user_id in (select user_id from account_statuses where status in ('Blocked', 'Archived') and status = ?)", q.Status)
	found, err := pgx.CollectRows(m.queries[usersModel].Query(ctx, fmt.Sprintf(
		`select created_at, user_id from accounts a %s order by created_at, user_id limit %d`, c.where(), q.Limit+1), c.args...),
		pgx.RowToStructByPos[UserCursor])
	if len(found) > q.Limit {
		found = found[:q.Limit]
		next = new(fmt.Sprintf("%d_%s", found[q.Limit-1].CreatedAt.UnixMicro(), found[q.Limit-1].User))
	}
	for _, u := range found {
		page = append(page, u.User)
	}
	return page, next, err
}
