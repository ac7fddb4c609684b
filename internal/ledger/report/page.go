package report

import (
	"bytes"
	_ "embed"
	"html/template"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/wire"
)

var (
	// Style is the part of the look that the console shares.
	//
	//go:embed case.css
	Style string
	//go:embed page.html
	layout string
)

type page struct {
	Case
	Style template.CSS
	// Looks are the staff's reads and refused changes, oldest first.
	Looks  []*wire.AdminAction
	Figure Figure
}

// Page returns the report as one file, which loads nothing and runs no script.
func Page(c Case, actions []*wire.AdminAction) ([]byte, error) {
	p := page{Case: c, Style: template.CSS(Style), Figure: FigureOf(c, time.Time{}, time.Time{})}
	p.Looks = slices.DeleteFunc(actions, func(a *wire.AdminAction) bool {
		return a.Refusal == nil && !slices.Contains(events.Reads, a.Operation) && a.Parameters[events.RequestID] == ""
	})
	var out bytes.Buffer
	err := template.Must(template.New("").Funcs(template.FuncMap{
		"agent": AgentName, "when": func(t time.Time) string { return t.UTC().Format(time.DateTime) },
	}).Parse(layout)).Execute(&out, p)
	return out.Bytes(), err
}

// Holds returns each placing and release of a legal hold.
func (p page) Holds() []Event {
	return slices.DeleteFunc(slices.Clone(p.History), func(e Event) bool {
		return e.Operation != events.HoldUser && e.Operation != events.ReleaseHold
	})
}

// Visitor is one member of staff's looks at the account.
type Visitor struct {
	Who         string
	First, Last time.Time
	Times       map[string]int
}

// Visitors folds the looks by who took them.
func (p page) Visitors() (visitors []Visitor) {
	for _, look := range p.Looks {
		who := events.Actor{ID: look.AdminUserID, ClientID: look.ClientID, Name: look.Actor.Name, Verified: look.Actor.Verified}.Who()
		i := slices.IndexFunc(visitors, func(v Visitor) bool { return v.Who == who })
		if i < 0 {
			i, visitors = len(visitors), append(visitors, Visitor{Who: who, First: look.OccurredAt, Times: map[string]int{}})
		}
		what := strings.ReplaceAll(string(look.Operation), "-", " ")
		if look.Refusal != nil {
			what += " (refused: " + look.Refusal.Words() + ")"
		}
		visitors[i].Last = look.OccurredAt
		visitors[i].Times[what]++
	}
	return visitors
}
