// Package app wires the service together. `identity serve`, `identity dev` and the tests all run this.
package app

import (
	"log/slog"
	"net/netip"
	"net/url"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	apihttp "pin.internal/identity/internal/http"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/internal/user"
)

// hashQueuePerCore is about two seconds of Argon2id, well within a request's deadline.
const hashQueuePerCore = 48

// Config is the service's settings, checked.
type Config struct {
	Policy         user.Policy
	Tokens         token.Config
	Kafka          relay.Kafka
	SMS            sms.Sender
	SMSWording     sms.Wording
	TestNumbers    sms.TestNumbers
	DefaultCountry phone.Country
	Countries      []phone.Country
	Limits         Limits
	TrustedProxies []netip.Prefix
	CORSOrigins    []apihttp.Origin
	// Passkeys is nil while they are off.
	Passkeys          *passkey.Site
	AuthenticatorName string
	// ForgetUnusedAfter is how long a number that never signed in is kept. Zero keeps it.
	ForgetUnusedAfter time.Duration
	// ArchiveOlderThan schedules archiving, unless it is zero.
	ArchiveOlderThan time.Duration
	// ShutdownDelay is how long the replica goes on serving, though not ready, once it is told to stop.
	ShutdownDelay time.Duration
	CachedUsers   int
	Log           *slog.Logger
	Traces        *sdktrace.TracerProvider
	// Dev adds /dev/sms and drops Secure from the cookie. No setting turns it on.
	Dev bool
	// AnyClock lets the clock differ from Postgres's, for a caller that moves it. No setting turns it on.
	AnyClock bool
}

// Limits are the throttles beside the per-number budgets. A zero one is off.
type Limits struct {
	Address, AddressSMS, Refresh, UserWrites, SMS throttle.Rate
}

// App is one replica.
type App struct {
	stores  *Stores
	server  *web.Server
	api     apihttp.API
	relay   relay.Relay
	record  recovery.Record
	metrics *telemetry.Metrics
	traces  *sdktrace.TracerProvider
	log     *slog.Logger

	forgetAfter, archiveAfter, shutdownDelay time.Duration
	anyClock                                 bool
	reading                                  atomic.Pointer[reading]
	// stopping is set from the signal on.
	stopping atomic.Bool
}

// New builds a replica on open stores.
func New(stores *Stores, config Config) *App {
	var inbox *sms.Inbox
	if config.Dev {
		inbox = sms.NewInbox(config.SMS)
		config.SMS = inbox
	}
	var (
		cores      = runtime.GOMAXPROCS(0)
		tracer     = config.Traces.Tracer(telemetry.Scope)
		metrics    = telemetry.NewMetrics()
		tokens     = token.NewAuthority(config.Tokens, stores.Keys, stores.Now)
		readModels = stores.ReadModels()
	)
	service := &commands.Service{
		Journal: stores.Journal(metrics, config.CachedUsers), ReadModels: readModels, Damage: stores.Damage,
		Policy: config.Policy, Vault: stores.Vault, Keys: stores.Keys, Tokens: tokens, Passkeys: config.Passkeys,
		Hasher:     secret.NewHasher(cores, cores*hashQueuePerCore),
		PerFamily:  throttle.NewLimiter[id.Family](config.Limits.Refresh, stores.Now),
		FeedAudits: throttle.NewLimiter[commands.FeedReader](commands.FeedAuditRate, stores.Now),
		Courier: sms.Courier{
			Sender: config.SMS, Wording: config.SMSWording, TestNumbers: config.TestNumbers, Countries: config.Countries,
			Results: metrics.SMS, Log: config.Log,
			PerAddress: throttle.NewLimiter[netip.Prefix](config.Limits.AddressSMS, stores.Now),
			Budget:     throttle.SMSBudget{DB: stores.DB.Share(1), Rate: config.Limits.SMS, Now: stores.Now},
		},
		AuthenticatorName: config.AuthenticatorName, Metrics: metrics, Log: config.Log, Now: stores.Now,
	}
	ownOrigin, pathPrefix := splitIssuer(config.Tokens.Issuer)
	server := &web.Server{
		Commands: service, ReadModels: readModels, Tokens: tokens, Keys: stores.Keys, Clients: stores.Clients(),
		Ledger: stores.Ledger(config.Tokens.Issuer, readModels),
		Tracer: tracer, Metrics: metrics, Log: config.Log, Now: stores.Now,
		Country: config.DefaultCountry, PathPrefix: pathPrefix,
		PerUser:        throttle.NewLimiter[id.User](config.Limits.UserWrites, stores.Now),
		PerAddress:     throttle.NewLimiter[web.Visitor](config.Limits.Address, stores.Now),
		TrustedProxies: config.TrustedProxies,
	}
	origins := apihttp.Origins{Own: ownOrigin, Listed: config.CORSOrigins}
	a := &App{
		stores: stores, server: server, api: apihttp.API{Server: server, Origins: origins, DevInbox: inbox}, relay: stores.Relay(),
		traces: config.Traces, metrics: metrics, log: config.Log,
		forgetAfter: config.ForgetUnusedAfter, archiveAfter: config.ArchiveOlderThan, shutdownDelay: config.ShutdownDelay,
	}
	a.relay.Kafka, a.relay.Tracer, a.relay.Log = config.Kafka, tracer, config.Log
	a.record, a.anyClock, server.Unfit = stores.Record(config.Kafka, config.Tokens.Issuer), config.AnyClock, a.unfit
	a.registerGauges()
	return a
}

func splitIssuer(issuer string) (_ apihttp.Origin, pathPrefix string) {
	public, _ := url.Parse(issuer) // the setting was checked
	origin, _ := apihttp.ParseOrigin(public.Scheme + "://" + public.Host)
	return origin, strings.TrimRight(public.EscapedPath(), "/")
}
