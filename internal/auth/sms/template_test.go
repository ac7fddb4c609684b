package sms

import (
	"testing"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/words"
)

func speaking(tag string) words.Language {
	catalogue, _ := words.New(words.Operator{Brand: "Acme"}, language.English)
	return catalogue.In(tag)
}

func TestTheTextIsInTheRequestsLanguageUnlessOnlyTheOperatorsOwnWillDo(t *testing.T) {
	ru, en := Message{Language: speaking("ru")}, Message{Language: speaking("en")}
	for _, c := range []struct {
		wording Wording
		Message
		want string
	}{
		{Wording{}, ru, "Код для входа в Acme: 042917. Никому его не сообщайте."},
		{Wording{}, en, "Your Acme sign-in code: 042917. Do not share it with anyone."},
		{Wording{}, Message{Language: en.Language, App: "{code}"}, "Acme: your code for {code} is 042917. Do not share it with anyone."},
		{Wording{ForAll: "Банк: {code}"}, en, "Банк: 042917"},
		{Wording{ForAll: "Банк: {code}", English: "Bank: {code}"}, en, "Bank: 042917"},
		{Wording{ForAll: "{code}", AutofillDomain: "app.example.com"}, ru, "042917\n\n@app.example.com #042917"},
		{
			Wording{ForAll: "{code}"}, Message{Language: en.Language, ForMove: true},
			"Your code to move your Acme account to this number: 042917. Do not share it with anyone.",
		},
	} {
		c.Code = "042917"
		if got := c.wording.render(c.Message).Reveal(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
