package web

import (
	"net/url"
	"slices"
)

// RepeatsParameter reports whether a request of OAuth's gives one twice. Only resource may repeat, as RFC 8707 says.
func RepeatsParameter(form url.Values) bool {
	for name, values := range form {
		if len(values) > 1 && name != "resource" {
			return true
		}
	}
	return false
}

// Resources returns the audiences that a request of OAuth's names. A parameter without a value counts as left out.
func Resources(form url.Values) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(form["resource"]))), func(r string) bool { return r == "" })
}
