package cli

import (
	"os"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/sms"
)

type smsSettings struct {
	SMSProvider      string `env:"IDENTITY_SMS_PROVIDER" placeholder:"NAME" help:"webhook, twilio, or print, which writes codes to standard output. Required."`
	SMSWebhookURL    string `env:"IDENTITY_SMS_WEBHOOK_URL" placeholder:"URL" help:"Where the webhook provider posts."`
	SMSWebhookSecret string `env:"IDENTITY_SMS_WEBHOOK_SECRET" placeholder:"whsec_..." help:"The Standard Webhooks secret that it signs with."`
	TwilioAccountSID string `env:"IDENTITY_TWILIO_ACCOUNT_SID" placeholder:"AC..." help:"The Twilio account."`
	TwilioAuthToken  string `env:"IDENTITY_TWILIO_AUTH_TOKEN" placeholder:"SECRET" help:"Its auth token."`
	TwilioFrom       string `env:"IDENTITY_TWILIO_FROM" placeholder:"SENDER" help:"A number, a sender name or a Messaging Service SID."`
	TwilioURL        string `env:"IDENTITY_TWILIO_URL" default:"https://api.twilio.com" help:"The base URL of Twilio's API."`
}

func (s smsSettings) check(c *check) sms.Sender {
	if !c.given("SMS_PROVIDER", s.SMSProvider, "want webhook, twilio or print") {
		return nil
	}
	switch c.oneOf("SMS_PROVIDER", s.SMSProvider, "webhook", "twilio", "print") {
	case "webhook":
		c.that("SMS_WEBHOOK_URL", checkHTTPURL(s.SMSWebhookURL))
		webhook, err := sms.NewWebhook(s.SMSWebhookURL, secret.Text(s.SMSWebhookSecret))
		c.that("SMS_WEBHOOK_SECRET", err)
		return webhook
	case "twilio":
		c.given("TWILIO_ACCOUNT_SID", s.TwilioAccountSID, "Twilio needs it")
		c.given("TWILIO_AUTH_TOKEN", s.TwilioAuthToken, "Twilio needs it")
		c.given("TWILIO_FROM", s.TwilioFrom, "Twilio needs it")
		c.that("TWILIO_URL", checkHTTPURL(s.TwilioURL))
		return sms.Twilio{URL: s.TwilioURL, AccountSID: s.TwilioAccountSID, AuthToken: secret.Text(s.TwilioAuthToken), From: s.TwilioFrom}
	default:
		return sms.Printer{Out: os.Stdout}
	}
}
