package hosted

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

// stranger shows a browser that is signed in as whom, so that Back does not bounce forward again.
func stranger(p page) page {
	return func(v *visit) error {
		switch {
		case !v.SignedIn():
			return p(v)
		case v.r.Method == http.MethodPost && !v.isOwnSignIn():
			return v.turnAway()
		case v.Flow.App == nil || v.r.Method == http.MethodPost:
			return v.redirect(v.Onward())
		}
		return show(v, "signed_in", none{})
	}
}

// isOwnSignIn reports whether a form is about the account that is signed in already.
func (v *visit) isOwnSignIn() bool {
	if typed, err := phone.Parse(v.typed("phone"), v.Country); err == nil {
		return v.held.User.Has(typed)
	}
	return v.Flow.Step == v.stepName(v.Me().Phone) || passkey.Names([]byte(v.typed("value")), v.person)
}

// begun needs the number to have been given.
func begun(p page) page {
	return func(v *visit) error {
		if v.step().Seed != "" {
			return p(v)
		}
		if v.r.Method == http.MethodPost {
			v.tell(tookTooLong)
		}
		return v.goTo(signInPath)
	}
}

// askForNumber offers only a number that was typed in this tab, or that the app expects.
func askForNumber(v *visit) error {
	v.keepSeed()
	number := v.step().Phone
	if v.Flow.App != nil {
		number = cmp.Or(number, v.Flow.App.Phone)
	}
	return show(v, "sign_in", struct {
		Phone phone.Number
		Ways  ways
	}{number, v.waysUnder(signInPath, "", events.Passkey)})
}

func takeNumber(v *visit) error {
	f := web.FieldErrors{}
	number := f.Phone(v.typed("phone"), v.Country)
	if v.Flash.Typed = v.typed("phone"); f.Err() != nil {
		return f
	}
	v.turnTo(number)
	reached := v.stepWith(number)
	if reached.Seed == "" || reached.FirstFactor != "" {
		reached = step{Phone: number, Seed: rand.Text()}
	}
	for _, p := range typedProofs {
		if p.Path == v.typed("way") {
			v.reach(reached)
			return v.goTo(signInPath + p.Path)
		}
	}
	return v.sendCode(reached)
}

// turnTo drops what was forgotten for another number.
func (v *visit) turnTo(number phone.Number) {
	if v.Flow.Step != v.stepName(number) {
		v.Flow = v.Flow.remembering(v.Flow.Forgot...)
	}
}

func sendSignInCode(v *visit) error {
	if v.step().hasCode() {
		v.form = signInPath + codePath
	}
	return v.sendCode(v.step())
}

func (v *visit) sendCode(reached step) error {
	reached, err := v.withCode(reached, func() (commands.CodeTicket, error) {
		return v.CodeRequests.RequestSignIn(v.r.Context(), v.visitor(reached.Phone), v.Lang)
	})
	if err != nil {
		return err
	}
	v.reach(reached)
	return v.goTo(signInPath + codePath)
}

func (v *visit) visitor(number phone.Number) signin.Visitor {
	visitor := signin.Visitor{
		Attempt:      user.Attempt{Phone: number, Platform: events.Web, Device: v.Device(v.r), App: events.HostedPages},
		DeviceTokens: v.deviceTokens(), Form: v.retry(),
	}
	if v.Flow.App != nil {
		visitor.AppName = v.DisplayName(v.Flow.App.App)
	}
	return visitor
}

func isSecondFactor(method events.Method) bool {
	return method == events.TOTP || method == events.RecoveryCode
}

var (
	firstFactors = []events.Method{events.SMS, events.PinCode, events.Password}
	waysToBegin  = append(slices.Clip(firstFactors), events.Passkey)
)

func askToSignIn(p typedProof) page {
	return func(v *visit) error {
		reached, others := v.step(), waysToBegin
		switch {
		case reached.FirstFactor != "" && !slices.Contains(reached.Second, p.Method):
			return v.goToSecondFactor(reached)
		case reached.FirstFactor != "":
			others = reached.Second
		case isSecondFactor(p.Method), p.Method == events.SMS && !reached.hasCode():
			return v.goTo(signInPath)
		}
		return v.showProof(reached, proofPage{
			typedProof: p, Change: v.Link(signInPath), Resend: v.Link(signInPath + "/send"),
			Others: v.waysUnder(signInPath, p.Method, others...),
		})
	}
}

