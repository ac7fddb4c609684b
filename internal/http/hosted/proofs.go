package hosted

import (
	"slices"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/phone"
)

// input is the one field of a form.
type input struct {
	Label              web.Text
	Type, Autocomplete string
	Digits             bool
}

// typedProof has a page for signing in and one for stepping up, which differ only in where they post.
type typedProof struct {
	Method             events.Method
	Path               string
	Title, Lead, Offer web.Text
	Input              input
}

const codePath = "/code"

var typedProofs = []typedProof{{
	events.SMS, codePath, web.Say("Введите код из СМС", "Enter the code"), web.Text{},
	web.Say("Получить код по СМС", "Get a code by SMS"),
	input{web.Say("Код", "Code"), "text", "one-time-code", true},
}, {
	events.PinCode, "/pin", web.Say("Введите пин-код", "Enter your PIN"), web.Text{},
	web.Say("Ввести пин-код", "Use my PIN"),
	input{web.Say("Пин-код", "PIN"), "password", "off", true},
}, {
	events.Password, "/password", web.Say("Введите пароль", "Enter your password"), web.Text{},
	web.Say("Ввести пароль", "Use my password"),
	input{web.Say("Пароль", "Password"), "password", "current-password", false},
}, {
	events.TOTP, "/authenticator", web.Say("Откройте аутентификатор", "Open your authenticator app"),
	web.Say("Введите код, который он сейчас показывает.", "Enter the code that it shows now."),
	web.Say("Ввести код аутентификатора", "Use my authenticator app"),
	input{web.Say("Код", "Code"), "text", "one-time-code", true},
}, {
	events.RecoveryCode, "/recovery", web.Say("Введите резервный код", "Enter a recovery code"),
	web.Say("Вы сохранили их, когда включали усиленный вход. Каждый действует один раз.",
		"You saved them when you turned on strong sign-in. Each works once."),
	web.Say("Ввести резервный код", "Use a recovery code"),
	input{web.Say("Резервный код", "Recovery code"), "text", "off", false},
}}

// ways are the proofs that a page offers, under signInPath or confirmPath.
type ways struct {
	Passkey bool
	// PasskeyAction takes its answer.
	PasskeyAction string
	Typed         []way
}

type way struct {
	Offer web.Text
	Link  string
	// Sends says that it is a form, since it sends an SMS.
	Sends bool
}

func (v *visit) waysUnder(base string, except events.Method, methods ...events.Method) ways {
	w := ways{Passkey: v.PasskeysWork && slices.Contains(methods, events.Passkey), PasskeyAction: v.Link(base + "/passkey")}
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
}

func (v *visit) showProof(p proofPage) error {
	if p.Method == events.SMS {
		p.ResendIn = web.WholeSeconds(max(0, v.step().Code.ResendAt.Sub(v.Now())))
		if v.DevInbox != nil {
			latest, _ := v.DevInbox.Latest(p.Phone)
			p.SMS = latest.Answer.Text.Reveal()
		}
	}
	return show(v, "proof", p)
}

// proof reads what was typed, as the API would.
func (v *visit) proof(method events.Method) (commands.Proof, error) {
	f, text := web.Findings{}, secret.Text(v.typed("value"))
	proof := web.ProofForm{
		PinCode: text, Password: text, ConfirmationCode: text, TOTPCode: text, RecoveryCode: text, Credential: []byte(text),
		RequestID: v.step().Code.RequestID.String(),
	}.Proof(f, method)
	return proof, f.Err()
}

// awaitsCode reports whether an SMS is on its way, and it is too early for another.
func (s step) awaitsCode(now time.Time) bool {
	return now.Before(s.Code.ResendAt) && now.Before(s.Code.ExpiresAt)
}
