package hosted

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"html/template"
	"image/png"
	"net/http"
	"slices"
	"strings"

	"github.com/pquerna/otp"

	"pin.internal/identity/internal/auth/onetime"
	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

const (
	authenticatorPath = "/account/authenticator"
	strongPath        = "/account/strong"
	recoveryPath      = "/account/recovery-codes"
	qrPixels          = 440
)

// setUp is what a browser holds while it sets up strong sign-in.
type setUp struct {
	// Seed is one half of what the recovery codes follow from. The other is the form that asks for them, and is then in the URL.
	// So the codes can be shown again after a reload or a lost answer, but not to a copy of the cookies.
	Seed string
	// Authenticator is the otpauth URI of the app that was offered. So no other device ever sees the secret.
	Authenticator string `json:",omitzero"`
	// Told says that the browser has heard that this app is set up.
	Told bool `json:",omitzero"`
	// Unticked are the factors that she has said are not hers. A form that is shown again must not tick them.
	Unticked user.Factors `json:",omitzero"`
	// UntickedAt are the digests of the account's recovery codes at that time.
	UntickedAt events.RecoveryCodes `json:",omitzero"`
}

// unticked is empty once a later choice of factors has been taken. Its new recovery codes show that, even if its answer was lost.
func (v *visit) unticked() user.Factors {
	if s, u := recall[setUp](v, setUpCookie), v.held.User; u.RecoveryCodesLeft() == 0 || u.HasRecoveryCodes(s.UntickedAt) {
		return s.Unticked
	}
	return user.Factors{}
}

// keepSetUp begins one, or gives it more time.
func (v *visit) keepSetUp() setUp { return v.keepAsSetUp(recall[setUp](v, setUpCookie)) }

func (v *visit) keepAsSetUp(s setUp) setUp {
	s.Seed = cmp.Or(s.Seed, rand.Text())
	keep(v, setUpCookie, s, stepLife)
	return s
}

// app has an empty secret if none was offered.
func (s setUp) app() *otp.Key {
	key, _ := otp.NewKeyFromURL(s.Authenticator) // it is empty, or the service has made it
	return key
}

// codesRequest notes in the flow that the form which was sent asks for recovery codes.
func (v *visit) codesRequest(s setUp) commands.Retry {
	v.Flow.Codes = commands.Retry(v.retry().Seed())
	return commands.Retry(s.Seed) + v.Flow.Codes
}

func offerAuthenticator(v *visit) error {
	if s := v.keepSetUp(); !v.held.User.IsOffered(s.app().Secret()) { // or else another tab may be showing it
		_, uri, err := v.Factors.OfferTOTP(v.r.Context(), v.bearer())
		if err != nil {
			return err
		}
		s.Authenticator, s.Told = uri.Reveal(), false
		v.keepAsSetUp(s)
	}
	return v.goTo(authenticatorPath)
}

func (v *visit) noteTold(s setUp) {
	s.Told = true
	v.keepAsSetUp(s)
}

// unlessJustSetUp is for someone who goes back after the answer with her recovery codes was lost. She must learn that she has none.
func unlessJustSetUp(p page) page {
	return func(v *visit) error {
		s := recall[setUp](v, setUpCookie)
		if s.Told || !v.held.User.HasAuthenticator(s.app().Secret()) {
			return p(v)
		}
		v.noteTold(s)
		v.tell(words.Key("authenticator.codes_unseen"))
		return v.goTo(recoveryPath)
	}
}

func showAuthenticator(v *visit) error {
	var page struct {
		Key     string
		URI, QR template.URL
	}
	if key := v.keepSetUp().app(); v.held.User.IsOffered(key.Secret()) {
		var picture bytes.Buffer
		code, err := key.Image(qrPixels, qrPixels)
		if err != nil {
			return err
		}
		if err := png.Encode(&picture, code); err != nil {
			return err
		}
		page.Key, page.URI = key.Secret(), template.URL(key.URL())
		page.QR = template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(picture.Bytes()))
	}
	return show(v, "authenticator", page)
}

func (v *visit) tickedFactors() user.Factors {
	return user.Factors{Passkeys: web.MapAll(v.r.PostForm["passkey"], passkey.IDOf), TOTP: v.typed("authenticator") != "", Chosen: true}
}

// keepTicks is keepSetUp for a form that chooses among factors. It says nothing of one that was added since it was shown.
// A tick that the form came with is not her word, and may be older than what she has said in another tab.
func (v *visit) keepTicks() setUp {
	s, ticked := recall[setUp](v, setUpCookie), v.tickedFactors()
	s.Unticked, s.UntickedAt = v.unticked(), v.held.User.RecoveryCodes()
	counts := func(factor string, isTicked bool) bool {
		return slices.Contains(v.r.PostForm["shown"], factor) && (!isTicked || slices.Contains(v.r.PostForm["unticked"], factor))
	}
	if counts(v.AppMark(), ticked.TOTP) {
		s.Unticked.TOTP = !ticked.TOTP
	}
	for _, p := range v.MyPasskeys() {
		if isTicked := slices.Contains(ticked.Passkeys, p.ID); counts(p.Credential.ID, isTicked) {
			if s.Unticked.Passkeys = without(s.Unticked.Passkeys, p.ID); !isTicked {
				s.Unticked.Passkeys = append(s.Unticked.Passkeys, p.ID)
			}
		}
	}
	return v.keepAsSetUp(s)
}

