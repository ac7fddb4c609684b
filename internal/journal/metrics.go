package journal

import "pin.internal/identity/internal/events"

// showZeroCounts starts each series at zero, since one that appears at its first increase hides that increase from rate().
func (j *Journal) showZeroCounts() {
	for _, step := range []string{"began", "prolonged", "ended", "dismissed"} {
		j.Metrics.Probations.WithLabelValues(step)
	}
	for _, step := range []string{"asked", "given", "declined", "unasked", "cancelled", "spent"} {
		j.Metrics.Approvals.WithLabelValues(step)
	}
	for _, reason := range events.Reasons {
		j.Metrics.SessionsRevoked.WithLabelValues(string(reason))
	}
}

// count adds appended events to the metrics, whichever command wrote them.
func (j *Journal) count(appended []events.Event) {
	for _, event := range appended {
		switch e := event.(type) { //nolint:gochecksumtype // few events are counted
		case *events.UserLockedOut:
			j.Metrics.Lockouts.Inc()
		case *events.SessionRevoked:
			j.Metrics.SessionsRevoked.WithLabelValues(string(e.Reason)).Inc()
		case *events.UserSignedIn:
			if !e.Returning && !e.Probation.IsZero() {
				j.Metrics.Probations.WithLabelValues("began").Inc()
			}
		case *events.ApprovalAsked:
			j.Metrics.Approvals.WithLabelValues("asked").Inc()
		case *events.ApprovalGiven:
			j.Metrics.Approvals.WithLabelValues("given").Inc()
		case *events.ApprovalDeclined:
			j.Metrics.Approvals.WithLabelValues(map[bool]string{false: "declined", true: "unasked"}[e.Unasked]).Inc()
		case *events.ApprovalCancelled:
			j.Metrics.Approvals.WithLabelValues("cancelled").Inc()
		case *events.ApprovalSpent:
			j.Metrics.Approvals.WithLabelValues("spent").Inc()
		case *events.ProbationProlonged:
			j.Metrics.Probations.WithLabelValues("prolonged").Add(float64(len(e.KnownDevices)))
		case *events.ProbationEnded:
			j.Metrics.Probations.WithLabelValues("ended").Inc()
		case *events.DeviceDismissed:
			j.Metrics.Probations.WithLabelValues("dismissed").Inc()
		}
	}
}
