package telemetry

import (
	"context"
	"log/slog"
	"regexp"
	"time"

	"pin.internal/identity/internal/platform/cache"
)

const (
	repeatsPerWindow = 10
	repeatWindow     = 10 * time.Second
	trackedErrors    = 1000
)

// particulars are the ids, ports and numbers in which repeats of one error differ.
var particulars = regexp.MustCompile(`[0-9a-f-]*[0-9][0-9a-f-]*`)

// withoutRepeats lets a few lines of each error through in a window, and then says in the
// next how many it dropped. Lower levels are the audit, so it leaves them alone.
type withoutRepeats struct {
	slog.Handler
	seen cache.Cache[string, repeats]
}

type repeats struct {
	since time.Time
	count int
}

func (h withoutRepeats) Handle(ctx context.Context, record slog.Record) error {
	if record.Level < slog.LevelError {
		return h.Handler.Handle(ctx, record)
	}
	kind, dropped := record.Message, 0
	record.Attrs(func(attr slog.Attr) bool {
		kind += attr.String()
		return true
	})
	now := h.seen.Update(particulars.ReplaceAllString(kind, ""), func(r repeats) repeats {
		if record.Time.Sub(r.since) >= repeatWindow {
			dropped, r = r.count-repeatsPerWindow, repeats{since: record.Time}
		}
		r.count++
		return r
	})
	if now.count > repeatsPerWindow {
		return nil
	}
	if dropped > 0 {
		record.AddAttrs(slog.Int("repeatsDropped", dropped))
	}
	return h.Handler.Handle(ctx, record)
}

func (h withoutRepeats) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withoutRepeats{h.Handler.WithAttrs(attrs), h.seen}
}
