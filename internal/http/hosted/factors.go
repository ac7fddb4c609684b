package hosted

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image/png"

	"github.com/pquerna/otp"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

const (
	passkeysPath      = "/account/passkeys"
	authenticatorPath = "/account/authenticator"
	strongPath        = "/account/strong"
	recoveryPath      = "/account/recovery-codes"
	qrPixels          = 440
)

func passkeyOptions(v *visit) error {
	options, err := v.Passkeys.CreationOptions(v.r.Context(), v.bearer())
	if err != nil {
		return err
	}
	return web.OK(v.w, options)
}

func addPasskey(v *visit) error {
	_, err := v.Passkeys.Add(v.r.Context(), v.bearer(), v.nameOf(events.Web, v.Device(v.r)), []byte(v.typed("value")))
	return v.done(asPasskeys(err), web.Say("Ключ доступа добавлен.", "The passkey is added."))
}

func renamePasskey(v *visit) error {
	f := web.Findings{}
	name := f.Line("name", v.typed("name"), user.MaxName)
	if f.Check(name != "", "name", web.Say("Дайте ключу название", "Give the passkey a name")); f.Err() != nil {
		return f
	}
	_, err := v.Passkeys.Rename(v.r.Context(), v.bearer(), v.typed("passkey"), name)
	return v.stay(err, saved)
}

func removePasskey(v *visit) error {
	return v.stay(v.Passkeys.Remove(v.r.Context(), v.bearer(), v.typed("passkey")),
		web.Say("Ключ доступа удалён, и остальные устройства отключены.", "The passkey is removed, and your other devices are signed out."))
}

func (v *visit) stay(err error, notice web.Text) error {
	if err != nil {
		return err
	}
	v.tell(notice)
	return v.goTo(v.form)
}

func offerAuthenticator(v *visit) error {
	_, uri, err := v.Factors.OfferTOTP(v.r.Context(), v.bearer())
	if err != nil {
		return err
	}
	v.reach(step{Authenticator: uri.Reveal()})
	return v.goTo(authenticatorPath)
}

// offered is nil unless this browser is setting up an app. So no other device ever sees the secret.
func (v *visit) offered() *otp.Key {
	key, err := otp.NewKeyFromURL(v.step().Authenticator)
	if err != nil || key.Secret() == "" {
		return nil
	}
	return key
}

func showAuthenticator(v *visit) error {
	var page struct {
		Key     string
		URI, QR template.URL
	}
	if key := v.offered(); key != nil && !v.held.User.HasAuthenticator(key.Secret()) {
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

func (v *visit) keptPasskeys() []id.Passkey { return web.MapAll(v.r.PostForm["passkey"], passkey.IDOf) }

func confirmAuthenticator(v *visit) error {
	key := v.offered()
	switch {
	case key == nil:
		return v.stay(nil, tookTooLong)
	case v.held.User.HasAuthenticator(key.Secret()): // the first answer was lost
		return v.goTo(recoveryPath)
	}
	return v.showRecoveryCodes(v.Factors.ConfirmTOTP(v.r.Context(), v.bearer(), web.NormaliseDigits(secret.Text(v.typed("value"))),
		v.keptPasskeys()))
}

func setStrongSignIn(v *visit) error {
	enabled, keep := v.typed("on") != "", user.Factors{Passkeys: v.keptPasskeys(), TOTP: v.typed("authenticator") != ""}
	on, err := v.Factors.SetStrongSignIn(v.r.Context(), v.bearer(), enabled, keep)
	if !enabled {
		return v.done(err, web.Say("Усиленный вход выключен.", "Strong sign-in is off."))
	}
	return v.showRecoveryCodes(on, err)
}

func (v *visit) showRecoveryCodes(on account.StrongSignIn, err error) error {
	if err != nil {
		return err
	}
	keep(v, flashCookie, flash{RecoveryCodes: web.MapAll(on.RecoveryCodes, secret.Text.Reveal)}, flashLife)
	return v.goTo(recoveryPath)
}
