package server

import "testing"

func TestASupportURLMustLeadSomewhere(t *testing.T) {
	for text, isGood := range map[string]bool{
		"": true, "https://example.com/help?from=pin": true, "mailto:help@example.com": true, "tel:+49-30-123456": true,
		"example.com": false, "https://:/": false, "mailto://help@example.com": false, "javascript:alert(1)": false,
	} {
		if err := checkSupportURL(text); (err == nil) != isGood {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
