package telemetry

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"pin.internal/identity/internal/events"
)

const namespace = "identity"

// Metrics are the Prometheus metrics of one replica. Each label takes its values from a fixed set.
type Metrics struct {
	Registry *prometheus.Registry

	SignIns          *prometheus.CounterVec
	StepUps          *prometheus.CounterVec
	SignOuts         *prometheus.CounterVec
	AdminOperations  *prometheus.CounterVec
	SMS              *prometheus.CounterVec
	OwnerMessages    *prometheus.CounterVec
	GuessesRefused   *prometheus.CounterVec
	AppendConflicts  prometheus.Counter
	NumbersForgotten prometheus.Counter
	ArchiveFailures  prometheus.Counter
	UndosIncomplete  prometheus.Counter

	requests        *prometheus.CounterVec
	durations       *prometheus.HistogramVec
	lockouts        prometheus.Counter
	probations      *prometheus.CounterVec
	sessionsRevoked *prometheus.CounterVec
}

// NewMetrics registers the metrics.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, labels)
	}
	m := &Metrics{
		Registry:        registry,
		SignIns:         counter("sign_in_total", "Sign-in attempts. The result is success or an error code.", "method", "result"),
		StepUps:         counter("step_up_total", "Step-ups. The result is success or an error code.", "method", "result"),
		SignOuts:        counter("sign_out_total", "Sign-outs.", "all_devices"),
		AdminOperations: counter("admin_operations_total", "Admin operations carried out, replays apart.", "operation"),
		SMS:             counter("sms_total", "SMS codes, by what became of them.", "result"),
		OwnerMessages: counter("owner_messages_total", "Tries to tell an owner by SMS or email: sent, failed, or refused for good.",
			"channel", "result"),
		GuessesRefused: counter("guesses_refused_total", "PINs and passwords sent to SMS unjudged, by the budget that was used up.",
			"budget"),
		AppendConflicts:  counter("append_conflicts_total", "Appends that lost to another replica.").WithLabelValues(),
		NumbersForgotten: counter("numbers_forgotten_total", "Numbers erased because they never signed in.").WithLabelValues(),
		ArchiveFailures:  counter("archive_failures_total", "Scheduled runs of archiving that failed.").WithLabelValues(),
		UndosIncomplete:  counter("undos_incomplete_total", "Undos that could not finish, and left the account barred.").WithLabelValues(),
		requests:         counter("http_requests_total", "Requests answered.", "route", "status"),
		durations: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Namespace: namespace, Name: "http_request_duration_seconds", Help: "Time to answer, a long poll's wait included.",
		}, []string{"route"}),
		lockouts:        counter("lockouts_total", "Lockouts after wrong PINs or passwords.").WithLabelValues(),
		probations:      counter("probations_total", "Probations that began, were prolonged, ended early or ended in dismissal.", "step"),
		sessionsRevoked: counter("sessions_revoked_total", "Sessions revoked.", "reason"),
	}
	// A series that appears at its first increase hides that increase from rate().
	for _, step := range []string{"began", "prolonged", "ended", "dismissed"} {
		m.probations.WithLabelValues(step)
	}
	for _, result := range []string{"sent", "failed", "refused"} {
		m.OwnerMessages.WithLabelValues(string(events.BySMS), result)
		m.OwnerMessages.WithLabelValues(string(events.ByEmail), result)
	}
	for _, reason := range events.Reasons {
		m.sessionsRevoked.WithLabelValues(string(reason))
	}
	return m
}

// Gauge registers a value that is read at each scrape.
func (m *Metrics) Gauge(name, help string, labels prometheus.Labels, read func() float64) {
	promauto.With(m.Registry).NewGaugeFunc(prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help, ConstLabels: labels}, read)
}

// Served counts a request. route is a template, never a URL.
func (m *Metrics) Served(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.durations.WithLabelValues(route).Observe(took.Seconds())
}

// Appended counts what stored events say, whichever command wrote them.
func (m *Metrics) Appended(stored []events.Event) {
	for _, event := range stored {
		switch e := event.(type) { //nolint:gochecksumtype // few events are counted
		case *events.UserLockedOut:
			m.lockouts.Inc()
		case *events.SessionRevoked:
			m.sessionsRevoked.WithLabelValues(string(e.Reason)).Inc()
		case *events.UserSignedIn:
			if !e.Returning && !e.Probation.IsZero() {
				m.probations.WithLabelValues("began").Inc()
			}
		case *events.ProbationProlonged:
			m.probations.WithLabelValues("prolonged").Add(float64(len(e.KnownDevices)))
		case *events.ProbationEnded:
			m.probations.WithLabelValues("ended").Inc()
		case *events.DeviceDismissed:
			m.probations.WithLabelValues("dismissed").Inc()
		}
	}
}
