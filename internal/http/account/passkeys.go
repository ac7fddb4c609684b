package account

import (
	"net/http"

	"github.com/go-webauthn/webauthn/protocol"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

func passkeyOf(p user.Passkey) wire.Passkey {
	return wire.Passkey{
		ID: p.Credential.ID, Name: wire.OrNull(p.Credential.Name), Synced: p.Credential.Synced, CreatedAt: p.AddedAt,
		LastUsedAt: wire.OrNull(p.LastUsedAt),
	}
}

func (a *API) passkeyOptions(c *web.Call, _ web.NoInput) (*protocol.CredentialCreation, error) {
	return a.Passkeys.CreationOptions(c.Ctx, c.Bearer)
}

func (a *API) addPasskey(c *web.Call, in passkeyInput) (web.Written, error) {
	added, err := a.Passkeys.Add(c.Ctx, c.Bearer, in.Name, in.Credential)
	if err != nil {
		return web.Written{}, err
	}
	return web.Written{}, web.WriteJSON(c.W, http.StatusCreated, "application/json", passkeyOf(added))
}

func (a *API) listPasskeys(c *web.Call, _ web.NoInput) (list wire.List[wire.Passkey], _ error) {
	u, now, err := a.Owners.Account(c.Ctx, c.Bearer)
	if err != nil {
		return list, err
	}
	list.Items = web.MapAll(u.Passkeys(), func(p user.Passkey) wire.Passkey {
		body := passkeyOf(p)
		body.AddedByIntruder = u.IsPlanted(p.ID, now)
		return body
	})
	return list, nil
}

func (a *API) renamePasskey(c *web.Call, in passkeyInput) (wire.Passkey, error) {
	renamed, err := a.Passkeys.Rename(c.Ctx, c.Bearer, in.PasskeyID, in.Name)
	return passkeyOf(renamed), err
}

func (a *API) removePasskey(c *web.Call, in passkeyInput) (web.Done, error) {
	return web.Done{}, a.Owners.Change(c.Ctx, c.Bearer, account.With((*user.User).RemovePasskey, passkey.IDOf(in.PasskeyID)))
}
