package app

import (
	"cmp"
	"net/url"
	"runtime"
	"strings"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/dpop"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/commands/approvals"
	"pin.internal/identity/internal/commands/requests"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	apihttp "pin.internal/identity/internal/http"
	accountroutes "pin.internal/identity/internal/http/account"
	adminroutes "pin.internal/identity/internal/http/admin"
	"pin.internal/identity/internal/http/console"
	"pin.internal/identity/internal/http/hosted"
	"pin.internal/identity/internal/http/machines"
	"pin.internal/identity/internal/http/oauth"
	"pin.internal/identity/internal/http/public"
	"pin.internal/identity/internal/http/signals"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/keys/shortlived"
	"pin.internal/identity/internal/notices"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/relay"
)

// hashQueuePerCore is about two seconds of Argon2id, well within a request's deadline.
const hashQueuePerCore = 48

// newAPIAndRelay gives each audience its handlers, and each handler what it needs. The relay shares their tokens and their senders.
func (a *App) newAPIAndRelay() (apihttp.API, *relay.Relay) {
	s, c, j, cores := a.stores, a.config, a.journal, runtime.GOMAXPROCS(0)
	pagesURL := strings.TrimSuffix(cmp.Or(c.PagesURL, c.Tokens.Issuer), "/")
	home, _ := url.Parse(pagesURL) // the setting was checked
	withPages := c.Passkeys.Admitting(home)
	c.Passkeys = cmp.Or(withPages, c.Passkeys)
	var (
		sender  sms.Sender = &sms.Providers{List: c.SMS, Outages: s.SMSOutages, Log: c.Log}
		inbox   *sms.Inbox
		mailbox *notices.Inbox
	)
	if c.Dev {
		inbox = sms.NewInbox(sender, s.Now)
		sender = inbox
	}
	if c.Dev && c.Mail != nil {
		mailbox = notices.NewInbox(c.Mail)
		c.Mail = mailbox
	}
	links := notices.Links{Keys: s.Keys, Home: pagesURL}
	tokens, tracer := token.NewAuthority(c.Tokens, s.Keys, s.Now), c.Traces.Tracer(telemetry.Scope)
	forwarder := &relay.Relay{
		Outbox: s.Outbox, Tokens: tokens, Kafka: c.Kafka, Atlas: c.Atlas, Tracer: tracer, Log: c.Log, HangsAfter: c.HangsAfter,
		Postman: notices.Postman{
			SMS: sender, TestNumbers: c.TestNumbers, Mail: c.Mail, Words: c.Words, Apps: s.Clients, Links: links, Atlas: c.Atlas,
			Budget: throttle.NewLimiter[events.Channel](c.Limits.Notices, s.Now), Results: a.metrics.OwnerMessages,
		},
	}
	var (
		hasher  = secret.NewHasher(cores, cores*hashQueuePerCore)
		history = s.NewLedger(c.Tokens.Issuer, j)
		courier = sms.Courier{
			Sender: sender, Wording: c.SMSWording, TestNumbers: c.TestNumbers, Countries: c.Countries, Results: a.metrics.SMS, Log: c.Log,
			PerAddress: throttle.NewNetworks[struct{}](c.Limits.AddressSMS, s.Now),
			PerNetwork: defence.Codes{InAll: c.Limits.SMS, Debts: s.newDebts(), Now: s.Now},
			Budget:     sms.Budget{DB: s.DB.Share(1), Rate: c.Limits.SMS, Now: s.Now},
		}
		owners   = account.Owners{Journal: j}
		copies   = commands.NewCopies(j, a.metrics, s.Now)
		codes    = commands.Codes{Journal: j, Keys: s.Keys, Courier: courier, Policy: c.Policy}
		numbers  = commands.Numbers{Journal: j, Vault: s.Vault, Now: s.Now}
		refusals = &signin.Refusals{Journal: j, Denied: &a.denied, Metrics: a.metrics, Now: s.Now, Tried: signin.NewTries()}
		proofs   = signin.Proofs{
			Journal: j, Codes: codes, Hasher: hasher, Site: c.Passkeys, Keys: s.Keys, Policy: c.Policy, Log: c.Log, Now: s.Now,
			Metrics: a.metrics,
			Guesses: defence.Guesses{PerAddress: c.Limits.AddressGuesses, InAll: c.Limits.Guesses, Debts: s.newDebts(), Now: s.Now},
		}
		brief     = s.shortLived()
		approving = approvals.Approvals{Journal: j, Keys: s.Keys, Tokens: tokens, Clients: s.Clients, ShortLived: brief}
		sessions  = signin.Sessions{
			Journal: j, Keys: s.Keys, Tokens: tokens, Clients: s.Clients, ShortLived: brief, Approvals: approving,
			Passing:   shortlived.NewPassing(brief, accesstoken.MaxLifetime),
			PerFamily: throttle.NewLimiter[id.Family](c.Limits.Refresh, s.Now), Copies: copies,
			Denied: &a.denied, Policy: c.Policy, Metrics: a.metrics, Log: c.Log, Now: s.Now,
		}
		audit = admin.Audit{
			Journal: j, Metrics: a.metrics, FeedAudits: throttle.NewLimiter[admin.FeedReader](admin.FeedAuditRate, s.Now),
		}
	)
	issuer, _ := url.Parse(c.Tokens.Issuer) // the setting was checked
	ownOrigin, _ := apihttp.ParseOrigin(issuer.Scheme + "://" + issuer.Host)
	// A nonce guards nothing that a leak of its key would lose, so that key is of the generation that every replica has.
	nonceKey := s.Keys.All().Numbered(1).Codes.Derive("dpop-nonces")
	prefix, addresses := strings.TrimRight(issuer.EscapedPath(), "/"), []string{c.Tokens.Issuer, pagesURL}
	for _, origin := range c.CORSOrigins {
		addresses = append(addresses, string(origin)+prefix)
	}
	server := &web.Server{
		Owners: owners, Tokens: tokens, Clients: s.Clients, Unfit: a.unfit, Entrance: web.NewTurnstile(),
		Tracer: tracer, Metrics: a.metrics, Log: c.Log, Now: s.Now, Atlas: c.Atlas, Words: c.Words,
		Country: c.DefaultCountry, PathPrefix: prefix, TrustedProxies: c.TrustedProxies,
		DPoP: dpop.NewChecker(nonceKey, s.Now), Copies: copies,
		Addresses:  addresses,
		PerUser:    throttle.NewLimiter[id.User](c.Limits.UserWrites, s.Now),
		PerAddress: throttle.NewNetworks[string](c.Limits.Address, s.Now),
	}
	api := apihttp.API{
		Server: server, Origins: apihttp.Origins{Own: ownOrigin, Listed: c.CORSOrigins},
		Public: public.API{
			Server: server, Sessions: sessions, DevInbox: inbox, DevMail: mailbox,
			CodeRequests: signin.CodeRequests{
				Journal: j, Codes: codes, Numbers: numbers, Refusals: refusals, Copies: copies, Policy: c.Policy,
			},
			Attempts: signin.Attempts{
				Journal: j, Vault: s.Vault, Proofs: proofs, Codes: codes, Sessions: sessions, Refusals: refusals,
				Policy: c.Policy, Metrics: a.metrics, Log: c.Log,
			},
		},
		Account: accountroutes.API{
			Server: server, Ledger: history, Approvals: approving,
			Devices: account.Devices{
				Owners: owners, ReadModels: a.readModels, Trails: throttle.NewLimiter[id.Family](account.TrailRate, s.Now),
			},
			Factors:  account.Factors{Owners: owners, Hasher: hasher, AuthenticatorName: c.AuthenticatorName},
			Passkeys: account.Passkeys{Owners: owners, Keys: s.Keys, Site: c.Passkeys, Log: c.Log},
			Moves:    account.Moves{Owners: owners, Codes: codes, Numbers: numbers, Denied: &a.denied, Policy: c.Policy},
		},
		Admin: adminroutes.API{
			Server: server, Audit: audit, ReadModels: a.readModels, Ledger: history,
			Directory: admin.Directory{Journal: j, ReadModels: a.readModels, Numbers: numbers},
			Imports:   admin.Imports{Journal: j, Vault: s.Vault, Numbers: numbers, Audit: audit, Now: s.Now},
			Defences:  admin.Defences{Audit: audit, ReadModels: a.readModels, Now: s.Now},
			Changes: &admin.Changes{
				Journal: j, ReadModels: a.readModels, Keys: s.Keys, Vault: s.Vault, Damage: s.Damage, Numbers: numbers, Audit: audit,
				Words: c.Words, Metrics: a.metrics, Log: c.Log,
			},
		},
		Machines: machines.API{
			Server: server, Audit: audit, ReadModels: a.readModels, Ledger: history, Keys: s.Keys, Passkeys: c.Passkeys,
			Proxied: dpop.NewChecker(nonceKey, s.Now), Approvals: approving,
		},
		OAuth: oauth.API{Server: server, Sessions: sessions, Keys: s.Keys, Apps: oauth.NewRecentApps(), PagesURL: pagesURL},
	}
	own := &api.Account
	own.Attempts = api.Public.Attempts
	api.Hosted = hosted.API{
		Server: server, Brand: c.Brand, Home: home, PasskeysWork: withPages != nil, DevInbox: inbox, Keys: s.Keys, Links: links,
		Attempts: api.Public.Attempts, CodeRequests: api.Public.CodeRequests, Sessions: sessions,
		Devices: own.Devices, Factors: own.Factors, Passkeys: own.Passkeys, Moves: own.Moves, Ledger: history, Export: own.Export,
	}
	desk := &api.Admin
	desk.Staff = staff.Sessions{DB: s.DB.Share(1), Keys: s.Keys, Clients: s.Clients, Now: s.Now}
	desk.HasProvider, desk.ExportOf = c.Staff != nil, own.ExportOf
	desk.Requests = requests.Requests{
		DB: s.DB.Share(1), Turns: s.DB.Share(1), Changes: desk.Changes, Directory: desk.Directory, Defences: desk.Defences,
		Staff: desk.Staff, Limits: c.StaffLimits, Now: s.Now, Approved: make(chan struct{}, 1),
	}
	api.Console = console.API{Server: server, Sessions: desk.Staff, Provider: c.Staff, Audit: audit, Dev: c.Dev}
	api.Signals = signals.API{
		Server: server, Relay: forwarder, Audit: audit, Changes: throttle.NewLimiter[string](signals.ChangeRate, s.Now),
	}
	return api, forwarder
}
