package app

import (
	"pin.internal/identity/internal/archive"
	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/postgres"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/shortlived"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/ledger/tree"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/relay"
)

// These parts are not fields of Stores, because each needs settings, or has caches that must start empty for one job.

// fewUsers is the cache of a command that visits each account once.
const fewUsers = 128

// NewJournal returns a writer with empty caches.
func (s *Stores) NewJournal(metrics *telemetry.Metrics, cachedUsers int) *journal.Journal {
	return journal.New(journal.Config{
		DB: s.DB, Store: s.Events, Live: s.live, Keys: s.Keys, Vault: s.Vault, Damage: s.Damage, Metrics: metrics, Now: s.Now,
		CachedUsers: cachedUsers,
	})
}

// NewLedger returns what answers investigators.
func (s *Stores) NewLedger(issuer string, j *journal.Journal) *ledger.Ledger {
	return ledger.New(ledger.Config{
		Store: s.Events, Chain: events.Chain{Keys: s.Keys}, Vault: s.Vault, Damage: s.Damage, ReadModels: s.ReadModels, Keys: s.Keys,
		Tree: s.newTree(), Archive: s.Archive, Issuer: issuer, Now: s.Now, BaseBefore: j.BaseBefore,
	})
}

// NewRecord returns the deployment's recovery record.
func (s *Stores) NewRecord(kafka relay.Kafka, issuer string) recovery.Record {
	return recovery.Record{
		DB: s.DB, Store: s.Events, Decoder: s.newDecoder(), Keys: s.Keys, Kafka: kafka, Issuer: issuer, Now: s.Now,
		LogIsApart: s.kind != PostgresEventStore, Unlogged: s.AuditQueue().Settled, Audit: s.AuditQueue().AddOwnAct,
	}
}

// NewArchiver returns the job that archives old events. If the log is in EventStoreDB, it only copies them.
func (s *Stores) NewArchiver() maintenance.Archiver {
	mover := archive.Mover{Archive: s.Archive, Live: s.live, Checker: s.newChecker(s.live)}
	if s.kind == PostgresEventStore {
		mover.Leaving, mover.Delete = s.NewJournal(telemetry.NewMetrics(), 1).KeepBases, postgres.QueueDelete
	}
	return maintenance.Archiver{Readers: s.Readers, Mover: mover}
}

// NewKeyRotator returns the job that replaces every working key.
func (s *Stores) NewKeyRotator() maintenance.KeyRotator {
	return maintenance.KeyRotator{
		Keys: s.Keys, Vault: s.Vault, Clients: s.Clients, Journal: s.NewJournal(telemetry.NewMetrics(), fewUsers),
		Receivers: s.Receivers, AuditQueue: s.AuditQueue(), Readers: s.Readers,
	}
}

// NewRemovedApps returns the job that ends the sessions of an app which was removed.
func (s *Stores) NewRemovedApps() maintenance.RemovedApps {
	return maintenance.RemovedApps{Journal: s.NewJournal(telemetry.NewMetrics(), fewUsers), ReadModels: s.ReadModels}
}

// NewRestorer returns the job that makes a restored database safe.
func (s *Stores) NewRestorer() maintenance.Restorer {
	return maintenance.Restorer{KeyRotator: s.NewKeyRotator()}
}

func (s *Stores) newChecker(of eventstore.Store) *damage.Checker {
	return damage.NewChecker(of, events.Chain{Keys: s.Keys}, s.Damage)
}

// newDecoder is called for each reader, because a decoder remembers how far its reader has come in each stream.
func (s *Stores) newDecoder() *subscription.Decoder {
	return subscription.NewDecoder(s.newChecker(s.Events), s.Vault)
}

// newTree takes a new share of the connections, so that investigators, the gauges and the tree's growth never wait for each other.
func (s *Stores) newTree() *tree.Tree { return tree.New(s.DB, s.Events, s.Keys, s.files) }

// newDebts takes a new share of the connections, so that a flood of guesses does not hold up the requests for codes.
func (d *Database) newDebts() defence.DebtsTable {
	return defence.DebtsTable{DB: d.DB.Share(1), Keys: d.Keys}
}

func (d *Database) shortLived() shortlived.Table { return shortlived.Table{DB: d.DB, Now: d.Now} }
