package phone

import (
	"slices"
	"testing"
)

func TestANumberIsReadHoweverItIsWritten(t *testing.T) {
	for _, c := range []struct {
		text string
		home Country
		want Number
	}{
		{"8 (912) 345-67-89", "RU", "+79123456789"}, {"0079123456789", "RU", "+79123456789"}, {"00 7 912 345 67 89", "US", "+79123456789"},
		{"(0044) 7400 123456", "RU", "+447400123456"}, {"8 10 44 7400 123456", "RU", "+447400123456"},
		{"+44 (0)7400 123456", "RU", "+447400123456"},
		{"+7\ufe0f912\ufe0f3456789", "RU", "+79123456789"}, {"\u202a＋७ ९१२ ३४५ ६७ ८९\u202c", "RU", "+79123456789"},
		{"+52 1 55 1234 5678", "RU", "+525512345678"}, {"00521 55 1234 5678", "RU", "+525512345678"},
		{"+52 55 1234 5678", "RU", "+525512345678"},
		{"07400 123456", "GB", "+447400123456"}, {"011 15 2345 6789", "AR", "+5491123456789"}, {"+79123456789", "GB", "+79123456789"},

		{"", "RU", ""}, {"00", "RU", ""}, {"+7 912 345 67 8", "RU", ""}, {"+7 912 CALL NOW", "RU", ""}, {"+79123456789#1", "RU", ""},
		{"+7912\x003456789", "RU", ""}, {"8 912 345 67 89", "DK", ""},
	} {
		if got, err := Parse(c.text, c.home); got != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%+q in %s: %s, %v", c.text, c.home, got.E164(), err)
		}
	}
}

func TestOnlyAnArgentineLineHasTwoSpellings(t *testing.T) {
	const mobile, bare Number = "+5491123456789", "+541123456789"
	for number, want := range map[Number][]Number{
		mobile: {mobile, bare, mobile}, bare: {bare, mobile, mobile},
		"+548001234567": {"+548001234567", "+548001234567"}, "+79123456789": {"+79123456789", "+79123456789"},
	} {
		if got := append(number.Spellings(), number.Canonical()); !slices.Equal(got, want) {
			t.Errorf("the spellings of %s, and the canonical one: %v", number.E164(), got)
		}
	}
}

func TestOnlyALineThatIsKnownNotToBeAMobileTakesNoSMS(t *testing.T) {
	for number, want := range map[Number]bool{
		"+79123456789": true, "+12025550123": true, "+525512345678": true, "+541123456789": true,
		"+78091234567": false, "+78001234567": false, "+74951234567": false, "+19002345678": false, "+442079460018": false,
	} {
		if number.MayTakeSMS() != want {
			t.Errorf("%s: want %t", number.E164(), want)
		}
	}
}
