package database

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
)

func TestReadsThatArriveDuringAQueryShareTheNextAndOneMayGiveUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			sizes   []int
			askers  sync.WaitGroup
			proceed = make(chan struct{})
		)
		g := Gatherer[int, int]{Query: func(_ context.Context, questions []int) ([]int, error) {
			<-proceed
			sizes = append(sizes, len(questions))
			return questions, nil
		}}
		for i := range 200 {
			askers.Go(func() {
				if answer, err := g.Ask(t.Context(), i); answer != i || err != nil {
					t.Errorf("%d got %d, %v", i, answer, err)
				}
			})
			synctest.Wait()
		}
		impatient, cancel := context.WithTimeout(t.Context(), 1)
		defer cancel()
		_, err := g.Ask(impatient, -1)
		close(proceed)
		askers.Wait()
		if !errors.Is(err, context.DeadlineExceeded) || !slices.Equal(sizes, []int{1, 128, 72}) {
			t.Errorf("%v, and queries of %v", err, sizes)
		}
	})
}

func TestWorkThatMayBeSkippedIsSkippedOnceTooMuchWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		done, proceed := 0, make(chan struct{})
		g := Gatherer[int, int]{Query: func(_ context.Context, questions []int) ([]int, error) {
			<-proceed
			done += len(questions)
			return questions, nil
		}}
		taken := 0
		for ; taken < 10_000 && g.Tell(taken); taken++ {
			synctest.Wait()
		}
		close(proceed)
		if synctest.Wait(); done != taken || taken > (maxBacklog+1)*maxGathered {
			t.Errorf("took %d, and did %d", taken, done)
		}
	})
}
