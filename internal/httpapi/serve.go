package httpapi

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// requestTimeout is what keeps requests from piling up while a store is away.
const requestTimeout = 5 * time.Second

// handler writes a success, or returns an error for writeProblem.
type handler func(http.ResponseWriter, *http.Request) error

// serve gives a handler its trace, deadline and error mapping. The work goes on
// if the caller hangs up: closing a tab must not cancel a sign-out.
func (a *API) serve(route string, h handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), requestTimeout)
		defer cancel()
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(r.Header))
		ctx, span := a.Tracer.Start(ctx, route, trace.WithSpanKind(trace.SpanKindServer))
		defer span.End()

		r = r.WithContext(context.WithValue(ctx, callerKey{}, r.Context()))
		r.Body = http.MaxBytesReader(w, r.Body, maxBodySize)
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if err := h(w, r); err != nil {
			a.writeProblem(w, r, err)
		}
	})
}

type callerKey struct{}

// callerContext ends when the caller hangs up or the replica drains.
func callerContext(r *http.Request) context.Context {
	return r.Context().Value(callerKey{}).(context.Context)
}

// waitUpTo gives a request more time than usual. patience ends when that time is
// used up, the caller hangs up or the replica drains; ctx leaves time to answer after that.
func waitUpTo(w http.ResponseWriter, r *http.Request, wait time.Duration) (ctx, patience context.Context, cancel func()) {
	allowWriting(w, wait+2*requestTimeout)
	ctx, cancelWork := context.WithTimeout(context.WithoutCancel(r.Context()), wait+requestTimeout)
	patience, giveUp := context.WithTimeout(callerContext(r), wait)
	return ctx, patience, func() { giveUp(); cancelWork() }
}

func allowWriting(w http.ResponseWriter, within time.Duration) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(within)) // fails only on a closed connection
}

func ok[T any](w http.ResponseWriter, body T) error {
	return writeJSON(w, http.StatusOK, "application/json", body)
}

func noContent(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func writeJSON[T any](w http.ResponseWriter, status int, contentType string, body T) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return write(w, status, contentType, append(encoded, '\n'))
}

func write(w http.ResponseWriter, status int, contentType string, body []byte) error {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // nobody is left to tell if this fails
	return nil
}

// mapAll never returns nil, which JSON would write as null.
func mapAll[From, To any](all []From, convert func(From) To) []To {
	converted := make([]To, len(all))
	for i, one := range all {
		converted[i] = convert(one)
	}
	return converted
}

// orNull makes a zero value JSON's null.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
