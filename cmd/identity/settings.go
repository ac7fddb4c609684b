package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"time"

	"pin.internal/identity/internal/accesstoken"
	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/database"
	"pin.internal/identity/internal/eventstore/esdb"
	"pin.internal/identity/internal/keyring"
	"pin.internal/identity/internal/seal"
	"pin.internal/identity/internal/secret"
	"pin.internal/identity/internal/sms"
	"pin.internal/identity/internal/telemetry"
	"pin.internal/identity/internal/token"
	"pin.internal/identity/internal/user"
)

const tenYears = 10 * 365 * 24 * time.Hour

type databaseSettings struct {
	DatabaseURL string `env:"IDENTITY_DATABASE_URL" placeholder:"URL" help:"Postgres connection string. Required."`
	MasterKey   string `env:"IDENTITY_MASTER_KEY" placeholder:"KEY" help:"32 random bytes in base64 that wrap every other key. Required."`
}

func (s databaseSettings) check(c *check) (master *seal.Box) {
	var err error
	if c.given("DATABASE_URL", s.DatabaseURL, "want postgres://user:password@host:5432/database") {
		_, err = database.ParseURL(s.DatabaseURL)
		c.that("DATABASE_URL", err)
	}
	if c.given("MASTER_KEY", s.MasterKey, "make one with `openssl rand -base64 32`, and keep it safe") {
		master, err = keyring.ParseMasterKey(secret.Text(s.MasterKey))
		c.that("MASTER_KEY", err)
	}
	return master
}

// withStores checks the settings, together with what c holds, and runs use on the open stores.
func (s databaseSettings) withStores(ctx context.Context, c *check, use func(*app.Stores) error) error {
	return s.withStoresAt(ctx, c, time.Now, use)
}

func (s databaseSettings) withStoresAt(ctx context.Context, c *check, now func() time.Time, use func(*app.Stores) error) error {
	master := s.check(c)
	if err := c.err(); err != nil {
		return err
	}
	stores, err := app.OpenStores(ctx, s.DatabaseURL, master, now)
	if err != nil {
		return err
	}
	defer stores.Close()
	return use(stores)
}

type eventStoreSettings struct {
	EventstoreURL string `env:"IDENTITY_EVENTSTORE_URL" placeholder:"URL" help:"Where the event log is: esdb://..., or the word postgres. Required."`
}

func (s eventStoreSettings) check(c *check) {
	if c.given("EVENTSTORE_URL", s.EventstoreURL, "want esdb://host:2113, or the word postgres") && s.EventstoreURL != app.PostgresEventStore {
		c.that("EVENTSTORE_URL", esdb.CheckURL(s.EventstoreURL))
	}
}

// ruleSettings are those that dev and serve share.
type ruleSettings struct {
	Audience       string `env:"IDENTITY_AUDIENCE" default:"pin" help:"The aud of users' access tokens."`
	AccessTTL      string `env:"IDENTITY_ACCESS_TTL" default:"15m" help:"Life of an access token, 15m at most."`
	RefreshGrace   string `env:"IDENTITY_REFRESH_GRACE" default:"10s" help:"How long a rotated refresh token is still answered."`
	SessionIdleTTL string `env:"IDENTITY_SESSION_IDLE_TTL" default:"720h" help:"A session ends this long after its last refresh."`
	SessionMaxTTL  string `env:"IDENTITY_SESSION_MAX_TTL" default:"2160h" help:"A session ends this long after its sign-in."`
	CodeTTL        string `env:"IDENTITY_CODE_TTL" default:"5m" help:"Life of an SMS code."`
	Lockout        string `env:"IDENTITY_LOCKOUT" default:"15m" help:"How long ten wrong PINs or passwords lock sign-in."`
	SMSTemplate    string `env:"IDENTITY_SMS_TEMPLATE" default:"Код для входа в PIN: {code}. Никому его не сообщайте." help:"Text of the SMS."`
	CachedUsers    string `env:"IDENTITY_CACHED_USERS" default:"20000" help:"How many users' state a replica keeps in memory."`

	Access accessSettings `embed:""`
}

func (s ruleSettings) check(c *check, defaultRateLimits string) app.Config {
	c.given("AUDIENCE", s.Audience, "want a name such as pin")
	c.that("SMS_TEMPLATE", sms.Template(s.SMSTemplate).Validate())
	config := app.Config{
		Tokens: token.Config{Audience: s.Audience, AccessTTL: c.duration("ACCESS_TTL", s.AccessTTL, time.Second, accesstoken.MaxLifetime)},
		Policy: user.Policy{
			CodeTTL:        c.duration("CODE_TTL", s.CodeTTL, time.Second, time.Hour),
			Lockout:        c.duration("LOCKOUT", s.Lockout, time.Second, tenYears),
			RefreshGrace:   c.duration("REFRESH_GRACE", s.RefreshGrace, 0, accesstoken.MaxLifetime),
			SessionIdleTTL: c.duration("SESSION_IDLE_TTL", s.SessionIdleTTL, time.Second, tenYears),
			SessionMaxTTL:  c.duration("SESSION_MAX_TTL", s.SessionMaxTTL, time.Second, tenYears),
		},
		SMSTemplate: sms.Template(s.SMSTemplate),
		CachedUsers: c.count("CACHED_USERS", s.CachedUsers),
	}
	var err error
	if config.Traces, err = telemetry.NewTraces(context.Background()); err != nil {
		c.faults = append(c.faults, "  "+err.Error())
	}
	s.Access.check(c, &config, defaultRateLimits)
	return config
}

func checkHTTPURL(value string) error {
	if u, err := url.Parse(value); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("want an http:// or https:// URL")
	}
	return nil
}

func checkAddress(value string) error {
	_, port, err := net.SplitHostPort(value)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return fmt.Errorf("got %q, want host:port", value)
	}
	return nil
}
