package server

import (
	"cmp"
	"errors"
	"net/mail"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/notices"
)

type noticeSettings struct {
	Notices   string `env:"IDENTITY_NOTICES" default:"on" help:"on tells owners of new devices and of changes to how they sign in. off is for an operator who sends their own."`
	SMTPURL   string `name:"smtp-url" env:"IDENTITY_SMTP_URL" secret:"" placeholder:"URL" help:"The mail server, as smtp://USER:PASSWORD@HOST:587 with STARTTLS, or smtps://. Without it, owners are told only by SMS."`
	EmailFrom string `env:"IDENTITY_EMAIL_FROM" placeholder:"ADDRESS" help:"The address that mail comes from. Its name is IDENTITY_BRAND_NAME, unless you give one."`
}

func (s noticeSettings) check(c *settings.Check, config *app.Config, brand string) {
	config.Notices = c.OneOf("NOTICES", s.Notices, "on", "off") == "on"
	if s.SMTPURL+s.EmailFrom == "" || !c.Given("SMTP_URL", s.SMTPURL, "IDENTITY_EMAIL_FROM needs it") {
		return
	}
	server := settings.Parse(c, "SMTP_URL", s.SMTPURL, notices.ParseSMTP)
	from, err := mail.ParseAddress(s.EmailFrom)
	if err != nil {
		c.That("EMAIL_FROM", errors.New("want the address that mail comes from, such as security@example.com"))
		return
	}
	server.From = mail.Address{Name: cmp.Or(from.Name, brand), Address: from.Address}
	config.Mail = server
}
