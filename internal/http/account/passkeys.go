package account

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/mux"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

type passkeyBody struct {
	ID         string     `json:"id"`
	Name       *string    `json:"name"`
	Synced     bool       `json:"synced"`
	CreatedAt  time.Time  `json:"createdAt"`
	LastUsedAt *time.Time `json:"lastUsedAt"`
	// AddedByIntruder is set only in the list.
	AddedByIntruder bool `json:"addedByIntruder,omitzero"`
}

func passkeyOf(p user.Passkey) passkeyBody {
	return passkeyBody{p.Credential.ID, wire.OrNull(p.Credential.Name), p.Credential.Synced, p.AddedAt, wire.OrNull(p.LastUsedAt), false}
}

func (a *API) passkeyOptions(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	options, err := a.Passkeys.CreationOptions(r.Context(), bearer)
	if err != nil {
		return err
	}
	return web.OK(w, options)
}

func (a *API) addPasskey(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		Credential json.RawMessage `json:"credential"`
		Name       string          `json:"name"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	name := f.Line("name", form.Name, user.MaxName)
	if err := f.Err(); err != nil {
		return err
	}
	added, err := a.Passkeys.Add(r.Context(), bearer, name, form.Credential)
	if err != nil {
		return err
	}
	return web.WriteJSON(w, http.StatusCreated, "application/json", passkeyOf(added))
}

func (a *API) listPasskeys(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	u, now, err := a.Owners.Account(r.Context(), bearer)
	if err != nil {
		return err
	}
	return web.OK(w, struct {
		Items []passkeyBody `json:"items"`
	}{web.MapAll(u.Passkeys(), func(p user.Passkey) passkeyBody {
		body := passkeyOf(p)
		body.AddedByIntruder = u.IsPlanted(p.ID, now)
		return body
	})})
}

func (a *API) renamePasskey(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		Name string `json:"name"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	name := f.Line("name", form.Name, user.MaxName)
	f.Check(strings.TrimSpace(form.Name) != "", "name", web.Required)
	if err := f.Err(); err != nil {
		return err
	}
	renamed, err := a.Passkeys.Rename(r.Context(), bearer, mux.Vars(r)["passkeyId"], name)
	if err != nil {
		return err
	}
	return web.OK(w, passkeyOf(renamed))
}

func (a *API) removePasskey(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	remove := account.With((*user.User).RemovePasskey, passkey.IDOf(mux.Vars(r)["passkeyId"]))
	return web.NoContent(w, a.Owners.Change(r.Context(), bearer, remove))
}
