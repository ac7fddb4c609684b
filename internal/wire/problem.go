package wire

import (
	"fmt"
	"strings"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
)

// Problem is a refusal, as RFC 9457 has it.
type Problem struct {
	Title   string              `json:"title"`
	Status  int                 `json:"status"`
	Code    fault.Code          `json:"code"`
	Detail  string              `json:"detail"`
	TraceID string              `json:"traceId"`
	Errors  map[string][]string `json:"errors,omitempty"`

	SecondFactorToken string           `json:"secondFactorToken,omitempty"`
	Probation         *Probation       `json:"probation,omitempty"`
	Remaining         []events.Setting `json:"remaining,omitempty"`
	Undone            []events.Setting `json:"undone,omitempty"`
}

func (p Problem) Error() string {
	parts := []string{fmt.Sprintf("%s (%d %s)", p.Detail, p.Status, p.Code)}
	for field, messages := range p.Errors {
		parts = append(parts, field+": "+strings.Join(messages, ", "))
	}
	if len(p.Remaining) > 0 {
		parts = append(parts, "remaining: "+strings.Trim(fmt.Sprint(p.Remaining), "[]"))
	}
	return strings.Join(parts, "; ")
}

func (p Problem) Unwrap() error { return p.Code }
