package admin

import (
	"encoding/json"
	"net/http"
	"strconv"

	jsonv2 "github.com/go-json-experiment/json"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/transfer/portable"
	"pin.internal/identity/internal/words"
)

func (a *API) importUsers(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form struct {
		portable.Batch
		Users []json.RawMessage `json:"users"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f, batch := web.FieldErrors{}, form.Batch
	f.NoParameters(r)
	batch.Source, batch.Users = web.OneOf(f, "source", string(batch.Source), events.Sources), make([]portable.User, len(form.Users))
	f.Check(form.Source != "", "source", web.Required)
	for i, raw := range form.Users { // a misspelt field would import someone without their second factor
		f.Check(jsonv2.Unmarshal(raw, &batch.Users[i], jsonv2.RejectUnknownMembers(true)) == nil, "users",
			notAUser.WithNumber("index", i+1))
	}
	if err := f.Err(); err != nil {
		return err
	}
	results, err := a.Imports.Import(r.Context(), by, batch, a.Country)
	if err != nil {
		return err
	}
	return web.OK(w, portable.Results{Items: results, DefaultCountry: a.Country})
}

var notAUser = words.Key("staff.not_a_user")

func (a *API) exportUsers(withSecrets bool) handler {
	return func(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
		q, err := readUserQuery(r)
		if err != nil {
			return err
		}
		access := accessOf(r, events.ExportUsers, id.User{})
		access.Parameters["secrets"] = strconv.FormatBool(withSecrets)
		return audited(r.Context(), a, w, by, access, func() (portable.Page, error) {
			return a.Directory.Export(r.Context(), q, withSecrets)
		})
	}
}
