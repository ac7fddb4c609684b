package hosted

import (
	"slices"
	"strings"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/words"
)

// trusted shows a device on probation why it cannot use a page and what would change that, instead of a form that would be refused.
func trusted(p page) page {
	return func(v *visit) error {
		if v.Me().Probation == nil || v.mayFillIn(v.form) {
			return p(v)
		}
		return showProbation(v)
	}
}

func showProbation(v *visit) error {
	v.giveSeed()
	if strings.HasPrefix(v.form, confirmPath) || strings.HasPrefix(v.form, approvePath) { // the page before would only lead here again
		return show(v, "probation", v.Cancel())
	}
	return show(v, "probation", v.Onward())
}

// mayFillIn reports whether a page is for a gap in the profile, which any device may fill.
func (v *visit) mayFillIn(path string) bool {
	return slices.ContainsFunc(settings, func(s setting) bool { return s.Path == path && s.isGap(v.Me()) })
}

// isProvingDevice reports whether a step-up is of use only if it brings the end of a probation nearer.
func (v *visit) isProvingDevice() bool {
	back := v.Flow.Back
	return v.Me().Probation != nil && v.proofIsFor().App == "" && (back == nil || !v.mayFillIn(back[len(back)-1]))
}

// proofsOfDevice leaves out a secret that she has forgotten, and an SMS code that would help only beside that.
func (v *visit) proofsOfDevice() []events.Method {
	all := v.Me().Probation.Proofs
	left := slices.DeleteFunc(slices.Clone(all), func(m events.Method) bool { return slices.Contains(v.Flow.Forgot, m) })
	if len(left) < len(all) && !slices.ContainsFunc(left, events.Method.IsSecret) {
		return slices.DeleteFunc(left, func(m events.Method) bool { return m == events.SMS })
	}
	return left
}

// wayOut is the proofs that would bring the end of a probation nearer, and why only those.
type wayOut struct {
	Why  words.Text
	Ways ways
}

// WayOut is for a device on probation. Its proofs lead back to this page.
func (v *visit) WayOut() wayOut {
	detour, proofs := *v, v.proofsOfDevice()
	if !strings.HasPrefix(v.form, confirmPath) || v.proofIsFor().App != "" {
		detour.Flow = v.flowBackTo(v.form)
	}
	out := wayOut{words.Key("probation.confirm"), detour.waysUnder(confirmPath, "", proofs...)}
	sms, secret := slices.Contains(proofs, events.SMS), slices.ContainsFunc(proofs, events.Method.IsSecret)
	switch {
	case !out.Ways.Any() && v.Flow.Forgot != nil:
		out.Why = words.Key("probation.forgotten")
	case !out.Ways.Any():
		out.Why = words.Key("probation.no_proof")
	case sms && secret:
		out.Why = words.Key("probation.two_proofs")
	case !sms && !secret:
		out.Why = words.Key("probation.only_strong")
	}
	return out
}
