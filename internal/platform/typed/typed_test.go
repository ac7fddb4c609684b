package typed

import "testing"

func TestSeparatorsInvisiblesAndScriptsDoNotMatter(t *testing.T) {
	for _, text := range []string{
		"042917", "042 917", "042|9~17", "042\u2800917",
		" 042-917.\n", "04\u00a029\u202f17", "042–917", "042−917", "\u200e042\u200b917\u202c", "\ufeff042\u00ad917",
		"٠٤٢٩١٧", "۰۴۲۹۱۷", "०४२९१७", "০৪২৯১৭", "๐๔๒๙๑๗", "０４２９１７", "𝟎𝟒𝟐𝟗𝟏𝟕", "0\ufe0f\u20e34\ufe0f2917", "042\u3164917", "᪐᪔᪒᪙᪑᪗",
	} {
		if got := Digits(text); got != "042917" {
			t.Errorf("%+q gives %+q", text, got)
		}
	}
}

func TestLettersAndSignsAreKeptSoThatTheyAreRefused(t *testing.T) {
	if got := Digits("+O4 29\x0017"); got != "+O429\x0017" {
		t.Errorf("got %+q", got)
	}
}
