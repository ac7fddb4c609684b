package httpapi

import (
	"fmt"
	"net/http"

	"golang.org/x/text/language"
)

// text is a message in both of the API's languages.
type text struct{ ru, en string }

func (t text) with(n ...any) text { return text{fmt.Sprintf(t.ru, n...), fmt.Sprintf(t.en, n...)} }

var languages = language.NewMatcher([]language.Tag{language.Russian, language.English})

// forCaller is Russian unless the request prefers English.
func (t text) forCaller(r *http.Request) string {
	_, chosen := language.MatchStrings(languages, r.Header.Get("Accept-Language"))
	return []string{t.ru, t.en}[chosen]
}
