// Package app wires the service together. `identity serve`, `identity dev` and the tests all run this.
package app

import (
	"log/slog"
	"net/netip"
	"sync/atomic"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/defence"
	apihttp "pin.internal/identity/internal/http"
	"pin.internal/identity/internal/http/hosted"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/internal/notices"
	"pin.internal/identity/internal/platform/geo"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

// Config is the service's settings, checked.
type Config struct {
	Policy     user.Policy
	Tokens     token.Config
	Kafka      relay.Kafka
	SMS        []sms.Provider
	SMSWording sms.Wording
	// Mail is nil while it is off. Notices tells owners of new devices and of changes.
	Mail           notices.Mailer
	Notices        bool
	TestNumbers    sms.TestNumbers
	DefaultCountry phone.Country
	Countries      []phone.Country
	Limits         Limits
	TrustedProxies []netip.Prefix
	CORSOrigins    []apihttp.Origin
	Atlas          geo.Atlas
	// Findings runs the detector.
	Findings bool
	// Passkeys is nil while they are off.
	Passkeys          *passkey.Site
	AuthenticatorName string
	// Staff is nil if they have no provider.
	Staff       *staff.Provider
	StaffLimits staff.Limits
	Brand       hosted.Brand
	Words       *words.Catalogue
	// PagesURL is where browsers reach the hosted pages, if not at the issuer's URL. No setting changes it.
	PagesURL string
	// ForgetUnusedAfter is how long a number that never signed in is kept. Zero keeps it.
	ForgetUnusedAfter time.Duration
	// ArchiveOlderThan schedules archiving, unless it is zero.
	ArchiveOlderThan time.Duration
	// ShutdownDelay is how long the replica goes on serving, though not ready, once it is told to stop.
	ShutdownDelay time.Duration
	CachedUsers   int
	Log           *slog.Logger
	Traces        *sdktrace.TracerProvider
	// Dev adds /dev/sms and /dev/email, and drops Secure from the cookie. No setting turns it on.
	Dev bool
	// AnyClock lets the clock differ from Postgres's, for a caller that moves it. No setting turns it on.
	AnyClock bool
	// HangsAfter replaces the relay's own, for a caller that needs a strict order on a busy machine. No setting turns it on.
	HangsAfter time.Duration
}

// Limits are the throttles beside the per-number budgets. A zero one is off.
type Limits struct {
	Address, AddressSMS, Refresh, UserWrites, SMS, Notices, AddressGuesses, Guesses throttle.Rate
}

// App is one replica.
type App struct {
	stores     *Stores
	config     Config
	metrics    *telemetry.Metrics
	journal    *journal.Journal
	readModels *projections.ReadModels
	relay      *relay.Relay
	record     recovery.Record
	api        apihttp.API
	denied     defence.DenyList

	reading atomic.Pointer[reading]
	// stopping is set from the signal on.
	stopping atomic.Bool
}

// New builds a replica on open stores.
func New(stores *Stores, config Config) *App {
	a := &App{stores: stores, config: config, metrics: telemetry.NewMetrics(), readModels: stores.ReadModels}
	a.readModels.Atlas = config.Atlas
	a.journal, a.record = stores.NewJournal(a.metrics, config.CachedUsers), stores.NewRecord(config.Kafka, config.Tokens.Issuer)
	a.journal.Channels = user.Channels{Notices: config.Notices, Mail: config.Mail != nil}
	a.api, a.relay = a.newAPIAndRelay()
	a.registerGauges()
	for _, in := range config.Words.Languages {
		if len(in.Lacks) > 0 {
			config.Log.Warn("a language lacks texts, which customers will read in another", "language", in.Tag,
				"lacks", len(in.Lacks), "first", in.Lacks[:min(20, len(in.Lacks))])
		}
	}
	return a
}

// Routes returns all that the replica serves, pages included.
func (a *App) Routes() []web.Route { return a.api.Routes() }
