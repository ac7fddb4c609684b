package server

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/http/hosted"
	"pin.internal/identity/internal/words"
)

// brandSettings say how the service looks and sounds to customers.
type brandSettings struct {
	BrandName       string `env:"IDENTITY_BRAND_NAME" default:"PIN" help:"The name on the hosted pages, and in every SMS and mail."`
	BrandColor      string `env:"IDENTITY_BRAND_COLOR" default:"#2a5bd0" help:"The colour of the pages' buttons, in hex. Text stays readable with any."`
	BrandLogoFile   string `env:"IDENTITY_BRAND_LOGO_FILE" placeholder:"PATH" help:"The pages' logo: an SVG, PNG, JPEG or WebP file of at most 512 KiB."`
	SupportURL      string `env:"IDENTITY_SUPPORT_URL" placeholder:"URL" help:"How customers reach your support: the URL of a page, or a mailto: or tel: one. The pages link to it, and messages name it."`
	DefaultLanguage string `env:"IDENTITY_DEFAULT_LANGUAGE" placeholder:"TAG" help:"The language of those who ask for none that is spoken. By default ru if the default country is Russia, and en elsewhere."`
	MessagesDir     string `env:"IDENTITY_MESSAGES_DIR" placeholder:"PATH" help:"A folder of files such as de.toml, which override texts or add a language. They are read at the start."`
}

// check needs the default country.
func (s brandSettings) check(c *settings.Check, config *app.Config) {
	config.Brand.Colour = settings.Parse(c, "BRAND_COLOR", s.BrandColor, hosted.ParseColour)
	if s.BrandLogoFile != "" {
		config.Brand.Logo = settings.Parse(c, "BRAND_LOGO_FILE", s.BrandLogoFile, hosted.ReadLogo)
	}
	operator := words.Operator{Brand: strings.TrimSpace(s.BrandName), Support: strings.TrimSpace(s.SupportURL)}
	c.Given("BRAND_NAME", operator.Brand, "want the name that people know you by")
	if strings.ContainsFunc(operator.Brand, unicode.IsControl) {
		c.That("BRAND_NAME", errors.New("want one line of text"))
	}
	c.That("SUPPORT_URL", checkSupportURL(operator.Support))
	if s.MessagesDir != "" {
		operator.Texts = settings.Parse(c, "MESSAGES_DIR", s.MessagesDir, words.ReadDir)
	}
	config.Words = settings.Parse(c, "DEFAULT_LANGUAGE", strings.TrimSpace(s.DefaultLanguage), func(text string) (*words.Catalogue, error) {
		if config.DefaultCountry == "RU" {
			text = cmp.Or(text, "ru")
		}
		tag, err := language.Parse(cmp.Or(text, "en"))
		if err != nil {
			return nil, fmt.Errorf("got %q, want a language's tag such as en", text)
		}
		return words.New(operator, tag)
	})
}

var supportURL = regexp.MustCompile(`(?i)^(https?://[^\s/@:][^\s/@]*(/\S*)?|mailto:[^\s/@]+@\S+|tel:\+?\(?\d[\d().-]+(;\S+)?)$`)

func checkSupportURL(text string) error {
	if _, err := url.Parse(text); text != "" && (err != nil || !supportURL.MatchString(text)) {
		return errors.New("want one such as https://example.com/help, mailto:help@example.com or tel:+4930123456")
	}
	return nil
}
