package web

import (
	"net/http"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/words"
)

// Language returns the one that a request prefers, or else the default one.
func (s *Server) Language(r *http.Request) words.Language {
	in, _ := s.namedLanguage(r)
	return in
}

// namedLanguage is false if a request names none that is spoken, as one from an app's server may.
func (s *Server) namedLanguage(r *http.Request) (_ words.Language, named bool) {
	asked, _, _ := language.ParseAcceptLanguage(r.Header.Get("Accept-Language")) // a malformed header names none
	return s.Words.Match(asked...)
}
