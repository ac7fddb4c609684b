package sms

import (
	"maps"
	"strings"
	"testing"
)

func TestTestNumbersAreReadOrRefusedWithoutQuotingACode(t *testing.T) {
	numbers, err := ParseTestNumbers("+7 999 000-00-01:123456, +541123456789: 654321,")
	if want := (TestNumbers{"+79990000001": "123456", "+5491123456789": "654321"}); err != nil || !maps.Equal(numbers, want) {
		t.Errorf("%v, %v", numbers, err)
	}
	for _, list := range []string{
		"+79990000001", "+79990000001:12345", "+79990000001=123456", "89990000001:123456", "+79990000001:123456,+79990000001:123456",
	} {
		if _, err := ParseTestNumbers(list); err == nil || strings.Contains(err.Error(), "12345") {
			t.Errorf("%s: %v", list, err)
		}
	}
}
