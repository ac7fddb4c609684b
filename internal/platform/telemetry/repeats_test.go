package telemetry

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/platform/id"
)

func TestARepeatedErrorIsLimitedAndHidesNothingElse(t *testing.T) {
	var out strings.Builder
	handler, start := NewLogger(slog.NewTextHandler(&out, nil)).Handler(), time.Now()
	log := func(after time.Duration, level slog.Level, cause string) {
		record := slog.NewRecord(start.Add(after), level, "request failed", 0)
		record.AddAttrs(slog.String("error", cause))
		if err := handler.Handle(t.Context(), record); err != nil {
			t.Fatal(err)
		}
	}
	for range 100 {
		log(0, slog.LevelError, "flood for user "+id.NewUser().String())
		log(0, slog.LevelWarn, "audit")
	}
	log(time.Second, slog.LevelError, "rare")
	log(repeatWindow, slog.LevelError, "flood for user 7")
	for text, want := range map[string]int{"flood": 11, "audit": 100, "rare": 1, "repeatsDropped=90": 1} {
		if got := strings.Count(out.String(), text); got != want {
			t.Errorf("%s: %d lines, want %d", text, got, want)
		}
	}
}
