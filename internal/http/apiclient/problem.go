package apiclient

import (
	"errors"
	"net/http"

	"golang.org/x/oauth2"

	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/wire"
)

// MayPass reports whether a call that failed is worth making again.
func MayPass(err error) bool {
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return refused.Response.StatusCode >= http.StatusTooManyRequests
	}
	p, answered := errors.AsType[wire.Problem](err)
	return !answered || p.Code == fault.Unauthorized || p.Code == fault.ConcurrencyConflict || p.Status > http.StatusInternalServerError
}
