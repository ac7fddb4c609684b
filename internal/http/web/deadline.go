package web

import (
	"context"
	"net/http"
	"time"
)

type callerKey struct{}

// CallerContext ends when the caller hangs up or the replica drains.
func CallerContext(r *http.Request) context.Context {
	return r.Context().Value(callerKey{}).(context.Context)
}

// WaitUpTo gives a request more time than usual. waiting ends when that time is
// used up, the caller hangs up or the replica drains; ctx leaves time to answer after that.
func WaitUpTo(w http.ResponseWriter, r *http.Request, wait time.Duration) (ctx, waiting context.Context, cancel func()) {
	AllowWriting(w, wait+2*requestTimeout)
	ctx, cancelWork := context.WithTimeout(context.WithoutCancel(r.Context()), wait+requestTimeout)
	waiting, giveUp := context.WithTimeout(CallerContext(r), wait)
	return ctx, waiting, func() { giveUp(); cancelWork() }
}

// AllowWriting moves the connection's write deadline.
func AllowWriting(w http.ResponseWriter, within time.Duration) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(within)) // fails only on a closed connection
}
