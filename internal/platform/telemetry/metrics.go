package telemetry

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const namespace = "identity"

// Metrics are the Prometheus metrics of one replica. Each label takes its values from a fixed set.
type Metrics struct {
	Registry *prometheus.Registry

	SignIns          *prometheus.CounterVec
	SecretChecks     *prometheus.CounterVec
	StepUps          *prometheus.CounterVec
	Approvals        *prometheus.CounterVec
	SignOuts         *prometheus.CounterVec
	AdminOperations  *prometheus.CounterVec
	SMS              *prometheus.CounterVec
	OwnerMessages    *prometheus.CounterVec
	GuessesRefused   *prometheus.CounterVec
	DPoPRefusals     *prometheus.CounterVec
	ShownWithoutKey  *prometheus.CounterVec
	AppendConflicts  prometheus.Counter
	NumbersForgotten prometheus.Counter
	ArchiveFailures  prometheus.Counter
	UndosIncomplete  prometheus.Counter
	Lockouts         prometheus.Counter
	Probations       *prometheus.CounterVec
	SessionsRevoked  *prometheus.CounterVec

	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
}

// NewMetrics registers the metrics.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, labels)
	}
	return &Metrics{
		Registry:        registry,
		SignIns:         counter("sign_in_total", "Sign-in attempts. The result is success or an error code.", "method", "result"),
		SecretChecks:    counter("secret_checks_total", "Checks of a PIN or password, by a shortcut or by the slow hash.", "by"),
		StepUps:         counter("step_up_total", "Step-ups. The result is success or an error code.", "method", "result"),
		Approvals:       counter("approvals_total", "Approvals, by each step that they have taken.", "step"),
		SignOuts:        counter("sign_out_total", "Sign-outs.", "all_devices"),
		AdminOperations: counter("admin_operations_total", "Admin operations carried out, replays apart.", "operation"),
		SMS:             counter("sms_total", "SMS codes, by what became of them.", "result"),
		OwnerMessages: counter("owner_messages_total", "Tries to tell an owner by SMS or email: sent, failed, or refused for good.",
			"channel", "result"),
		GuessesRefused: counter("guesses_refused_total", "PINs and passwords sent to SMS unjudged, by the budget that was used up.",
			"budget"),
		DPoPRefusals:     counter("dpop_refusals_total", "Requests whose DPoP proof was missing, wrong, used or out of date.", "reason"),
		ShownWithoutKey:  counter("tokens_without_key_total", "Users' bound tokens that were shown without their key.", "token"),
		AppendConflicts:  counter("append_conflicts_total", "Appends that lost to another replica.").WithLabelValues(),
		NumbersForgotten: counter("numbers_forgotten_total", "Numbers erased because they never signed in.").WithLabelValues(),
		ArchiveFailures:  counter("archive_failures_total", "Scheduled runs of archiving that failed.").WithLabelValues(),
		UndosIncomplete:  counter("undos_incomplete_total", "Undos that could not finish, and left the account barred.").WithLabelValues(),
		requests:         counter("http_requests_total", "Requests answered.", "route", "status"),
		durations: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Namespace: namespace, Name: "http_request_duration_seconds", Help: "Time to answer, a long poll's wait included.",
		}, []string{"route"}),
		Lockouts:        counter("lockouts_total", "Lockouts after wrong PINs or passwords.").WithLabelValues(),
		Probations:      counter("probations_total", "Probations that began, were prolonged, ended early or ended in dismissal.", "step"),
		SessionsRevoked: counter("sessions_revoked_total", "Sessions revoked.", "reason"),
	}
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
