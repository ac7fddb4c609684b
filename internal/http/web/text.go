package web

import (
	"fmt"
	"net/http"

	"golang.org/x/text/language"
)

// Text is a message in both of the API's languages.
type Text struct{ ru, en string }

// Say returns the message with these two wordings.
func Say(ru, en string) Text { return Text{ru, en} }

// With fills in the message's formatting verbs.
func (t Text) With(n ...any) Text { return Text{fmt.Sprintf(t.ru, n...), fmt.Sprintf(t.en, n...)} }

// Languages are those that the service speaks.
var Languages = []language.Tag{language.Russian, language.English}

var matcher = language.NewMatcher(Languages)

// Language is Russian unless the request prefers English.
func Language(r *http.Request) language.Tag {
	if in, named := namedLanguage(r); named {
		return in
	}
	return language.Russian
}

// namedLanguage is false if a request names neither, as one from an app's server may.
func namedLanguage(r *http.Request) (_ language.Tag, named bool) {
	asked, _, _ := language.ParseAcceptLanguage(r.Header.Get("Accept-Language")) // a malformed header names none
	if len(asked) == 0 {
		return language.Und, false
	}
	_, chosen, confidence := matcher.Match(asked...)
	return Languages[chosen], confidence > language.No
}

// For returns the message in a request's language.
func (t Text) For(r *http.Request) string { return t.In(Language(r)) }

// In returns the message in one of the Languages.
func (t Text) In(tag language.Tag) string {
	if tag == language.English {
		return t.en
	}
	return t.ru
}
