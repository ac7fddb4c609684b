package wait_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pin.internal/identity/internal/platform/wait"
)

func TestALoopRunsAtOnceAndAfterEachPauseUntilItsContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 150*time.Second)
		defer cancel()
		began, rounds := time.Now(), []time.Duration{}
		for range wait.Every(ctx, time.Minute) {
			rounds = append(rounds, time.Since(began))
		}
		if !slices.Equal(rounds, []time.Duration{0, time.Minute, 2 * time.Minute}) || time.Since(began) != 150*time.Second {
			t.Errorf("it ran at %v, and ended after %v", rounds, time.Since(began))
		}
	})
}

func TestNoWorkGoesOnAfterItsContextHasEnded(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if wait.For(ctx, 0) {
		t.Error("a pause of no length let the work go on")
	}
}
