package terminal

import (
	"encoding/json"
	"fmt"
	"os"
	"time"
)

// Optional is empty for nil.
func Optional[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}

// UnlessZero is empty for the zero value.
func UnlessZero[T comparable](value T) string {
	var zero T
	if value == zero {
		return ""
	}
	return fmt.Sprint(value)
}

// RFC3339 is for programs, and empty for the zero time.
func RFC3339(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

// LocalTime is for people.
func LocalTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04:05Z07:00") }

// PrintJSON indents.
func PrintJSON[T any](value T) error {
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	return out.Encode(value)
}
