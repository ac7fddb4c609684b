package server

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/cli/settings"
	apihttp "pin.internal/identity/internal/http"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/throttle"
)

// accessSettings say who may come in, and how often.
type accessSettings struct {
	Registration      string `env:"IDENTITY_REGISTRATION" default:"open" help:"open, or invite-only."`
	PinSignIn         string `env:"IDENTITY_PIN_SIGN_IN" default:"any-device" help:"Where a PIN works: any-device, or known-device."`
	DefaultCountry    string `env:"IDENTITY_DEFAULT_COUNTRY" default:"${country}" help:"The country of a number that is typed without a country code."`
	SMSCountries      string `env:"IDENTITY_SMS_COUNTRIES" placeholder:"RU,KZ,..." help:"Countries that codes go to, besides the default one and existing accounts. Or all, which is what dev takes."`
	RateLimits        string `env:"IDENTITY_RATE_LIMITS" placeholder:"on|off" help:"Throttles: on under serve, off under dev. Attempt limits and lockout always hold."`
	AddressLimit      string `env:"IDENTITY_ADDRESS_LIMIT" default:"600/1m" help:"Anonymous requests per address and route, per replica."`
	AddressSMSLimit   string `env:"IDENTITY_ADDRESS_SMS_LIMIT" default:"60/1h" help:"Requests for a code per address, per replica."`
	RefreshLimit      string `env:"IDENTITY_REFRESH_LIMIT" default:"30/1m" help:"Refreshes per device, per replica."`
	UserWriteLimit    string `env:"IDENTITY_USER_WRITE_LIMIT" default:"60/1m" help:"Changes that one user makes to their account, per replica. Ending a device does not count."`
	AddressGuessLimit string `env:"IDENTITY_ADDRESS_GUESS_LIMIT" default:"${address_guesses}" help:"Wrong PINs and passwords of unknown devices per address, across accounts and replicas. A device id gets half, and a network up to ten times as many."`
	GuessBudget       string `env:"IDENTITY_GUESS_BUDGET" default:"${guesses}" help:"The same for all addresses together. Allow 250 an hour for each million people who sign in daily."`
	SMSBudget         string `env:"IDENTITY_SMS_BUDGET" default:"10000/1h" help:"Codes sent by all replicas together."`
	NoticeBudget      string `env:"IDENTITY_NOTICE_BUDGET" default:"10000/1h" help:"The same for SMS that tell owners of new devices and changes. Those past it wait."`
	TrustedProxies    string `env:"IDENTITY_TRUSTED_PROXIES" placeholder:"CIDR,...|none" help:"Proxies whose X-Forwarded-For counts, or none. Required, except under dev."`
	CORSOrigins       string `env:"IDENTITY_CORS_ORIGINS" placeholder:"ORIGIN,..." help:"Other origins whose pages may call the API. By default none."`
}

func (s accessSettings) check(c *settings.Check, config *app.Config) {
	config.Policy.InviteOnly = c.OneOf("REGISTRATION", s.Registration, "open", "invite-only") == "invite-only"
	config.Policy.PinOnKnownDevices = c.OneOf("PIN_SIGN_IN", s.PinSignIn, "any-device", "known-device") == "known-device"
	config.Policy.Throttle = c.OneOf("RATE_LIMITS", cmp.Or(s.RateLimits, "on"), "on", "off") == "on"
	limits := app.Limits{
		Address:        settings.Parse(c, "ADDRESS_LIMIT", s.AddressLimit, throttle.ParseRate),
		AddressSMS:     settings.Parse(c, "ADDRESS_SMS_LIMIT", s.AddressSMSLimit, throttle.ParseRate),
		Refresh:        settings.Parse(c, "REFRESH_LIMIT", s.RefreshLimit, throttle.ParseRate),
		UserWrites:     settings.Parse(c, "USER_WRITE_LIMIT", s.UserWriteLimit, throttle.ParseRate),
		AddressGuesses: settings.Parse(c, "ADDRESS_GUESS_LIMIT", s.AddressGuessLimit, throttle.ParseRate),
		Guesses:        settings.Parse(c, "GUESS_BUDGET", s.GuessBudget, throttle.ParseRate),
		SMS:            settings.Parse(c, "SMS_BUDGET", s.SMSBudget, throttle.ParseRate),
		Notices:        settings.Parse(c, "NOTICE_BUDGET", s.NoticeBudget, throttle.ParseRate),
	}
	if config.Policy.Throttle {
		config.Limits = limits
	}
	config.DefaultCountry = settings.Parse(c, "DEFAULT_COUNTRY", s.DefaultCountry, phone.ParseCountry)
	if !settings.IsWord(s.SMSCountries, "all") {
		config.Countries = append(settings.ParseList(c, "SMS_COUNTRIES", s.SMSCountries, phone.ParseCountry), config.DefaultCountry)
	}
	proxies := strings.Join(settings.Split(s.TrustedProxies), "")
	if c.Given("TRUSTED_PROXIES", proxies, "want the proxies in front, such as 10.0.0.0/8, or none") && !settings.IsWord(proxies, "none") {
		config.TrustedProxies = settings.ParseList(c, "TRUSTED_PROXIES", s.TrustedProxies, parseNetwork)
	}
	config.CORSOrigins = settings.ParseList(c, "CORS_ORIGINS", s.CORSOrigins, apihttp.ParseOrigin)
}

// forDev fills in what suits a service that is on loopback and sends nothing.
func (s accessSettings) forDev() accessSettings {
	s.RateLimits, s.SMSCountries, s.TrustedProxies = cmp.Or(s.RateLimits, "off"), cmp.Or(s.SMSCountries, "all"), cmp.Or(s.TrustedProxies,
		"none")
	return s
}

func parseNetwork(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Unmap().Prefix(address.Unmap().BitLen())
	}
	network, err := netip.ParsePrefix(text)
	if err != nil {
		return network, fmt.Errorf("got %q, want an address or a network such as 10.0.0.0/8", text)
	}
	return network, nil
}
