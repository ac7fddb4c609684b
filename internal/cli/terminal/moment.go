package terminal

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Moment is a time as people type it. Without an offset it is local.
type Moment struct {
	Start time.Time
	// isDay says that only a date was given, so the moment lasts until the next midnight.
	isDay bool
	// precision is a minute or a second, if that was the last part typed.
	precision time.Duration
	// IsRelative says that it was counted back from now.
	IsRelative bool
}

// UnmarshalText counts back from the present.
func (m *Moment) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMoment(string(text), time.Now())
	return err
}

// ParseMoment reads a date, a time, or so long before now.
func ParseMoment(text string, now time.Time) (Moment, error) {
	text = strings.TrimSpace(text)
	if text == "now" {
		return Moment{Start: now, IsRelative: true}, nil
	}
	if ago, err := time.ParseDuration(text); err == nil && ago > 0 {
		return Moment{Start: now.Add(-ago), IsRelative: true}, nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return Moment{Start: now.AddDate(0, 0, -int(days)), IsRelative: true}, nil
	}
	spaced := strings.Replace(strings.ToUpper(text), "T", " ", 1)
	for _, date := range []string{time.DateOnly, "02.01.2006"} {
		for _, clock := range []string{"", " 15:04", " 15:04:05", " 15:04Z07:00", " 15:04:05Z07:00"} {
			if t, err := time.ParseInLocation(date+clock, spaced, now.Location()); err == nil {
				return Moment{Start: t, isDay: clock == "", precision: precisionOf(t, clock)}, nil
			}
		}
	}
	return Moment{}, fmt.Errorf("%q is not a time: try 2026-03-03, \"2026-03-03 14:30\", 2026-03-03T14:30:00Z, 24h or 7d", text)
}

func precisionOf(t time.Time, layout string) time.Duration {
	switch {
	case layout == "" || t.Nanosecond() > 0:
		return 0
	case strings.Contains(layout, ":05"):
		return time.Second
	}
	return time.Minute
}

// Last is the final instant of the day, minute or second that was typed, so that it includes whatever shows that time.
func (m Moment) Last() time.Time {
	if !m.isDay && m.precision == 0 {
		return m.Start
	}
	return m.End().Add(m.precision - time.Microsecond)
}

// End is the first instant after a day, or else the moment itself.
func (m Moment) End() time.Time {
	if m.isDay {
		return m.Start.AddDate(0, 0, 1)
	}
	return m.Start
}