// helpToSignInWithout is for someone who has forgotten her PIN or password.
func helpToSignInWithout(p typedProof) page {
	return func(v *visit) error {
		return v.showForgotten(signInPath, p, v.step().Phone, waysToBegin...)
	}
}

func (v *visit) goToSecondFactor(reached step) error {
	if slices.Contains(reached.Second, events.TOTP) {
		return v.goTo(signInPath + "/authenticator")
	}
	return v.goTo(signInPath + passkeyPath)
}

func offerSecondFactors(v *visit) error {
	reached := v.step()
	if reached.FirstFactor == "" {
		return v.goTo(signInPath)
	}
	return show(v, "second_factor", proofPage{
		typedProof: typedProof{Lead: words.Key("proof.second_lead")},
		Phone:      reached.Phone, Change: v.Link(signInPath), Others: v.waysUnder(signInPath, "", reached.Second...),
	})
}

func signInBy(method events.Method) page {
	return func(v *visit) error {
		reached := v.step()
		proof, err := v.proof(method, reached)
		if err != nil {
			return err
		}
		in := signin.SignIn{Visitor: v.visitor(reached.Phone), Proof: proof}
		in.Retry = secret.Text(reached.Seed + string(method) + proof.Text.Reveal())
		grant, ticket, err := v.attempt(in, reached)
		due, isDue := errors.AsType[signin.SecondFactorDue](err)
		if err == nil || isDue {
			v.Flow = v.Flow.remembering(method)
		}
		switch {
		case ticket != nil:
			reached.Code = *ticket
			v.reach(reached)
			return v.goTo(signInPath + codePath)
		case isDue:
			reached = step{Phone: reached.Phone, Seed: reached.Seed, FirstFactor: due.Token.Reveal(), Second: due.Methods}
			v.reach(reached)
			return v.goToSecondFactor(reached)
		case isSecondFactor(method) && errors.Is(err, fault.ConfirmationExpired):
			v.reach(step{Phone: reached.Phone})
			v.tell(tookTooLong)
			return v.goTo(signInPath)
		}
		return v.welcome(grant, asRefusalOf(method, err))
	}
}

func (v *visit) attempt(in signin.SignIn, reached step) (grant signin.Grant, code *commands.CodeTicket, err error) {
	switch ctx := v.r.Context(); {
	case isSecondFactor(in.Method):
		in.Attempt.Phone = ""
		grant, err = v.Attempts.ConfirmSecondFactor(ctx, secret.Text(reached.FirstFactor), in)
	case in.Method == events.Password:
		grant, code, err = v.Attempts.VerifyPassword(ctx, in, v.Lang)
	default:
		grant, err = v.Attempts.ConfirmSignIn(ctx, in)
	}
	return grant, code, err
}

func signInByPasskey(v *visit) error {
	proof, err := v.proof(events.Passkey, step{})
	if err != nil {
		return err
	}
	in := signin.SignIn{Visitor: v.visitor(""), Proof: proof}
	if seed := v.cookie(seedCookie); seed != "" { // or a copy of the form alone would sign in
		in.Retry = secret.Text(seed) + proof.Text
	}
	grant, err := v.Attempts.SignInByPasskey(v.r.Context(), in)
	return v.welcome(grant, asRefusalOf(events.Passkey, err))
}

func (v *visit) welcome(grant signin.Grant, err error) error {
	if err != nil {
		return err
	}
	v.hold(grant)
	v.turnTo(v.Me().Phone)
	v.noteTap()
	v.forgetSteps(0)
	v.clearCookie(seedCookie)
	v.Flow.Step = ""
	v.Flow.Welcome = v.Flow.Back == nil && (v.Flow.App == nil || v.Flow.App.MaxAge == nil) // the questions would outlast max_age
	return v.goOn()
}
