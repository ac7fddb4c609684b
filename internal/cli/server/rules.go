package server

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/platform/geo"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/user"
)

const tenYears = 10 * 365 * 24 * time.Hour

// ruleSettings are those that dev and serve share.
type ruleSettings struct {
	Audience          string `env:"IDENTITY_AUDIENCE" default:"pin" help:"The aud of users' access tokens."`
	AccessTTL         string `env:"IDENTITY_ACCESS_TTL" default:"15m" help:"Life of an access token, 15m at most."`
	RefreshGrace      string `env:"IDENTITY_REFRESH_GRACE" default:"10s" help:"How long a rotated refresh token is still answered."`
	SessionIdleTTL    string `env:"IDENTITY_SESSION_IDLE_TTL" default:"720h" help:"A session ends this long after its last refresh."`
	SessionMaxTTL     string `env:"IDENTITY_SESSION_MAX_TTL" default:"2160h" help:"A session ends this long after its sign-in."`
	CodeTTL           string `env:"IDENTITY_CODE_TTL" default:"5m" help:"Life of an SMS code."`
	Lockout           string `env:"IDENTITY_LOCKOUT" default:"15m" help:"How long ten wrong PINs or passwords lock sign-in."`
	Probation         string `env:"IDENTITY_PROBATION" default:"72h" help:"How long a new device that has shown one proof must stay signed in to be trusted, if no trusted one is used. 0 trusts each at its sign-in."`
	ForgetUnusedAfter string `env:"IDENTITY_FORGET_UNUSED_AFTER" default:"720h" help:"Erase a number that never signed in so long after its last request for a code: 24h or more, or never."`
	AuthenticatorName string `env:"IDENTITY_AUTHENTICATOR_NAME" placeholder:"NAME" help:"The name that authenticator apps and passkey managers show. By default the brand's."`
	GeoIPFiles        string `name:"geoip-files" env:"IDENTITY_GEOIP_FILES" placeholder:"PATH,..." help:"Files in MaxMind's database format, such as a City and an ASN one, which say where an address is. They are read at the start."`
	CachedUsers       string `env:"IDENTITY_CACHED_USERS" default:"20000" help:"How many users' state a replica keeps in memory."`

	Wording     wordingSettings `embed:""`
	TestNumbers TestNumbers     `embed:""`
	Access      accessSettings  `embed:""`
	Passkeys    passkeySettings `embed:""`
	Staff       staffSettings   `embed:""`
	Brand       brandSettings   `embed:""`
	Notices     noticeSettings  `embed:""`
}

func (s ruleSettings) check(c *settings.Check) app.Config {
	c.Given("AUDIENCE", s.Audience, "want a name such as pin")
	config := app.Config{
		Tokens: token.Config{Audience: s.Audience, AccessTTL: c.Duration("ACCESS_TTL", s.AccessTTL, time.Second, accesstoken.MaxLifetime)},
		Policy: user.Policy{
			CodeTTL:        c.Duration("CODE_TTL", s.CodeTTL, time.Second, time.Hour),
			Lockout:        c.Duration("LOCKOUT", s.Lockout, time.Second, tenYears),
			Probation:      c.Duration("PROBATION", s.Probation, 0, tenYears),
			RefreshGrace:   c.Duration("REFRESH_GRACE", s.RefreshGrace, 0, accesstoken.MaxLifetime),
			SessionIdleTTL: c.Duration("SESSION_IDLE_TTL", s.SessionIdleTTL, time.Second, tenYears),
			SessionMaxTTL:  c.Duration("SESSION_MAX_TTL", s.SessionMaxTTL, time.Second, tenYears),
		},
		SMSWording:  s.Wording.check(c),
		TestNumbers: s.TestNumbers.Check(c),
		CachedUsers: c.Count("CACHED_USERS", s.CachedUsers),
		Staff:       s.Staff.check(c),
		StaffLimits: s.Staff.limits(c),
		Findings:    true,
	}
	for path := range strings.SplitSeq(s.GeoIPFiles, ",") { // a path may hold spaces
		if path = strings.TrimSpace(path); path != "" {
			config.Atlas = append(config.Atlas, settings.Parse(c, "GEOIP_FILES", path, geo.Open))
		}
	}
	if strings.Contains(s.AuthenticatorName, ":") {
		c.That("AUTHENTICATOR_NAME", errors.New("want a name without a colon, at which apps would cut it"))
	}
	brand := strings.TrimSpace(s.Brand.BrandName)
	config.AuthenticatorName = cmp.Or(strings.TrimSpace(s.AuthenticatorName), strings.ReplaceAll(brand, ":", ""))
	config.Passkeys = s.Passkeys.check(c, config.AuthenticatorName)
	if !settings.IsWord(s.ForgetUnusedAfter, "never") { // under a day, a number would get its codes for the day again
		config.ForgetUnusedAfter = c.Duration("FORGET_UNUSED_AFTER", cmp.Or(s.ForgetUnusedAfter, "720h"), 24*time.Hour, tenYears)
	}
	var err error
	if config.Traces, err = telemetry.NewTraces(context.Background()); err != nil {
		c.Add(err)
	}
	s.Access.check(c, &config)
	s.Brand.check(c, &config)
	s.Notices.check(c, &config, brand)
	return config
}
