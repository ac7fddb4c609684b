// Package words holds all that the service says to people: its pages, errors, SMS and mail.
//
// The code names a text by its key. The wordings are in one catalogue file for each language, over which an operator may lay their own.
package words

import (
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/nicksnyder/go-i18n/v2/i18n/template"
	"golang.org/x/text/language"
)

// Text is a key of the catalogue, with what goes into its placeholders. It can be compared, so an error may hold one.
type Text struct {
	key    string
	values *value
	count  int
}

type value struct {
	placeholder, text string
	next              *value
}

// Key returns the text that the catalogue has under a key.
func Key(key string) Text { return Text{key: key} }

// With fills in a placeholder.
func (t Text) With(name, text string) Text {
	t.values = &value{"{" + name + "}", text, t.values}
	return t
}

// WithNumber fills in a placeholder.
func (t Text) WithNumber(name string, n int) Text { return t.With(name, strconv.Itoa(n)) }

// WithList fills in a placeholder with some values, in brackets.
func WithList[Item ~string](t Text, name string, items []Item) Text {
	return t.With(name, fmt.Sprint(items))
}

// Counting fills in {count}, which also picks the plural form.
func (t Text) Counting(n int) Text {
	t.count = n
	return t.WithNumber("count", n)
}

// Language words texts in one of the catalogue's languages.
type Language struct {
	Tag language.Tag
	// Name is what the language calls itself.
	Name string
	// Lacks has the keys of the texts that it takes from another language.
	Lacks []string
	by    *Operator
	// sources are asked in order.
	sources []*i18n.Localizer
}

// Say returns a text's wording. A placeholder without a value stays as it is.
func (l Language) Say(t Text) string {
	wording, asked := "", &i18n.LocalizeConfig{MessageID: t.key, PluralCount: t.count, TemplateParser: template.IdentityParser{}}
	for _, source := range l.sources {
		// The only errors are a plural form that is missing, for which "other" stands in, and a key that is, which gives no text.
		if wording, _ = source.Localize(asked); wording != "" {
			break
		}
	}
	t = t.With("brand", l.by.Brand)
	return placeholder.ReplaceAllStringFunc(wording, func(name string) string {
		for v := t.values; v != nil; v = v.next {
			if v.placeholder == name {
				return v.text
			}
		}
		return name
	})
}

// WithSupport is Say for a message that sends people to support. It adds how to reach that, if the operator has said.
func (l Language) WithSupport(t Text) string {
	if l.by.Support == "" {
		return l.Say(t)
	}
	if contact, _ := url.Parse(l.by.Support); contact.Opaque != "" { // the setting was checked
		return l.Say(t) + " " + contact.Opaque
	}
	return l.Say(t) + " " + l.by.Support
}

// Time writes a moment in UTC, since the reader's zone is not known.
func (l Language) Time(at time.Time) string {
	at = at.UTC()
	month := strings.TrimSpace(strings.Split(l.Say(Key("language.months")), ",")[at.Month()-1])
	return l.Say(Key("language.time").WithNumber("day", at.Day()).With("month", month).WithNumber("year", at.Year()).
		With("clock", at.Format("15:04")))
}

// Amount writes a decimal such as 1250.50 with the language's separators. It keeps every digit, which a float would not.
func (l Language) Amount(decimal string) string {
	whole, fraction, hasPoint := strings.Cut(decimal, ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "\u00a0" + whole[i:] // no reader takes a space for the point
	}
	if !hasPoint {
		return whole
	}
	return l.Say(Key("language.decimal").With("whole", whole).With("fraction", fraction))
}

// placeholder also matches a stray brace, so that a file with one is refused.
var placeholder = regexp.MustCompile(`\{+[^{}]*\}+|[{}]`)
