package app

import (
	"pin.internal/identity/internal/archive"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/postgres"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/ledger/tree"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/relay"
)

// The parts that both a replica and the command line build on open stores.

// fewUsers is the cache of a command that visits each account once.
const fewUsers = 128

// Clients returns the register of machine clients.
func (s *Database) Clients() clients.Register {
	return clients.Register{DB: s.DB, Keys: s.Keys, Now: s.Now}
}

// Receivers returns the register of webhooks and streams of signals.
func (s *Database) Receivers() relay.Receivers {
	return relay.Receivers{Queue: relay.Queue{DB: s.DB.Share(2)}, Keys: s.Keys, Clients: s.Clients(), Now: s.Now}
}

// AuditQueue returns where operators' commands are put on record.
func (s *Database) AuditQueue() journal.AuditQueue {
	return journal.AuditQueue{DB: s.DB, Key: s.Keys.Queue, Now: s.Now}
}

// SMSOutages returns what the replicas know of the SMS providers.
func (s *Database) SMSOutages() sms.Outages { return sms.Outages{DB: s.DB.Share(1), Now: s.Now} }

// ReadModels returns the read side.
func (s *Stores) ReadModels() *projections.ReadModels {
	return projections.New(s.DB, s.Events, s.live, s.Vault, s.decoder(), s.Keys, s.Now)
}

// Journal returns a writer with empty caches.
func (s *Stores) Journal(metrics *telemetry.Metrics, cachedUsers int) *journal.Journal {
	return journal.New(journal.Config{
		DB: s.DB, Store: s.Events, Live: s.live, Keys: s.Keys, Vault: s.Vault, Damage: s.Damage, Metrics: metrics, Now: s.Now,
		CachedUsers: cachedUsers,
	})
}

// Ledger returns what answers investigators.
func (s *Stores) Ledger(issuer string, readModels *projections.ReadModels, j *journal.Journal) *ledger.Ledger {
	return ledger.New(ledger.Config{
		Store: s.Events, Chain: s.chain(), Vault: s.Vault, Damage: s.Damage, ReadModels: readModels, Keys: s.Keys, Tree: s.Tree(),
		Archive: s.Archive, Issuer: issuer, Now: s.Now, BaseBefore: j.BaseBefore,
	})
}

// Record returns the deployment's recovery record.
func (s *Stores) Record(kafka relay.Kafka, issuer string) recovery.Record {
	return recovery.Record{
		DB: s.DB, Store: s.Events, Decoder: s.decoder(), Keys: s.Keys, Kafka: kafka, Issuer: issuer, Now: s.Now,
		LogIsApart: s.kind != PostgresEventStore, Unlogged: s.AuditQueue().Settled,
	}
}

// Tree returns the Merkle tree over the log.
func (s *Stores) Tree() *tree.Tree { return tree.New(s.DB, s.Events, s.Keys, s.files) }

// Relay returns one that can fill and inspect the queue. To forward, it also needs Kafka, Tokens, a Tracer and a Log.
func (s *Stores) Relay() relay.Relay {
	return relay.Relay{Store: s.Events, Live: s.live, Decoder: s.decoder(), Vault: s.Vault, Receivers: s.Receivers()}
}

// Readers returns everything that follows the log.
func (s *Stores) Readers() maintenance.Readers {
	return maintenance.Readers{DB: s.DB, Events: s.Events, ReadModels: s.ReadModels(), Tree: s.Tree(), Queue: relay.Queue{DB: s.DB},
		Now: s.Now}
}

// Archiver returns one that only copies, if the log is in EventStoreDB.
func (s *Stores) Archiver() maintenance.Archiver {
	mover := archive.Mover{Archive: s.Archive, Live: s.live, Checker: s.checker(s.live)}
	if s.kind == PostgresEventStore {
		mover.Leaving, mover.Delete = s.Journal(telemetry.NewMetrics(), 1).KeepBases, postgres.QueueDelete
	}
	return maintenance.Archiver{Readers: s.Readers(), Mover: mover}
}

// KeyRotator returns what replaces every working key.
func (s *Stores) KeyRotator() maintenance.KeyRotator {
	return maintenance.KeyRotator{
		Keys: s.Keys, Vault: s.Vault, Clients: s.Clients(), Journal: s.Journal(telemetry.NewMetrics(), fewUsers),
		Receivers: s.Receivers(), AuditQueue: s.AuditQueue(), Readers: s.Readers(),
	}
}

// RemovedApps returns what ends their sessions.
func (s *Stores) RemovedApps() maintenance.RemovedApps {
	return maintenance.RemovedApps{Journal: s.Journal(telemetry.NewMetrics(), fewUsers), ReadModels: s.ReadModels()}
}

// Restorer returns what makes a restored database safe.
func (s *Stores) Restorer() maintenance.Restorer {
	return maintenance.Restorer{KeyRotator: s.KeyRotator()}
}

func (s *Stores) checker(of eventstore.Store) *damage.Checker {
	return damage.NewChecker(of, s.chain(), s.Damage)
}

func (s *Stores) chain() events.Chain { return events.Chain{Keys: s.Keys} }

func (s *Stores) decoder() *subscription.Decoder {
	return subscription.NewDecoder(s.checker(s.Events), s.Vault)
}

func (s *Database) debts() defence.DebtsTable {
	return defence.DebtsTable{DB: s.DB.Share(1), Keys: s.Keys}
}
