package hosted

import (
	"crypto/rand"
	"fmt"
	"html/template"
	"net/http"
	"strings"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/words"
)

// tiePrefix starts the name of the hidden field that each form begins with.
const tiePrefix = "form."

// Tie returns a form's first field. Its value is whom the form is shown to, and the rest of its name is random. That does two jobs:
//   - A browser tells forms apart by their first names, so Back puts nothing that was typed into the next person's form.
//   - The service knows a form that is sent again.
func (v *visit) Tie() template.HTML {
	return template.HTML(fmt.Sprintf(`<input type="hidden" name="%s%s" value="%s">`, tiePrefix, rand.Text(), v.person))
}

// sentTie returns that of the form that was sent.
func (v *visit) sentTie() (_ commands.Retry, shownTo string) {
	for name := range v.r.PostForm {
		if random, isTie := strings.CutPrefix(name, tiePrefix); isTie {
			return commands.Retry(random), v.typed(name)
		}
	}
	return "", ""
}

func (v *visit) retry() commands.Retry {
	retry, _ := v.sentTie()
	return retry
}

// WaysIn returns the fields of a form that sets a secret or chooses among factors.
// They keep an old tab from undoing a later change, removing a factor that it has not shown, or finishing a step of securing.
func (v *visit) WaysIn() template.HTML {
	return template.HTML(fmt.Sprintf(`<input type="hidden" name="ways" value="%s"><input type="hidden" name="round" value="%s">`,
		v.held.User.WaysIn(), recall[securing](v, secureCookie).Round))
}

func (v *visit) sentForm(retry commands.Retry) account.Form {
	return account.Form{Retry: retry, WaysIn: v.typed("ways")}
}

// forItsAccount stops a flow that is about one account, in a browser that is signed in to another.
func forItsAccount(p page) page {
	return func(v *visit) error {
		if !v.Flow.For.IsZero() && v.Flow.For != v.person {
			return show(v, "other_account", none{})
		}
		return p(v)
	}
}

// forItsPerson turns away a form that was not shown to whoever is signed in now.
func forItsPerson(p page) page {
	return func(v *visit) error {
		if _, shownTo := v.sentTie(); v.r.Method != http.MethodPost || v.person.IsZero() || shownTo == v.person.String() {
			return p(v)
		}
		return v.turnAway()
	}
}

// turnAway leads to a page that names the account which is signed in.
func (v *visit) turnAway() error {
	keep(v, flashCookie, flash{Refusal: v.Lang.Say(words.Key("refusal.other_person")) + "."}, flashLife)
	if v.Flow.App != nil {
		return v.redirect(v.linkIn(flow{App: v.Flow.App}, signInPath))
	}
	return v.redirect(v.PathPrefix + accountPath)
}

// fromOwnPage refuses a form that another site has sent, even one of the same domain.
func fromOwnPage(p page) page {
	var protection http.CrossOriginProtection
	return func(v *visit) error {
		if protection.Check(v.r) != nil && v.r.Header.Get("Origin") != v.Home.Scheme+"://"+v.Home.Host {
			return errForeignForm
		}
		return p(v)
	}
}

// question is a page that says what a change would do, and asks before it is made.
type question struct {
	Title, Lead, Button words.Text
	// SignsOut says that the change ends the other sessions.
	SignsOut bool
	// Field and Value go with the form.
	Field, Value string
	// AddedAt tells apart passkeys of one name.
	AddedAt time.Time
	// From is the page that leads here.
	From string
}
