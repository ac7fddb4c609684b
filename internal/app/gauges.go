package app

import (
	"context"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/relay"
)

func (a *App) registerGauges() {
	const readerLag = "Age of the oldest event that a reader has yet to handle. NaN while a store is away."
	s := a.stores
	for _, name := range []subscription.Name{
		subscription.Projector, subscription.Relay, subscription.Tree, subscription.Recorder, subscription.Detector,
	} {
		a.ageGauge("reader_lag_seconds", readerLag, prometheus.Labels{"reader": string(name)},
			func(ctx context.Context) (time.Duration, error) { return s.Readers.Lag(ctx, name) })
	}
	a.metrics.Gauge("unfit", "1 while the replica refuses to serve: its database is behind, or its clock is wrong.", nil, func() float64 {
		if a.unfit() != nil {
			return 1
		}
		return 0
	})
	for _, name := range s.ReadModels.Names() {
		a.ageGauge("read_model_lag_seconds", "Age of the oldest event that a read model lacks.", prometheus.Labels{"model": name},
			func(ctx context.Context) (time.Duration, error) { return s.ReadModels.Lag(ctx, name) })
	}
	a.ageGauge("unarchived_age_seconds", "Age of the oldest event that is not in the archive.", nil, s.NewArchiver().UnarchivedAge)
	a.storedGauge("damaged_streams", "Streams with a bad event that nobody has dealt with.", nil, lengthOf(s.Damage.Open))
	a.storedGauge("kafka_refused_messages", "Messages that Kafka refuses. Each holds back its user.", nil,
		lengthOf(s.Receivers.RefusedByKafka))
	a.storedGauge("kafka_waiting_notices", "Messages that wait for the security topic.", nil,
		func(ctx context.Context) (float64, error) {
			notices, _, err := s.Receivers.ForKafka(ctx, relay.SecurityTopic)
			return float64(notices), err
		})
	for _, rule := range events.Rules {
		a.storedGauge("findings_open", "Findings that nobody has closed.", prometheus.Labels{"rule": string(rule)},
			func(ctx context.Context) (float64, error) {
				open, err := s.ReadModels.OpenFindings(ctx, rule)
				return float64(open), err
			})
	}
	for _, budget := range defence.Budgets { // so that rate() sees the first increase
		a.metrics.GuessesRefused.WithLabelValues(string(budget))
	}
	for _, result := range []string{"sent", "failed", "refused"} {
		a.metrics.OwnerMessages.WithLabelValues(string(events.BySMS), result)
		a.metrics.OwnerMessages.WithLabelValues(string(events.ByEmail), result)
	}
	a.storedGauge("staff_requests_waiting", "Changes that wait for a supervisor.", nil, a.api.Admin.Requests.Waiting)
	a.metrics.Registry.MustRegister(receiverMetrics{s.Receivers})
	a.storedGauge("sms_providers_failing", "SMS providers that have taken none of their latest messages.", nil,
		lengthOf(sms.Outages{DB: s.DB.Share(1), Now: s.Now}.Current)) // its own share, so that a scrape delays no SMS
	a.metrics.Gauge("hash_queue", "Argon2id hashes that run or wait.", nil, func() float64 {
		return float64(a.api.Account.Factors.Hasher.Pending())
	})
	a.metrics.Gauge("signing_key_age_seconds", "Age of the key that signs access tokens.", nil, func() float64 {
		return s.Now().Sub(s.Keys.Signer().CreatedAt).Seconds()
	})
}

func (a *App) ageGauge(name, help string, labels prometheus.Labels, read func(context.Context) (time.Duration, error)) {
	a.storedGauge(name, help, labels, func(ctx context.Context) (float64, error) {
		age, err := read(ctx)
		return age.Seconds(), err
	})
}

func lengthOf[Item any](list func(context.Context) ([]Item, error)) func(context.Context) (float64, error) {
	return func(ctx context.Context) (float64, error) {
		items, err := list(ctx)
		return float64(len(items)), err
	}
}

// storedGauge is NaN while its store is away. The gauges are read side by side, so a scrape takes one time-out at most.
func (a *App) storedGauge(name, help string, labels prometheus.Labels, read func(context.Context) (float64, error)) {
	a.metrics.Gauge(name, help, labels, func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
		defer cancel()
		value, err := read(ctx)
		if err != nil {
			return math.NaN()
		}
		return value
	})
}

// receiverMetrics has series for each receiver that is behind or has missed a message, and none while the store is away.
type receiverMetrics struct{ relay.Receivers }

var receiverLag = prometheus.NewDesc("identity_receiver_lag_seconds",
	"Age of the oldest message that waits for a webhook, a stream of signals, an app or the owners.", []string{"receiver", "why"}, nil)

var givenUp = prometheus.NewDesc("identity_messages_given_up_total",
	"Messages that a receiver will never get. Every replica shows the same count.", []string{"receiver", "why"}, nil)

var receiverMissed = prometheus.NewDesc("identity_receiver_missed",
	"1 for an hour after a receiver has missed a message that it should have got.", []string{"receiver", "why"}, nil)

func (receiverMetrics) Describe(into chan<- *prometheus.Desc) {
	into <- receiverLag
	into <- givenUp
	into <- receiverMissed
}

func (r receiverMetrics) Collect(into chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	behind, _ := r.Behind(ctx) // the readers' lags show that
	for _, b := range behind {
		into <- prometheus.MustNewConstMetric(receiverLag, prometheus.GaugeValue, b.Age.Seconds(), b.Receiver, string(b.Trouble))
	}
	counts, _ := r.GivenUp(ctx)
	for _, g := range counts {
		into <- prometheus.MustNewConstMetric(givenUp, prometheus.CounterValue, float64(g.Messages), g.Receiver, string(g.Why))
		if g.Worries() {
			into <- prometheus.MustNewConstMetric(receiverMissed, prometheus.GaugeValue, 1, g.Receiver, string(g.Why))
		}
	}
}
