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

var (
	languages = []language.Tag{language.Russian, language.English}
	matcher   = language.NewMatcher(languages)
)

// Language is Russian unless the request prefers English.
func Language(r *http.Request) language.Tag {
	_, chosen := language.MatchStrings(matcher, r.Header.Get("Accept-Language"))
	return languages[chosen]
}

func (t Text) forCaller(r *http.Request) string {
	if Language(r) == language.English {
		return t.en
	}
	return t.ru
}
