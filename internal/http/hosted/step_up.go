package hosted

import (
	"crypto/rand"
	"slices"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
)

// acceptedProofs are those of the account that would do for this flow.
func (v *visit) acceptedProofs() (methods []events.Method) {
	me := v.Me()
	weakWillDo := !me.Strong && (v.proofIsFor().App == "" || !v.Flow.App.Strong)
	for method, has := range map[events.Method]bool{
		events.Passkey: me.Passkeys > 0 && v.PasskeysWork, events.TOTP: me.HasTOTP, events.RecoveryCode: v.CodesLeft() > 0,
		events.SMS: weakWillDo, events.PinCode: weakWillDo && me.HasPinCode, events.Password: weakWillDo && me.HasPassword,
	} {
		if has {
			methods = append(methods, method)
		}
	}
	return methods
}

func offerProofs(v *visit) error {
	methods := v.acceptedProofs()
	if methods == nil {
		return show(v, "no_factor", none{})
	}
	v.giveSeed()
	return show(v, "confirm", v.waysUnder(confirmPath, "", methods...))
}

// giveSeed lets the service know a proof that this browser sends again, because the answer was lost.
func (v *visit) giveSeed() { v.setCookie(seedCookie, rand.Text(), stepLife) }

// EndProbation returns the proofs that would bring its end nearer.
func (v *visit) EndProbation() ways {
	detour := *v
	if v.form != accountPath {
		detour.Flow.Back = append(slices.Clip(v.Flow.Back), v.form)
	}
	return detour.waysUnder(confirmPath, "", v.Me().Probation.Proofs...)
}

func sendStepUpCode(v *visit) (err error) {
	reached, number := v.step(), v.Me().Phone
	if reached.ForMove || !reached.awaitsCode(v.Now()) {
		reached = step{Phone: number, Authenticator: reached.Authenticator}
		if reached.Code, err = v.CodeRequests.RequestSignIn(v.r.Context(), v.visitor(number), v.Lang); err != nil {
			return err
		}
		v.reach(reached)
	}
	return v.goTo(confirmPath + codePath)
}

func askToStepUp(p typedProof) page {
	return func(v *visit) error {
		if reached := v.step(); p.Method == events.SMS && (reached.ForMove || reached.Code.RequestID.IsZero()) {
			return v.goTo(confirmPath)
		}
		if v.cookie(seedCookie) == "" { // going back to the form must not spoil a retry
			v.giveSeed()
		}
		return v.showProof(proofPage{
			typedProof: p, Phone: v.Me().Phone, Resend: v.Link(confirmPath + "/send"),
			Others: v.waysUnder(confirmPath, p.Method, v.acceptedProofs()...),
		})
	}
}

func stepUp(method events.Method) page {
	return func(v *visit) error {
		proof, err := v.proof(method)
		if err != nil {
			return err
		}
		grant, err := v.Attempts.StepUpInBrowser(v.r.Context(), signin.BrowserStepUp{
			Cookie: secret.Text(v.cookie(sessionCookie)), Proof: proof, From: v.Device(v.r), For: v.proofIsFor(),
			Seed: secret.Text(v.cookie(seedCookie)),
		})
		if method == events.Passkey {
			err = asPasskeys(err)
		}
		if err != nil {
			return err
		}
		if method == events.SMS {
			v.reach(step{Authenticator: v.step().Authenticator})
		}
		v.hold(grant)
		v.noteTap()
		return v.redirect(v.Onward())
	}
}

// proofIsFor returns the app that a step-up leads back to. It is empty if that is one of these pages, even within an app's flow.
func (v *visit) proofIsFor() signin.Authorization {
	if v.Flow.App == nil || v.Flow.Back != nil {
		return signin.Authorization{}
	}
	return v.Flow.App.Authorization
}
