package projections

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

// RevokedFeed lists, for each revocation, every sid of its family whose token could still be alive.
func (m *ReadModels) RevokedFeed(ctx context.Context, poll Poll) (FeedPage[wire.RevokedSession], error) {
	if err := m.await(ctx, sessionsModel); err != nil {
		return FeedPage[wire.RevokedSession]{}, err
	}
	after, p := poll.After, m.progress[sessionsModel]
	if err := eventInTable(m.feed, revocationsTable).check(ctx, after); err != nil {
		return FeedPage[wire.RevokedSession]{}, err
	}
	if after.Within == 0 && p.newest() == after.Position {
		p.awaitNews(poll.Wait, after.Position)
	}
	newest := p.newest()
	if after.Within == 0 && newest == after.Position {
		return FeedPage[wire.RevokedSession]{Next: after}, nil
	}
	// One revocation wakes every gateway with the same question.
	page, err, _ := m.feedPages.Do(fmt.Sprint(after, newest, poll.Limit), func() (any, error) {
		return m.revokedBetween(ctx, after, newest, poll.Limit)
	})
	return page.(FeedPage[wire.RevokedSession]), err
}

func (m *ReadModels) revokedBetween(
	ctx context.Context, after Cursor, until eventstore.Position, limit int,
) (FeedPage[wire.RevokedSession], error) {
	// The cursor is checked again, since a failover may have come during the wait.
	find := eventInTable(m.feed, revocationsTable)
	end, err := find.cursor(ctx, until)
	if err := cmp.Or(err, find.check(ctx, after)); err != nil {
		return FeedPage[wire.RevokedSession]{}, err
	}
	var (
		page      = FeedPage[wire.RevokedSession]{Next: end}
		event     id.Event
		lost      uint32
		at        eventstore.Position
		session   id.Session
		oldest    uint32
		revokedAt time.Time
	)
	// A newcomer is served by time, so as not to walk the whole ledger. "offset 0" holds the planner to that.
	source := `select * from revocations where (position > $1 or position = $1 and $2) and position >= $1 and occurred_at > $4`
	if after == (Cursor{}) {
		source = `select * from (select * from revocations where occurred_at > $4 offset 0) recent where position > $1 or $2`
	}
	revocations := limit + 2 // one may be used up, and one shows that there is more
	rows := m.feed.Query(ctx, `select position, event_id, session_id, coalesce(lost_events, 0), occurred_at, coalesce(live_from, 0)
		from (`+source+`) due where position <= $3 order by position limit $5`,
		after.Position, after.Within > 0, until, m.now().Add(-accesstoken.MaxRemembered), revocations)
	var delivered Cursor
	_, err = pgx.ForEachRow(rows, []any{&at, &event, &session, &lost, &revokedAt, &oldest}, func() error {
		if at == after.Position {
			oldest = max(oldest, after.Within)
		}
		for generation := oldest; generation <= id.Generation(session)+lost; generation++ {
			if len(page.Items) == limit {
				page.Next, page.HasMore = delivered, true
				return nil
			}
			sid := id.SessionOf(id.FamilyOf(session), generation)
			page.Items = append(page.Items, wire.RevokedSession{SessionID: sid, ExpiresAt: revokedAt.Add(accesstoken.MaxRemembered)})
			delivered = Cursor{at, generation + 1, event}
		}
		delivered = Cursor{Position: at, Event: event}
		return nil
	})
	return page, err
}
