package web

import (
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/words"
)

func TestACodeWithoutAMappingIsAnInternalError(t *testing.T) {
	catalogue, _ := words.New(words.Operator{}, language.English)
	s, answer := &Server{Log: slog.New(slog.DiscardHandler), Words: catalogue}, httptest.NewRecorder()
	s.writeProblem(answer, httptest.NewRequest("GET", "/", nil), fault.Code("UNDECLARED"))
	if answer.Code != 500 || !strings.Contains(answer.Body.String(), `"code":"INTERNAL"`) {
		t.Errorf("got %d %s", answer.Code, answer.Body)
	}
}
