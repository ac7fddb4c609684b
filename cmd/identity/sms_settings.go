package main

import (
	"os"

	"pin.internal/identity/internal/sms"
)

type smsSettings struct {
	SMSProvider string `env:"IDENTITY_SMS_PROVIDER" placeholder:"NAME" help:"print, which writes codes to standard output. Required."`
}

func (s smsSettings) check(c *check) sms.Sender {
	if c.given("SMS_PROVIDER", s.SMSProvider, "want print") {
		c.oneOf("SMS_PROVIDER", s.SMSProvider, "print")
	}
	return sms.Printer{Out: os.Stdout}
}
