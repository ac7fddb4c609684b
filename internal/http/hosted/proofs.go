package hosted

import (
	"slices"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/words"
)

// input is the one field of a form.
type input struct {
	Label              words.Text
	Type, Autocomplete string
	Digits             bool
}

// typedProof has a page for signing in and one for stepping up, which differ only in where they post.
type typedProof struct {
	Method events.Method
	Path   string
	// Lead has the placeholder {number}.
	Title, Lead, Offer words.Text
	Input              input
	// Forgotten is set for a secret that she can replace.
	Forgotten *forgotten
}

type forgotten struct {
	Offer, Lead words.Text
	// Setting is the page on which she chooses another.
	Setting string
}

const codePath, passkeyPath, forgotPath = "/code", "/passkey", "/forgot"

var typedProofs = []typedProof{{
	events.SMS, codePath, words.Key("proof.sms_title"), words.Key("proof.sms_lead"),
	words.Key("proof.sms_offer"),
	input{words.Key("proof.code_label"), "text", "one-time-code", true}, nil,
}, {
	events.PinCode, "/pin", words.Key("proof.pin_title"), words.Key("proof.account"),
	words.Key("proof.pin_offer"),
	input{words.Key("proof.pin_label"), "password", "off", true},
	&forgotten{words.Key("proof.pin_forgot"), words.Key("proof.pin_forgot_lead"), pinPath},
}, {
	events.Password, "/password", words.Key("proof.password_title"), words.Key("proof.account"),
	words.Key("proof.password_offer"),
	input{words.Key("proof.password_label"), "password", "current-password", false},
	&forgotten{words.Key("proof.password_forgot"), words.Key("proof.password_forgot_lead"), passwordPath},
}, {
	events.TOTP, "/authenticator", words.Key("proof.app_title"),
	words.Key("proof.app_lead"),
	words.Key("proof.app_offer"),
	input{words.Key("proof.code_label"), "text", "one-time-code", true}, nil,
}, {
	events.RecoveryCode, "/recovery", words.Key("proof.recovery_title"),
	words.Key("proof.recovery_lead"),
	words.Key("proof.recovery_offer"),
	input{words.Key("proof.recovery_label"), "text", "off", false}, nil,
}}

// ways are the proofs that a page offers, under signInPath or confirmPath.
type ways struct {
	Passkey bool
	// PasskeyAction takes its answer. PasskeyOptions, if set, gives another challenge than a sign-in's.
	PasskeyAction, PasskeyOptions string
	Typed                         []way
	// BesideField says that the page has a field for another proof.
	BesideField bool
	// On is the page that shows them.
	On *visit
}

// Any reports whether there is one.
func (w ways) Any() bool { return w.Passkey || w.Typed != nil }

type way struct {
	Offer words.Text
	Link  string
	// Sends says that it is a form, since it sends an SMS.
	Sends bool
}

func (v *visit) waysUnder(base string, except events.Method, methods ...events.Method) ways {
	w := ways{
		On: v, Passkey: v.PasskeysWork && slices.Contains(methods, events.Passkey), PasskeyAction: v.Link(base + passkeyPath),
		BesideField: except != "" && except != events.Passkey,
	}
	for _, p := range typedProofs {
		switch {
		case p.Method == except || !slices.Contains(methods, p.Method):
		case p.Method == events.SMS:
			w.Typed = append(w.Typed, way{p.Offer, v.Link(base + "/send"), true})
		default:
			w.Typed = append(w.Typed, way{p.Offer, v.Link(base + p.Path), false})
		}
	}
	return w
}

type proofPage struct {
	typedProof
	Phone phone.Number
	// Change leads to where the number was typed.
	Change string
	Others ways
	// Resend asks for another SMS, which may be done in so many seconds.
	Resend   string
	ResendIn int
	// SMS is its text, under `identity dev`.
	SMS string
	// Forgot leads to the page for someone who has forgotten it.
	Forgot string
}

func (v *visit) showProof(reached step, p proofPage) error {
	if p.Phone = reached.Phone; p.Forgotten != nil {
		p.Forgot = v.Link(v.form + forgotPath)
	}
	if p.Method != events.SMS {
		return show(v, "proof", p)
	}
	switch p.ResendIn = reached.resendIn(v.Now()); {
	case !v.Now().Before(reached.Code.ExpiresAt):
		p.Lead = words.Key("proof.sms_expired")
	case reached.Code.InDoubt:
		p.Lead = words.Key("proof.sms_in_doubt")
	case v.CodeRequests.Policy.InviteOnly && !v.SignedIn(): // the page must not tell who is invited
		p.Lead = words.Key("proof.sms_if_invited")
	}
	if v.DevInbox != nil {
		latest, _ := v.DevInbox.Latest(p.Phone)
		if sms := latest.Answer; sms.RequestID == reached.Code.RequestID || sms.Code == "" {
			p.SMS = sms.Text.Reveal()
		}
	}
	return show(v, "proof", p)
}

// showForgotten offers the other proofs, which then lead to the page for a new PIN or password, if the device may use that.
func (v *visit) showForgotten(base string, p typedProof, number phone.Number, methods ...events.Method) error {
	onward := *v
	if v.Flow.Forgot == nil && (!v.SignedIn() || v.Me().Probation == nil) {
		onward.Flow = v.flowBackTo(p.Forgotten.Setting)
	}
	onward.Flow = onward.Flow.forgetting(p.Method)
	methods = slices.DeleteFunc(slices.Clone(methods), func(m events.Method) bool { return slices.Contains(onward.Flow.Forgot, m) })
	return show(v, "forgot", proofPage{
		typedProof: p, Phone: number, Change: v.Link(base + p.Path), Others: onward.waysUnder(base, "", methods...),
	})
}

// proof reads what was typed, as the API would.
func (v *visit) proof(method events.Method, reached step) (commands.Proof, error) {
	f, text := web.FieldErrors{}, secret.Text(v.typed("value"))
	proof := web.ProofForm{
		PinCode: text, Password: text, ConfirmationCode: text, TOTPCode: text, RecoveryCode: text, Credential: []byte(text),
		RequestID: reached.Code.RequestID.String(),
	}.Proof(f, method)
	return proof, f.Err()
}
