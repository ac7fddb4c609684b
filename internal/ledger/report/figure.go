package report

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Figure lays the account and its devices out along a stretch of time. The report and the console both only draw it.
type Figure struct {
	From   time.Time `json:"from"`
	To     time.Time `json:"to"`
	Legend []Legend  `json:"legend"`
	// Account holds the marks that belong to no device.
	Account []Placed `json:"account"`
	Devices []Bar    `json:"devices"`
}

// Legend says what a mark means.
type Legend struct {
	Mark  Mark   `json:"mark"`
	Label string `json:"label"`
}

// Placed is an event, so many percent along the figure.
type Placed struct {
	Event
	Left float64 `json:"left"`
}

// Bar is the part of a lane that the figure shows.
type Bar struct {
	*Lane
	Left       float64  `json:"left"`
	Width      float64  `json:"width"`
	Unfinished bool     `json:"unfinished"`
	Marks      []Placed `json:"marks"`
}

// FigureOf covers a period. A zero bound is that of the whole story.
func FigureOf(c Case, from, to time.Time) Figure {
	to = cmp.Or(to, c.At)
	span := max(time.Second, to.Sub(c.History[0].OccurredAt))
	if from = cmp.Or(from, to.Add(-span-span/50)); !from.Before(to) {
		from = to.Add(-time.Millisecond)
	}
	f := Figure{From: from, To: to, Devices: []Bar{}, Legend: []Legend{
		{failure, "failed sign-in"}, {lockout, "lockout"}, {changed, "number, email or factor changed"}, {byAdmin, "admin action"},
		{moved, "new address or device"},
	}}
	f.Account = f.place(slices.DeleteFunc(slices.Clone(c.History), func(e Event) bool { return e.Mark == "" || e.Mark == moved }))
	for _, l := range c.Lanes {
		if began := l.First.OccurredAt; !l.End.Before(from) && !began.After(to) {
			f.Devices = append(f.Devices, Bar{l, f.left(began), f.left(l.End) - f.left(began), l.End.After(to), f.place(l.Moves)})
		}
	}
	return f
}

func (f Figure) left(t time.Time) float64 {
	return math.Round(1e4*min(1, max(0, t.Sub(f.From).Seconds()/f.To.Sub(f.From).Seconds()))) / 100
}

func (f Figure) place(all []Event) []Placed {
	placed := []Placed{}
	for _, e := range all {
		if !e.OccurredAt.Before(f.From) && !e.OccurredAt.After(f.To) {
			placed = append(placed, Placed{e, f.left(e.OccurredAt)})
		}
	}
	return placed
}
