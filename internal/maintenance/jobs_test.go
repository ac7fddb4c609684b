package maintenance_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	. "pin.internal/identity/test/apitest"
)

func TestALogThatEndsBeforeItsReadModelsIsRefusedUntilTheyAreRebuilt(t *testing.T) {
	t.Parallel()
	d := withoutKafka(t)
	d.signedIn()
	NoError(t, d.Readers.Rebuild(t.Context(), func(float64) {}))
	d.Exec(`delete from events where revision > 0`)

	err := d.Readers.CheckBookmarks(t.Context())
	Equal(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "identity projections rebuild"), true)
	NoError(t, d.Readers.Rebuild(t.Context(), func(float64) {}))
	NoError(t, d.Readers.CheckBookmarks(t.Context()))
}

func TestOnlyANumberThatAskedLongAgoAndNeverSignedInIsForgotten(t *testing.T) {
	t.Parallel()
	const age = 30 * 24 * time.Hour
	d := withoutKafka(t)
	ask := func() events.Event {
		return &events.CodeRequested{RequestID: id.NewCodeRequest(), ExpiresAt: d.Now().Add(time.Minute)}
	}
	unused, member := d.NewUser(ask()), d.NewUser(ask())
	NoError(t, d.Readers.Rebuild(t.Context(), func(float64) {}))
	d.Append(member, d.SignIn()) // the read model does not have it yet
	d.Advance(time.Second)
	recent := d.NewUser(ask())
	d.Advance(age - time.Second)

	forgetter := maintenance.Forgetter{Journal: d.Replica(), ReadModels: d.ReadModels, Metrics: telemetry.NewMetrics(), Now: d.Now}
	forget := func(after eventstore.Position) (next eventstore.Position, erased []bool) {
		next, err := forgetter.Forget(t.Context(), after, age)
		NoError(t, err)
		for _, owner := range []id.User{unused, member, recent} {
			erased = append(erased, d.account(owner).Profile().Erased)
		}
		return next, erased
	}
	next, erased := forget(eventstore.Position{})
	Equal(t, "erased", erased, []bool{true, false, false})
	d.Advance(time.Second)
	_, erased = forget(next)
	Equal(t, "erased, a second later", erased, []bool{true, false, true})
}
