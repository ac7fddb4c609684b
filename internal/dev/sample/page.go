package sample

import (
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const languageCookie = "sample_language"

//go:embed assets
var assets embed.FS

var pageTemplate = template.Must(template.ParseFS(assets, "assets/index.html"))

func loadTexts() (*i18n.Bundle, error) {
	texts := i18n.NewBundle(language.English)
	texts.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	for _, file := range []string{"assets/en.toml", "assets/ru.toml"} {
		if _, err := texts.LoadMessageFileFS(assets, file); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

// notice is worded when it is shown, in that page's language.
type notice struct {
	ID     string
	Amount int
}

type page struct {
	// Held is nil unless someone is signed in.
	Held      *session
	Leaving   bool
	Notice    notice
	Key       string
	Portfolio portfolio

	Brand, AccountURL string
	Language          language.Tag
	texts             *i18n.Localizer
}

// T words a text, which may name the notice's amount.
func (p page) T(id string) (string, error) {
	return p.texts.Localize(&i18n.LocalizeConfig{MessageID: id, TemplateData: struct{ Amount string }{p.Dollars(p.Notice.Amount)}})
}

// Dollars groups the digits as the page's language does.
func (p page) Dollars(amount int) string {
	return message.NewPrinter(p.Language).Sprintf("$%d", amount)
}

func (s *site) show(w http.ResponseWriter, r *http.Request, status int, p page) error {
	p.Brand, p.AccountURL = s.Brand, strings.TrimSuffix(s.provider.GetEndSessionEndpoint(), "/oauth/logout")+"/account"
	if chosen := cookie(r, languageCookie); chosen != "" {
		p.AccountURL += "?ui_locales=" + url.QueryEscape(chosen)
	}
	p.texts = i18n.NewLocalizer(s.texts, cookie(r, languageCookie), r.Header.Get("Accept-Language"), s.Language.String())
	_, p.Language, _ = p.texts.LocalizeWithTag(&i18n.LocalizeConfig{MessageID: "SignIn"}) // each language has it
	w.WriteHeader(status)
	return pageTemplate.Execute(w, p)
}

func chooseLanguage(w http.ResponseWriter, r *http.Request) error {
	setCookie(w, languageCookie, language.Make(r.PathValue("tag")).String(), month)
	return goHome(w, r)
}

func goHome(w http.ResponseWriter, r *http.Request) error {
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}
