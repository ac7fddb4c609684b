package signin

import (
	"fmt"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

var minuteStart = time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)

// flood returns the events that a minute of attempts costs, and how many attempts they count.
func flood(n int, attempt func(i int) refusal) (written, counted int) {
	var tally refusalTally
	for i := range n {
		if _, first := tally.add(attempt(i), minuteStart); first {
			written, counted = written+1, counted+1
		}
	}
	for _, due := range tally.takeDue(minuteStart.Add(refusalWindow)) {
		written, counted = written+1, counted+due.count
	}
	return written, counted
}

func TestAFloodCostsBoundedEventsAndLosesNoAttempt(t *testing.T) {
	const n = 20_000
	somewhere := func(i int) events.Device { return events.Device{IPAddress: fmt.Sprint(i), ID: fmt.Sprint(i)} }
	for name, c := range map[string]struct {
		attempt func(i int) refusal
		want    int
	}{
		"one kind": {func(int) refusal { return refusal{user: id.User{1}} }, 2},
		"varied device ids": {func(i int) refusal {
			return refusal{user: id.User{1}, device: events.Device{IPAddress: "a", ID: fmt.Sprint(i)}}
		}, 7},
		"varied addresses": {func(i int) refusal { return refusal{user: id.User{1}, device: somewhere(i)} }, 12},
		"unknown numbers":  {func(i int) refusal { return refusal{device: somewhere(i)} }, 202},
		"varied numbers":   {func(i int) refusal { return refusal{number: phone.Number(fmt.Sprint(i))} }, 2},
		"varied users":     {func(i int) refusal { return refusal{user: id.User{1, byte(i), byte(i >> 8)}, device: somewhere(i)} }, 1002},
	} {
		if written, counted := flood(n, c.attempt); written != c.want || counted != n {
			t.Errorf("%s: %d events count %d attempts", name, written, counted)
		}
	}
}

func TestACountWaitsForItsMinuteAndSurvivesAFailedWrite(t *testing.T) {
	var tally refusalTally
	kind, _ := tally.add(refusal{user: id.User{1}}, minuteStart)
	tally.putBack(kind, attempts{1, minuteStart}, minuteStart)
	tally.add(kind, minuteStart)
	if due := tally.takeDue(minuteStart.Add(refusalWindow - 1)); due != nil {
		t.Errorf("early: %v", due)
	}
	if due := tally.takeDue(minuteStart.Add(refusalWindow)); due[kind] != (attempts{2, minuteStart}) {
		t.Errorf("on time: %v", due)
	}
}
