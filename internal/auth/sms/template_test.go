package sms

import (
	"testing"

	"golang.org/x/text/language"
)

func TestTheTextIsInTheRequestsLanguageUnlessOnlyTheOperatorsOwnWillDo(t *testing.T) {
	for _, c := range []struct {
		wording Wording
		in      language.Tag
		want    string
	}{
		{Wording{Default: RussianTemplate}, language.Russian, "Код для входа в PIN: 042917. Никому его не сообщайте."},
		{Wording{Default: RussianTemplate}, language.English, "Your PIN sign-in code: 042917. Do not share it with anyone."},
		{Wording{Default: "Банк: {code}"}, language.English, "Банк: 042917"},
		{Wording{Default: "Банк: {code}", English: "Bank: {code}"}, language.English, "Bank: 042917"},
		{Wording{Default: "{code}", AutofillDomain: "app.example.com"}, language.Russian, "042917\n\n@app.example.com #042917"},
	} {
		if got := c.wording.render(Message{Code: "042917", Language: c.in}).Reveal(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestACodeForANewNumberDoesNotCallItselfOneToSignIn(t *testing.T) {
	got := Wording{Default: RussianTemplate}.render(Message{Code: "042917", Language: language.English, ForMove: true}).Reveal()
	if want := "Your code to move a PIN account to this number: 042917. Do not share it with anyone."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
