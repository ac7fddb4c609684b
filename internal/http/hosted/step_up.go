package hosted

import (
	"crypto/rand"
	"slices"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/words"
)

// acceptedProofs are those of the account that would be of use in this flow.
func (v *visit) acceptedProofs() []events.Method {
	me := v.Me()
	if v.isProvingDevice() {
		return v.proofsOfDevice()
	}
	if me.Strong || v.proofIsFor().App != "" && v.Flow.App.Strong {
		return v.held.User.StrongMethods()
	}
	return slices.DeleteFunc(slices.Concat(v.held.User.StrongMethods(), firstFactors), func(m events.Method) bool {
		return m == events.PinCode && !me.HasPinCode || m == events.Password && !me.HasPassword
	})
}

func offerProofs(v *visit) error {
	offered := v.waysUnder(confirmPath, "", v.acceptedProofs()...)
	switch {
	case v.isProvingDevice(), !offered.Any() && v.Me().Probation != nil:
		return showProbation(v)
	case !offered.Any():
		return show(v, "no_factor", none{})
	}
	why := words.Key("confirm.lead")
	if app := v.proofIsFor().App; app != "" && v.Flow.App.Strong {
		why = words.Key("confirm.app_needs_strong").With("app", v.AppName(app))
	} else if v.Me().Strong {
		why = words.Key("confirm.strong_is_on")
	} else if app != "" {
		why = words.Key("confirm.app_asks").With("app", v.AppName(app))
	}
	v.giveSeed()
	return show(v, "confirm", wayOut{why, offered})
}

// giveSeed lets the service know a proof that this browser sends again, because the answer was lost.
func (v *visit) giveSeed() { v.setCookie(seedCookie, rand.Text(), stepLife) }

// keepSeed is giveSeed for a form that she may go back to, which must not spoil a retry.
func (v *visit) keepSeed() {
	if v.cookie(seedCookie) == "" {
		v.giveSeed()
	}
}

func sendStepUpCode(v *visit) error {
	number := v.Me().Phone
	reached, err := v.withCode(v.stepWith(number), func() (commands.CodeTicket, error) {
		return v.CodeRequests.RequestSignIn(v.r.Context(), v.visitor(number), v.Lang)
	})
	if err != nil {
		return err
	}
	v.keepStep(reached)
	return v.goTo(confirmPath + codePath)
}

func askToStepUp(p typedProof) page {
	return func(v *visit) error {
		reached, accepted := v.stepWith(v.Me().Phone), v.acceptedProofs()
		if !slices.Contains(accepted, p.Method) || p.Method == events.SMS && !reached.hasCode() {
			return v.goTo(confirmPath)
		}
		v.keepSeed()
		return v.showProof(reached, proofPage{
			typedProof: p, Resend: v.Link(confirmPath + "/send"), Others: v.waysUnder(confirmPath, p.Method, accepted...),
		})
	}
}

// helpToStepUpWithout is for someone who has forgotten her PIN or password.
func helpToStepUpWithout(p typedProof) page {
	return func(v *visit) error {
		if v.isProvingDevice() {
			v.Flow = v.flowBackTo(p.Forgotten.Setting).forgetting(p.Method)
			return showProbation(v)
		}
		v.giveSeed()
		return v.showForgotten(confirmPath, p, v.Me().Phone, v.acceptedProofs()...)
	}
}

func stepUpBy(method events.Method) page {
	return func(v *visit) error {
		wasProving := v.isProvingDevice()
		proof, err := v.proof(method, v.stepWith(v.Me().Phone))
		if err == nil {
			err = asRefusalOf(method, v.stepUp(proof, secret.Text(v.cookie(seedCookie))))
		}
		if err != nil {
			return err
		}
		if v.Flow = v.Flow.remembering(method); method == events.SMS {
			v.clearCookie(stepCookie + v.stepName(v.Me().Phone))
		}
		if wasProving && v.Me().Probation == nil {
			v.tell(words.Key("probation.ended"))
		} else if wasProving {
			v.tell(words.Key("probation.not_enough"))
		}
		return v.redirect(v.Onward())
	}
}

func (v *visit) stepUp(proof commands.Proof, seed secret.Text) error {
	grant, err := v.Attempts.StepUpInBrowser(v.r.Context(), signin.BrowserStepUp{
		Cookie: secret.Text(v.cookie(sessionCookie)), Proof: proof, From: v.Device(v.r), For: v.proofIsFor(), Seed: seed,
	})
	if err == nil {
		v.hold(grant)
		v.noteTap()
	}
	return err
}

// proofIsFor returns the app that a step-up leads back to. It is empty if that is one of these pages, even within an app's flow.
func (v *visit) proofIsFor() signin.Authorization {
	if v.Flow.App == nil || v.Flow.Back != nil {
		return signin.Authorization{}
	}
	return v.Flow.App.Authorization
}
