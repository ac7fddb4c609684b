package apiclient

import (
	"fmt"
	"net/http"
	"strings"

	"pin.internal/identity/internal/fault"
)

// Problem is the service's refusal.
type Problem struct {
	Status int                 `json:"status"`
	Code   fault.Code          `json:"code"`
	Detail string              `json:"detail"`
	Errors map[string][]string `json:"errors"`
}

func (p Problem) Error() string {
	parts := []string{fmt.Sprintf("%s (%d %s)", p.Detail, p.Status, p.Code)}
	for field, messages := range p.Errors {
		parts = append(parts, field+": "+strings.Join(messages, ", "))
	}
	return strings.Join(parts, "; ")
}

func (p Problem) Unwrap() error { return p.Code }

func (p Problem) mayPass() bool {
	return p.Code == fault.Unauthorized || p.Code == fault.ConcurrencyConflict || p.Status > http.StatusInternalServerError
}
