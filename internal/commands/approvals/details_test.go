package approvals

import (
	"strings"
	"testing"
)

const payment = `[{"type":"payment","amount":"1250.50","currency":"EUR","payee":{"name":"Anna","account":"DE89"}}]`

func TestDetailsAreTakenOnlyIfEachPartIsKnownAndPlainToSee(t *testing.T) {
	for _, c := range []struct{ old, changed, refusal string }{
		{"Anna", "Анна Ёлкина-Ô’Hara 山田", ""}, {"Anna", `דוד לוי 2`, ""}, {"Anna", `Cohen כהן`, ""}, {"Anna", `5\u00a0Stars <b>`, ""},
		{"1250.50", "0.000000000000000001", ""}, {payment, ` [ {"text": "Close my account", "type": "action"} ]`, ""},

		{payment, "", "JSON array"}, {payment, "[]", "exactly one"}, {payment, "[null]", "the type"}, {"]", `,{}]`, "exactly one"},
		{payment, payment[1 : len(payment)-1], "JSON array"}, {`"currency"`, `"amount":"1","currency"`, "repeated"},
		{"payment", "transfer", "the type"}, {"payment", "action", "nothing else"}, {`"currency"`, `"text":"","currency"`, "nothing else"},
		{`"amount"`, `"Amount"`, "field Amount is unknown"}, {`"name"`, `"i\"d":"","name"`, "field i%22d is unknown"},
		{`"1250.50"`, "1250.50", "a string"}, {`,"account":"DE89"`, "", "payee.account"}, {"EUR", "eur", "currency"},
		{"1250.50", "0.00", "above zero"}, {"1250.50", "-1", "amount"}, {"1250.50", "1e3", "amount"}, {"1250.50", "01", "amount"},
		{"1250.50", "1,250", "amount"}, {"1250.50", "١٢", "amount"}, {"1250.50", `1\n`, "amount"},
		{"Anna", strings.Repeat("я", 141), "1 to 140"}, {"Anna", "An\xffna", "JSON array"}, {"Anna", `\ud800`, "JSON array"},
		{"Anna", `An\u202ena`, "U+202E"}, {"Anna", `An\u200bna`, "U+200B"}, {"Anna", `An\nna`, "U+000A"}, {"Anna", `\u3164`, "U+3164"},
		{"Anna", `A\ufe0f`, "U+FE0F"}, {"Anna", `A\u2800`, "U+2800"}, {"Anna", `A\u034f`, "U+034F"}, {"Anna", `A\u2003B`, "U+2003"},
		{"Anna", `A\udb40\udc41`, "U+E0041"}, {"Anna", `A\ue000`, "U+E000"}, {"Anna", "Anna ", "space"}, {"Anna", `A \u00a0B`, "space"},
		{"Anna", `A\u0301\u0301\u0301\u0301`, "combining"}, {"Anna", `Flat 12 \u05c0 34`, "reorder"}, {"Anna", `\u05c0 12 34`, "reorder"},
		{"DE89", `12 \u05d0 34`, "reorder"},
	} {
		_, err := ReadDetails([]byte(strings.Replace(payment, c.old, c.changed, 1)))
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %v, want %q", c.changed, err, c.refusal)
		}
	}
}
