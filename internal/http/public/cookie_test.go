package public

import (
	"net/http"
	"strings"
	"testing"
)

func FuzzRefreshCookies(f *testing.F) {
	for _, seed := range []string{"", "a=b", `xpin:refresh=1; pin:refresh="2";;`, strings.Repeat("pin:refresh=1;", 20)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, others string) {
		tokens := refreshCookies(http.Header{"Cookie": {"pin:refresh=ours;" + others}})
		if len(tokens) == 0 || tokens[0] != "ours" || len(tokens) > min(maxRefreshCookies, 1+strings.Count(others, cookieName)) {
			t.Errorf("got %d tokens", len(tokens))
		}
	})
}
