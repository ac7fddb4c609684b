package app

import (
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/ledger/tree"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/relay"
)

// The parts that both a replica and the command line build on open stores.

// Clients returns the register of machine clients.
func (s *Stores) Clients() clients.Register {
	return clients.Register{DB: s.DB, Keys: s.Keys, Now: s.Now}
}

// AuditQueue returns where operators' commands are put on record.
func (s *Stores) AuditQueue() journal.AuditQueue {
	return journal.AuditQueue{DB: s.DB, Key: s.Keys.Queue(), Now: s.Now}
}

// ReadModels returns the read side.
func (s *Stores) ReadModels() *projections.ReadModels {
	return projections.New(s.DB, s.Events, s.Vault, s.decoder(), s.Keys, s.Now)
}

// Journal returns a writer with empty caches.
func (s *Stores) Journal(metrics *telemetry.Metrics, cachedUsers int) *journal.Journal {
	return journal.New(journal.Config{
		DB: s.DB, Store: s.Events, Live: s.live, Chain: s.chain(), Vault: s.Vault, Damage: s.Damage, Metrics: metrics, Now: s.Now,
		CachedUsers: cachedUsers,
	})
}

// Ledger returns what answers investigators.
func (s *Stores) Ledger(issuer string, readModels *projections.ReadModels) *ledger.Ledger {
	return ledger.New(ledger.Config{
		Store: s.Events, Chain: s.chain(), Vault: s.Vault, Damage: s.Damage, ReadModels: readModels, Keys: s.Keys, Tree: s.Tree(),
		Archive: s.Archive, Issuer: issuer, Now: s.Now,
	})
}

// Record returns the deployment's recovery record.
func (s *Stores) Record(kafka relay.Kafka, issuer string) recovery.Record {
	return recovery.Record{
		DB: s.DB, Store: s.Events, Decoder: s.decoder(), Keys: s.Keys, Kafka: kafka, Issuer: issuer, Now: s.Now,
		LogIsApart: s.kind != PostgresEventStore,
	}
}

// RecordLag returns the age of the oldest event that the recovery record has yet to consider.
func (s *Stores) RecordLag(ctx context.Context) (time.Duration, error) {
	at, err := subscription.Checkpoint(ctx, s.DB, subscription.Recorder)
	if err != nil {
		return 0, err
	}
	return subscription.Lag(ctx, s.Events, at, s.Now())
}

// Rebuild makes the read models again, and brings back any reader that is beyond the log's end.
func (s *Stores) Rebuild(ctx context.Context, progress func(share float64)) error {
	if err := s.ReadModels().Rebuild(ctx, progress); err != nil {
		return err
	}
	return errors.Join(subscription.Rewind(ctx, s.DB, s.Events, subscription.Relay),
		subscription.Rewind(ctx, s.DB, s.Events, subscription.Recorder))
}

// Tree returns the Merkle tree over the log.
func (s *Stores) Tree() *tree.Tree { return tree.New(s.DB, s.Events, s.Keys, s.ArchiveFiles) }

// TreeLag returns the age of the oldest event that no checkpoint covers.
func (s *Stores) TreeLag(ctx context.Context) (time.Duration, error) {
	return s.Tree().Lag(ctx, s.Now())
}

// Relay returns one that can fill and inspect the outbox. To forward, it also needs Kafka, a Tracer and a Log.
func (s *Stores) Relay() relay.Relay {
	return relay.Relay{Store: s.Events, Decoder: s.decoder(), Vault: s.Vault, Outbox: relay.Outbox{DB: s.DB}}
}

// RelayLag returns the age of the oldest event that Kafka has yet to get, apart from those that it refuses.
func (s *Stores) RelayLag(ctx context.Context) (time.Duration, error) {
	at, err := subscription.Checkpoint(ctx, s.DB, subscription.Relay)
	if err != nil {
		return 0, err
	}
	lag, lagErr := subscription.Lag(ctx, s.Events, at, s.Now())
	waiting, since, err := relay.Outbox{DB: s.DB}.Waiting(ctx)
	if waiting > 0 {
		lag = max(lag, s.Now().Sub(since))
	}
	return lag, errors.Join(lagErr, err)
}

func (s *Stores) chain() events.Chain { return events.Chain{Keys: s.Keys} }

func (s *Stores) decoder() *subscription.Decoder {
	return subscription.NewDecoder(s.Events, s.chain(), s.Vault, s.Damage)
}