// AppMark is how a form names the authenticator app that it shows.
func (v *visit) AppMark() string { return v.held.User.AppMark() }

// TicksPasskey reports whether a form starts with one as hers.
func (v *visit) TicksPasskey(p user.Passkey) bool {
	return !v.IsPlantedPasskey(p) && !slices.Contains(v.unticked().Passkeys, p.ID)
}

// TicksApp is TicksPasskey for the authenticator app.
func (v *visit) TicksApp() bool {
	return !v.IsPlanted(events.TOTPSetting) && !v.unticked().TOTP
}

func confirmAuthenticator(v *visit) error {
	s, u := v.keepTicks(), v.held.User
	request, key := v.codesRequest(s), s.app().Secret()
	isRetry := account.RecoveryCodesOf(u, request) != nil
	switch {
	case isRetry || u.IsOffered(key):
	case u.HasAuthenticator(key):
		return v.stay(nil, words.Key("authenticator.already"))
	default:
		return v.stay(nil, words.Key("authenticator.outdated"))
	}
	code := web.NormaliseDigits(secret.Text(v.typed("value")))
	app := user.NewApp{Code: onetime.Guess(code), ThenStepUp: true}
	on, err := v.Factors.ConfirmTOTP(v.r.Context(), v.bearer(), app, v.tickedFactors(), v.sentForm(request))
	if err != nil {
		return err
	}
	v.noteTold(s)
	v.noteSecuredByForm(isRetry, authenticatorPath, strongPath)
	_ = v.stepUp(commands.Proof{Method: events.TOTP, Text: code}, request.Seed()) // if it fails, she is asked when a proof is due
	return v.goToRecoveryCodes(on)
}

func showStrongSignIn(v *visit) error {
	v.keepSetUp()
	return show(v, "strong", none{})
}

func turnStrongOn(v *visit) error {
	form := v.sentForm(v.codesRequest(v.keepTicks()))
	on, err := v.Factors.SetStrongSignIn(v.r.Context(), v.bearer(), true, v.tickedFactors(), form)
	if err != nil {
		return err
	}
	v.noteSecuredByForm(account.RecoveryCodesOf(v.held.User, form.Retry) != nil, strongPath)
	return v.goToRecoveryCodes(on)
}

func askToTurnStrongOff(v *visit) error {
	q := question{
		Title: words.Key("strong.off_title"), Lead: words.Key("strong.off_lead"), Button: words.Key("strong.turn_off"), From: strongPath,
		Field: "ways", Value: v.held.User.WaysIn(),
	}
	if !v.Me().Strong {
		return v.goTo(strongPath)
	} else if v.Me().HasTOTP {
		q.Lead = words.Key("strong.off_lead_with_app")
	}
	return show(v, "question", q)
}

func turnStrongOff(v *visit) error {
	_, err := v.Factors.SetStrongSignIn(v.r.Context(), v.bearer(), false, user.Factors{}, v.sentForm(""))
	return v.done(err, words.Key("strong.is_off"))
}

func (v *visit) goToRecoveryCodes(on account.StrongSignIn) error {
	removed := web.MapAll(on.RemovedPasskeys, v.PasskeyName)
	if on.RemovedTOTP {
		removed = append(removed, v.Lang.Say(words.Key("authenticator.title")))
	}
	if len(removed) > 0 {
		v.tell(words.Key("strong.removed").With("names", strings.Join(removed, ", ")))
	}
	return v.goTo(recoveryPath)
}

func (v *visit) recoveryCodes() []string {
	request := commands.Retry(recall[setUp](v, setUpCookie).Seed) + v.Flow.Codes
	return web.MapAll(account.RecoveryCodesOf(v.held.User, request), secret.Text.Reveal)
}

func showRecoveryCodes(v *visit) error { return show(v, "recovery", v.recoveryCodes()) }

func downloadRecoveryCodes(v *visit) error {
	codes := v.recoveryCodes()
	if len(codes) == 0 {
		return v.goTo(recoveryPath)
	}
	v.w.Header().Set("Content-Disposition", `attachment; filename="recovery-codes.txt"`)
	file := words.Key("recovery.file").With("number", v.Me().Phone.Spaced()).With("code", strings.Join(codes, "\n"))
	return web.Write(v.w, http.StatusOK, "text/plain; charset=utf-8", []byte(v.Lang.Say(file)))
}

// forgetRecoveryCodes tells her if another tab has replaced those that she has saved.
func forgetRecoveryCodes(v *visit) error {
	if v.cookie(setUpCookie) != "" && len(v.recoveryCodes()) == 0 {
		return v.goTo(recoveryPath)
	}
	v.clearCookie(setUpCookie)
	v.Flow.Codes = ""
	return v.redirect(v.Onward())
}
