package hosted

import (
	"cmp"
	"errors"
	"net/url"
	"slices"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

const (
	passkeysPath      = "/account/passkeys"
	removePasskeyPath = passkeysPath + "/remove"
)

// MyPasskeys returns those of the account.
func (v *visit) MyPasskeys() []user.Passkey { return v.held.User.Passkeys() }

// PasskeyName is never empty.
func (v *visit) PasskeyName(p user.Passkey) string {
	return cmp.Or(p.Credential.Name, v.Lang.Say(words.Key("passkeys.unnamed")))
}

// IsPlantedPasskey is IsPlanted for one passkey.
func (v *visit) IsPlantedPasskey(p user.Passkey) bool { return v.held.User.IsPlanted(p.ID, v.Now()) }

// RemovalOf leads to the question about a passkey. It is empty if strong sign-in needs that one.
func (v *visit) RemovalOf(p user.Passkey) string {
	if v.held.User.NeedsItsPasskey() {
		return ""
	}
	return v.linkWith(removePasskeyPath, url.Values{"passkey": {p.Credential.ID}})
}

func passkeyOptions(v *visit) error {
	options, err := v.Passkeys.CreationOptions(v.r.Context(), v.bearer())
	if err != nil {
		return err
	}
	return web.OK(v.w, options)
}

func addPasskey(v *visit) error {
	_, err := v.Passkeys.Add(v.r.Context(), v.bearer(), v.nameOf(events.Web, v.Device(v.r)), []byte(v.typed("value")))
	if errors.Is(err, user.ErrHasPasskey) { // the form was sent twice
		err = nil
	}
	return v.done(asRefusalOf(events.Passkey, err), words.Key("passkeys.added"))
}

func renamePasskey(v *visit) error {
	f := web.FieldErrors{}
	name := f.Line("name", v.typed("name"), user.MaxName)
	if f.Check(name != "", "name", words.Key("passkeys.no_name")); f.Err() != nil {
		return f
	}
	_, err := v.Passkeys.Rename(v.r.Context(), v.bearer(), v.typed("passkey"), name)
	return v.stay(err, saved)
}

func askToRemovePasskey(v *visit) error {
	all := v.MyPasskeys()
	i := slices.IndexFunc(all, func(p user.Passkey) bool { return p.Credential.ID == v.r.URL.Query().Get("passkey") })
	if i < 0 || v.held.User.NeedsItsPasskey() {
		return v.goTo(passkeysPath)
	}
	return show(v, "question", question{
		Title:  words.Key("passkeys.remove_title"),
		Lead:   words.Key("passkeys.remove_lead").With("name", v.PasskeyName(all[i])),
		Button: words.Key("passkeys.remove_button"), SignsOut: true, Field: "passkey", Value: all[i].Credential.ID, From: passkeysPath,
		AddedAt: all[i].AddedAt,
	})
}

func removePasskey(v *visit) error {
	v.form = passkeysPath
	err := v.change(account.With((*user.User).RemovePasskey, passkey.IDOf(v.typed("passkey"))))
	if errors.Is(err, fault.NotFound) {
		return v.stay(nil, words.Key("passkeys.gone"))
	}
	return v.stay(err, words.Key("passkeys.removed"))
}
