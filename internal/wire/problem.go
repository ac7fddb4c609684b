package wire

import (
	"fmt"
	"strings"
)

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
