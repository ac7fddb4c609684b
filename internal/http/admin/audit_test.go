package admin

import (
	"maps"
	"net/http/httptest"
	"testing"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
)

// Parameters are stored in the clear, where no erasure reaches them.
func TestTheAuditKeepsOnlyTheParametersThatARouteDeclares(t *testing.T) {
	c := new(web.Server).NewCall(nil, httptest.NewRequest("GET", "/?phone=79995550101&limit=5&cursor=abc", nil))
	c.ReadQuery("limit", "cursor", "from")
	if got := accessOf(c, events.ListStaff).Parameters; !maps.Equal(got, events.Parameters{"limit": "5"}) {
		t.Errorf("got %v", got)
	}
}
