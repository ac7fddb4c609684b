package web

import (
	"context"
	"net/http"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"pin.internal/identity/internal/commands"
)

// requestTimeout is what keeps requests from piling up while a store is away.
const requestTimeout = 5 * time.Second

// Serve gives a handler its trace, metrics, deadline and error mapping. The work goes on
// if the caller hangs up: closing a tab must not cancel a sign-out.
func (s *Server) Serve(route string, h Handler) http.Handler {
	return http.HandlerFunc(func(plain http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), requestTimeout)
		defer cancel()
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(r.Header))
		ctx, span := s.Tracer.Start(ctx, route, trace.WithSpanKind(trace.SpanKindServer))
		w := &statusWriter{ResponseWriter: plain, status: http.StatusOK}
		defer func(began time.Time) {
			s.Metrics.Served(route, w.status, time.Since(began))
			span.SetAttributes(attribute.String("http.route", route), attribute.Int("http.response.status_code", w.status))
			if w.status >= http.StatusInternalServerError {
				span.SetStatus(codes.Error, "")
			}
			span.End()
		}(time.Now())

		if in, named := s.namedLanguage(r); named {
			ctx = commands.WithLanguage(ctx, in)
		}
		r = r.WithContext(commands.WithOrigin(context.WithValue(ctx, callerKey{}, r.Context()), s.Device(r)))
		r.Body = http.MaxBytesReader(plain, r.Body, maxBodySize)
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if err := h(w, r); err != nil {
			s.writeProblem(w, r, err)
		}
	})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap is for http.ResponseController.
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
