package admin

import (
	"strconv"

	jsonv2 "github.com/go-json-experiment/json"

	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/transfer/portable"
	"pin.internal/identity/internal/words"
)

func batchOf(c *web.Call, in importUsersInput) portable.Batch {
	batch := portable.Batch{Source: in.Source, Publish: in.Publish, DryRun: in.DryRun, Users: make([]portable.User, len(in.Users))}
	for i, raw := range in.Users { // a misspelt field would import someone without their second factor
		err := jsonv2.Unmarshal(raw, &batch.Users[i], jsonv2.RejectUnknownMembers(true))
		c.Invalid.Check(err == nil, "users", words.Key("staff.not_a_user").WithNumber("index", i+1))
	}
	return batch
}

func (a *API) importUsers(c *web.Call, batch portable.Batch) (portable.Results, error) {
	results, err := a.Imports.Import(c.Ctx, c.Admin, batch, a.Country)
	return portable.Results{Items: results, DefaultCountry: a.Country}, err
}

func (a *API) exportUsers(withSecrets bool) func(*web.Call, projections.UserQuery) (portable.Page, error) {
	return func(c *web.Call, q projections.UserQuery) (portable.Page, error) {
		c.Access.Parameters["secrets"] = strconv.FormatBool(withSecrets)
		return a.Directory.Export(c.Ctx, q, withSecrets)
	}
}
