package shortlived_test

import (
	"testing"
	"time"

	"pin.internal/identity/internal/keys/shortlived"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const life = 15 * time.Minute

type replicas struct {
	t     *testing.T
	table shortlived.Table
	now   time.Time
}

func newReplicas(t *testing.T) *replicas {
	r := &replicas{t: t, now: time.Now().Truncate(life)}
	r.table = shortlived.Table{DB: pgtest.Migrated(t), Now: func() time.Time { return r.now }}
	return r
}

func (r *replicas) start() shortlived.Passing { return shortlived.NewPassing(r.table, life) }

// mustSeal tries again, as later requests would, if a busy machine has made the read of the key too slow.
func (r *replicas) mustSeal(p shortlived.Passing, generation int) (sealed []byte) {
	Eventually(r.t, "the key is read", func() bool {
		r.now = r.now.Add(10 * time.Second)
		sealed = p.Seal([]byte("value"), generation)
		return sealed != nil
	})
	return sealed
}

func TestAKeyFromBeforeARotationOpensNothingFromAfterIt(t *testing.T) {
	r := newReplicas(t)
	replica := r.start()
	before, after := r.mustSeal(replica, 1), r.mustSeal(replica, 2)
	Equal(t, "both open", string(replica.Open(before))+string(replica.Open(after)), "valuevalue")
	copy(after, before[:8])
	Equal(t, "under the earlier key", string(replica.Open(after)), "")
}

func TestAReplicaKeepsItsKeyWhileTheTableStallsAndANewOneSoonGetsIt(t *testing.T) {
	r := newReplicas(t)
	running, starting := r.start(), r.start()
	sealed := r.mustSeal(running, 1)

	release := pgtest.Hold(t, r.table.DB, "lock short_lived")
	r.now = r.now.Add(time.Minute)
	Equal(t, "during the stall", []string{string(running.Open(sealed)), string(starting.Open(sealed))}, []string{"value", ""})
	release()
	Equal(t, "after it", string(running.Open(r.mustSeal(starting, 1))), "value")
}
