package server

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/cli/settings"
)

type smsSettings struct {
	SMSProvider        string `env:"IDENTITY_SMS_PROVIDER" placeholder:"NAME[,NAME]" help:"webhook, twilio, or both in the order of preference. Or print, which writes codes to standard output and needs an issuer on loopback. Required."`
	SMSWebhookURL      string `env:"IDENTITY_SMS_WEBHOOK_URL" secret:"" placeholder:"URL" help:"Where the webhook provider posts."`
	SMSWebhookSecret   string `env:"IDENTITY_SMS_WEBHOOK_SECRET" secret:"" placeholder:"whsec_..." help:"The Standard Webhooks secret that it signs with."`
	TwilioAccountSID   string `env:"IDENTITY_TWILIO_ACCOUNT_SID" placeholder:"AC..." help:"The Twilio account."`
	TwilioAuthToken    string `env:"IDENTITY_TWILIO_AUTH_TOKEN" secret:"" placeholder:"SECRET" help:"Its auth token."`
	TwilioAPIKeySID    string `env:"IDENTITY_TWILIO_API_KEY_SID" placeholder:"SK..." help:"An API key of the account, to use in place of the auth token."`
	TwilioAPIKeySecret string `env:"IDENTITY_TWILIO_API_KEY_SECRET" secret:"" placeholder:"SECRET" help:"That key's secret."`
	TwilioFrom         string `env:"IDENTITY_TWILIO_FROM" placeholder:"SENDER" help:"A number, a sender name or a Messaging Service SID."`
	TwilioURL          string `env:"IDENTITY_TWILIO_URL" default:"https://api.twilio.com" help:"The base URL of Twilio's API."`
}

func (s smsSettings) check(c *settings.Check, issuer string) (providers []sms.Provider) {
	names := settings.Split(strings.ToLower(s.SMSProvider))
	c.Given("SMS_PROVIDER", strings.Join(names, ""), "want webhook, twilio or print")
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			c.That("SMS_PROVIDER", fmt.Errorf("%s is named twice", name))
		}
		providers = append(providers, sms.Provider{Name: name, Sender: s.sender(c, name, issuer)})
	}
	return providers
}

func (s smsSettings) sender(c *settings.Check, name, issuer string) sms.Sender {
	switch c.OneOf("SMS_PROVIDER", name, "webhook", "twilio", "print") {
	case "webhook":
		c.That("SMS_WEBHOOK_URL", settings.HTTPURL(s.SMSWebhookURL))
		webhook, err := sms.NewWebhook(s.SMSWebhookURL, secret.Text(s.SMSWebhookSecret))
		c.That("SMS_WEBHOOK_SECRET", err)
		return webhook
	case "twilio":
		return s.twilio(c)
	case "print":
		if !isOnLoopback(issuer) {
			c.That("SMS_PROVIDER", errors.New("print writes live codes into the log, so it needs an IDENTITY_ISSUER on loopback"))
		}
	}
	return sms.Printer{Out: os.Stdout}
}

func isOnLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback())
}

func (s smsSettings) twilio(c *settings.Check) sms.Twilio {
	c.Given("TWILIO_ACCOUNT_SID", s.TwilioAccountSID, "Twilio needs it")
	c.Given("TWILIO_FROM", s.TwilioFrom, "Twilio needs it")
	c.That("TWILIO_URL", settings.HTTPURL(s.TwilioURL))
	if s.TwilioAPIKeySID+s.TwilioAPIKeySecret == "" {
		c.Given("TWILIO_AUTH_TOKEN", s.TwilioAuthToken, "Twilio needs it, or an API key")
	} else {
		c.Given("TWILIO_API_KEY_SID", s.TwilioAPIKeySID, "an API key needs it")
		c.Given("TWILIO_API_KEY_SECRET", s.TwilioAPIKeySecret, "an API key needs it")
	}
	return sms.Twilio{
		URL: s.TwilioURL, AccountSID: s.TwilioAccountSID, From: s.TwilioFrom,
		KeySID: s.TwilioAPIKeySID, Secret: secret.Text(cmp.Or(s.TwilioAPIKeySecret, s.TwilioAuthToken)),
	}
}

type wordingSettings struct {
	SMSTemplate       string `env:"IDENTITY_SMS_TEMPLATE" placeholder:"TEXT" help:"Text of the SMS with a code to sign in, in place of the catalogue's in every language. It must contain {code}."`
	SMSTemplateEn     string `env:"IDENTITY_SMS_TEMPLATE_EN" placeholder:"TEXT" help:"The same for English alone. It goes before the text above."`
	SMSAutofillDomain string `env:"IDENTITY_SMS_AUTOFILL_DOMAIN" placeholder:"HOST" help:"The host of your sign-in page. It adds the last line from which phones and browsers fill the code in."`
}

func (s wordingSettings) check(c *settings.Check) (wording sms.Wording) {
	wording.ForAll = settings.Parse(c, "SMS_TEMPLATE", s.SMSTemplate, sms.ParseTemplate)
	wording.English = settings.Parse(c, "SMS_TEMPLATE_EN", s.SMSTemplateEn, sms.ParseTemplate)
	var err error
	if wording.AutofillDomain, err = idna.Lookup.ToASCII(s.SMSAutofillDomain); err != nil {
		c.That("SMS_AUTOFILL_DOMAIN", fmt.Errorf("got %q, want a host such as app.example.com, without a scheme or port",
			s.SMSAutofillDomain))
	}
	return wording
}

// TestNumbers lists the numbers that sign in with a fixed code.
type TestNumbers struct {
	SMSTestNumbers string `env:"IDENTITY_SMS_TEST_NUMBERS" secret:"" placeholder:"+NUMBER:CODE,..." help:"Numbers that sign in with a fixed code and get no SMS, for app-store reviewers. By default none."`
}

// Check reads the list.
func (s TestNumbers) Check(c *settings.Check) sms.TestNumbers {
	return settings.Parse(c, "SMS_TEST_NUMBERS", s.SMSTestNumbers, sms.ParseTestNumbers)
}
