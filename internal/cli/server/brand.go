package server

import (
	"errors"
	"strings"
	"unicode"

	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/http/hosted"
)

type brandSettings struct {
	BrandName     string `env:"IDENTITY_BRAND_NAME" default:"PIN" help:"The name on the hosted pages and in the messages to owners."`
	BrandColor    string `env:"IDENTITY_BRAND_COLOR" default:"#2a5bd0" help:"The colour of their buttons, in hex. Text stays readable with any."`
	BrandLogoFile string `env:"IDENTITY_BRAND_LOGO_FILE" placeholder:"PATH" help:"Their logo: an SVG, PNG, JPEG or WebP file of at most 512 KiB."`
}

func (s brandSettings) check(c *settings.Check) hosted.Brand {
	brand := hosted.Brand{Name: strings.TrimSpace(s.BrandName), Colour: settings.Parse(c, "BRAND_COLOR", s.BrandColor, hosted.ParseColour)}
	if strings.ContainsFunc(brand.Name, unicode.IsControl) {
		c.That("BRAND_NAME", errors.New("want one line of text"))
	}
	if c.Given("BRAND_NAME", brand.Name, "want the name that people know you by"); s.BrandLogoFile != "" {
		brand.Logo = settings.Parse(c, "BRAND_LOGO_FILE", s.BrandLogoFile, hosted.ReadLogo)
	}
	return brand
}
