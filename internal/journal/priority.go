package journal

import (
	"context"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/wait"
)

// Priority orders the commands that wait for one user. Those above Ordinary also work on a damaged account.
type Priority int

// The priorities, lowest first.
const (
	Ordinary Priority = iota
	// EndsSessions is for a user's own command that does nothing else.
	EndsSessions
	// ByAdmin is higher still, since a stolen token can flood the service with sign-outs.
	ByAdmin

	priorities = int(ByAdmin) + 1
)

const (
	// claimLife bounds the delay that a claim causes if its replica dies.
	claimLife      = time.Second
	claimTimeout   = 250 * time.Millisecond
	claimPollEvery = 10 * time.Millisecond

	// A stream is busy after so many appends, none of them a second after the last, for as long as the next one follows closely.
	busyStreak = 4
	streakGap  = 100 * time.Millisecond
)

// claims carry a priority to other replicas. One that appends to a stream without a break would win every
// race for it, so it looks for a claim first. Claims only order commands, so failures are ignored.
type claims struct{ db *database.DB }

func (c claims) claim(ctx context.Context, userID id.User) (withdraw func()) {
	claim := uuid.New()
	exec := func(statement string, args ...any) {
		ctx, cancel := context.WithTimeout(ctx, claimTimeout)
		defer cancel()
		_, _ = c.db.Exec(ctx, statement, args...)
	}
	exec(`insert into priority_claims values ($1, $2, now() + $3::interval)`, userID, claim, claimLife)
	return func() { exec(`delete from priority_claims where claim = $1 or expires < now()`, claim) }
}

// await returns once nobody has a claim on a user's stream.
func (c claims) await(ctx context.Context, userID id.User) {
	ctx, cancel := context.WithTimeout(ctx, claimLife)
	defer cancel()
	for claimed := true; ; wait.For(ctx, claimPollEvery) {
		err := c.db.QueryRow(ctx, `select exists (select from priority_claims where user_id = $1 and expires > now())`,
			userID).Scan(&claimed)
		if err != nil || !claimed {
			return
		}
	}
}

// streak counts a replica's appends to one stream, so that ordinary traffic never looks for claims.
type streak struct {
	length int
	last   time.Time
}

func (s *streak) isBusy() bool { return s.length >= busyStreak && time.Since(s.last) < streakGap }

func (s *streak) count() {
	if time.Since(s.last) > claimLife {
		s.length = 0
	}
	s.length, s.last = s.length+1, time.Now()
}
