package clients

import (
	"strings"
	"testing"
)

func TestADisplayNameIsOneVisibleLine(t *testing.T) {
	for name, isGood := range map[string]bool{
		"Trader": true, "دیجی\u200cکالا": true, strings.Repeat("я", 64): true,
		"\u200c": false, "one\ntwo": false, "\u202eredarT": false, strings.Repeat("я", 65): false,
	} {
		app := Powers{DisplayName: name, RedirectURIs: []string{"https://app.example.com/done"}}
		if err := app.check("trader"); (err == nil) != isGood {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
