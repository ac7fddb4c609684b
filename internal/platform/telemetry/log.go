package telemetry

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel/trace"

	"pin.internal/identity/internal/platform/cache"
)

// NewLogger returns a logger that adds the trace id to each line, and limits repeats of an error.
func NewLogger(handler slog.Handler) *slog.Logger {
	return slog.New(withoutRepeats{withTraceID{handler}, cache.New[string, repeats](trackedErrors, cache.Forever)})
}

type withTraceID struct{ slog.Handler }

func (h withTraceID) Handle(ctx context.Context, record slog.Record) error {
	if span := trace.SpanContextFromContext(ctx); span.HasTraceID() {
		record.AddAttrs(slog.String("traceId", span.TraceID().String()))
	}
	return h.Handler.Handle(ctx, record)
}

func (h withTraceID) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withTraceID{h.Handler.WithAttrs(attrs)}
}
