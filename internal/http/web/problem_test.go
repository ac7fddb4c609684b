package web

import (
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"

	"pin.internal/identity/internal/platform/fault"
)

func TestACodeWithoutAMappingIsAnInternalError(t *testing.T) {
	s, answer := &Server{Log: slog.New(slog.DiscardHandler)}, httptest.NewRecorder()
	s.writeProblem(answer, httptest.NewRequest("GET", "/", nil), fault.Code("UNDECLARED"))
	if answer.Code != 500 || !strings.Contains(answer.Body.String(), `"code":"INTERNAL"`) {
		t.Errorf("got %d %s", answer.Code, answer.Body)
	}
}
