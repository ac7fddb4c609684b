package subscription

import (
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestAReplicaThatWakesAfterLosingItsLeaseCanDoNothing(t *testing.T) {
	ctx, db := t.Context(), pgtest.Migrated(t)
	frozen, err := claim(ctx, db, Projector)
	if _, second := claim(ctx, db, Projector); err != nil || frozen.Check() != nil || !errors.Is(second, pgx.ErrNoRows) {
		t.Fatalf("the first claim: %v; the second: %v", err, second)
	}

	frozen.renewed.Store(new(time.Now().Add(-leaseLength)))
	_, err = db.Exec(ctx, `update readers set renewed_at = renewed_at - $1::interval`, leaseLength)
	heir, claimErr := claim(ctx, db, Projector)
	if err := errors.Join(err, claimErr); err != nil {
		t.Fatal(err)
	}

	for _, err := range []error{frozen.Check(), frozen.renew(ctx), frozen.Advance(ctx, eventstore.Position{Commit: 9})} {
		if !errors.Is(err, ErrLeaseLost) {
			t.Errorf("got %v", err)
		}
	}
	err = heir.Advance(ctx, eventstore.Position{Commit: 3})
	at, readErr := Bookmark(ctx, db, Projector)
	if err := errors.Join(err, readErr); err != nil || at.Commit != 3 {
		t.Errorf("at %s, %v", at, err)
	}
}
