package apiclient

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/oauth2"

	"pin.internal/identity/internal/platform/fault"
)

// Problem is the service's refusal.
type Problem struct {
	Status    int                 `json:"status"`
	Code      fault.Code          `json:"code"`
	Detail    string              `json:"detail"`
	Errors    map[string][]string `json:"errors"`
	Remaining []string            `json:"remaining"`
}

func (p Problem) Error() string {
	parts := []string{fmt.Sprintf("%s (%d %s)", p.Detail, p.Status, p.Code)}
	for field, messages := range p.Errors {
		parts = append(parts, field+": "+strings.Join(messages, ", "))
	}
	if len(p.Remaining) > 0 {
		parts = append(parts, "remaining: "+strings.Join(p.Remaining, " "))
	}
	return strings.Join(parts, "; ")
}

func (p Problem) Unwrap() error { return p.Code }

// MayPass reports whether a call that failed is worth making again.
func MayPass(err error) bool {
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return refused.Response.StatusCode >= http.StatusTooManyRequests
	}
	p, answered := errors.AsType[Problem](err)
	return !answered || p.Code == fault.Unauthorized || p.Code == fault.ConcurrencyConflict || p.Status > http.StatusInternalServerError
}
