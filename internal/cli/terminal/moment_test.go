package terminal

import (
	"testing"
	"time"
)

func TestTimesAreReadAsPeopleTypeThem(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.FixedZone("Moscow", 3*3600))
	for text, want := range map[string]string{
		"2026-03-03": "2026-03-02T21:00:00Z 2026-03-03T21:00:00Z", "03.03.2026": "2026-03-02T21:00:00Z 2026-03-03T21:00:00Z",
		"2026-03-03 14:30": "2026-03-03T11:30:00Z", "2026-03-03t14:30:15.5z": "2026-03-03T14:30:15.5Z",
		"2026-03-03 14:30:00+05:00": "2026-03-03T09:30:00Z", "24h": "2026-03-09T09:00:00Z", "7d": "2026-03-03T09:00:00Z",
		"now":        "2026-03-10T09:00:00Z",
		"03/04/2026": "", "7": "", "-1h": "", "Tuesday": "",
	} {
		m, err := ParseMoment(text, now)
		got := RFC3339(m.Start)
		if m.isDay {
			got += " " + RFC3339(m.End())
		}
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}

func TestAnInstantIncludesAllThatShowsTheTimeTyped(t *testing.T) {
	for text, want := range map[string]string{
		"2026-03-03": "23:59:59.999999", "2026-03-03 14:30": "14:30:59.999999", "2026-03-03 14:30:15": "14:30:15.999999",
		"2026-03-03T14:30:15.5Z": "14:30:15.5",
	} {
		if m, err := ParseMoment(text, time.Time{}); err != nil || RFC3339(m.Last()) != "2026-03-03T"+want+"Z" {
			t.Errorf("%s: got %s, %v", text, m.Last(), err)
		}
	}
}
