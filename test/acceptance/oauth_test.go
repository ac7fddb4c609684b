package acceptance

import (
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

func TestTheTokenEndpointSpeaksOAuth(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	gateway := "&client_id=gateway&client_secret=" + w.addClient("gateway", clients.SessionsRead)
	admin := "&client_id=pin-admin-system&client_secret=" + w.AdminSecret
	type answer struct{ Error, Scope string }
	for form, want := range map[string]answer{
		"grant_type=client_credentials" + gateway:                   {Scope: "sessions:read"},
		"grant_type=client_credentials&scope=ledger:read" + admin:   {Scope: "ledger:read"},
		"grant_type=client_credentials&scope=admin" + gateway:       {Error: "invalid_scope"},
		"grant_type=client_credentials&scope=root" + admin:          {Error: "invalid_scope"},
		"grant_type=password" + gateway:                             {Error: "unsupported_grant_type"},
		"scope=admin" + admin:                                       {Error: "invalid_request"},
		"grant_type=client_credentials" + gateway + "x":             {Error: "invalid_client"},
		"grant_type=client_credentials&client_id=%00&client_secret": {Error: "invalid_client"},
		"%zz": {Error: "invalid_request"},
	} {
		Equal(t, form, As[answer](w.Do("POST", "/oauth/token", form, FormType)), want)
	}
}

func TestOnlyTheAdminSystemMayHoldTheAdminScope(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	if _, err := newWorld(t).stores.Clients.Add(t.Context(), "upstart", clients.Holding(clients.Admin)); err == nil {
		t.Error("the client was added")
	}
}

func TestRotatingOrRemovingAClientEndsItsTokensOnEveryReplica(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	other, d, register := w.addReplica(), w.NewUser(), w.stores.Clients
	before := Bearer(w.MachineToken(clients.AdminSystem, w.AdminSecret))
	other.Revoke(d.UserID, "", before).Want(200)

	rotated, err := register.Rotate(t.Context(), clients.AdminSystem, 0)
	NoError(t, err)
	other.Revoke(d.UserID, "", before).Want(401)
	other.AskForToken(clients.AdminSystem, w.AdminSecret).Want(401)
	after := Bearer(other.MachineToken(clients.AdminSystem, rotated.Reveal()))
	other.Revoke(d.UserID, "", after).Want(200)

	NoError(t, register.Remove(t.Context(), clients.AdminSystem))
	other.Revoke(d.UserID, "", after).Want(401)
}

func TestAnOldSecretAndItsTokensWorkUntilTheOverlapEnds(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	w := newWorld(t)
	rotate := func(overlap time.Duration) string {
		password, err := w.stores.Clients.Rotate(t.Context(), "edge", overlap)
		NoError(t, err)
		return password.Reveal()
	}
	works := func(tokens ...string) (all []bool) {
		for _, token := range tokens {
			all = append(all, w.Do("GET", "/api/internal/v1/sessions/revoked", "", Bearer(token)).Status == 200)
		}
		return all
	}
	first := w.addClient("edge", clients.SessionsRead)
	before, second := w.MachineToken("edge", first), rotate(2*time.Minute)
	NoError(t, w.rotateKeys(t.Context(), false, func() {}))
	during, fresh := w.MachineToken("edge", first), w.MachineToken("edge", second)
	Equal(t, "in the overlap", works(before, during, fresh), []bool{true, true, true})
	w.advance(2 * time.Minute)
	Equal(t, "after it", works(before, during, w.MachineToken("edge", first), fresh), []bool{false, false, false, true})

	third := rotate(time.Hour)
	rotate(0)
	Equal(t, "a plain rotation ends an overlap", works(fresh, w.MachineToken("edge", second), w.MachineToken("edge", third)),
		[]bool{false, false, false})
}

func TestAMachinesTokenForAnotherServiceOpensNothingHere(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	password, err := w.stores.Clients.Add(t.Context(), "billing", clients.Powers{
		Scopes: []clients.Scope{"orders:read", clients.SessionsRead}, Audiences: []string{"orders", "stock"},
	})
	NoError(t, err)
	ask := func(more ...string) OAuthAnswer {
		return As[OAuthAnswer](w.AsApp(RelyingParty{ID: "billing", Secret: password.Reveal()}, "/oauth/token",
			append(more, "grant_type", "client_credentials")...))
	}
	foreign := ask("audience", "orders").Access
	Equal(t, "the token", append(Claims(foreign).Audience, Claims(foreign).Scope), []string{"orders", "orders:read"})
	w.Do("GET", "/api/internal/v1/sessions/revoked", "", Bearer(foreign)).Want(401)
	w.Do("GET", MePath, "", Bearer(foreign)).Want(401)
	Equal(t, "by default", ask().Scope, "sessions:read")
	Equal(t, "refusals", []string{
		ask("scope", "orders:read sessions:read").Error, ask("scope", "orders:write").Error, ask("audience", "pin:machines").Error,
	}, []string{"invalid_scope", "invalid_scope", "invalid_target"})
}

func TestTheOperatorsClaimsComeWithTheNextTokenAndGoWithAnErasure(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	set := func(claims string) *Response {
		return w.Admin("PUT", "/users/"+d.UserID+"/claims", `{"claims": `+claims+`}`)
	}
	for _, bad := range []string{`null`, `[1]`, `{"a": 1, "a": 2}`, `{"a": "` + strings.Repeat("x", 2048) + `"}`} {
		set(bad).WantInvalid("claims")
	}
	set(`{"kyc": "enhanced-check"}`).Want(200)
	const want = `{"kyc":"enhanced-check"}`
	w.restart()
	d = w.Refresh(d)
	Equal(t, "ext", string(Claims(d.Access).Ext), want)
	for what, answer := range map[string]*Response{
		"her export": w.Do("GET", MePath+"/export", "", Bearer(d.Access)), "the admin's export": w.Admin("GET", "/users/export", ""),
	} {
		Equal(t, what+" has them", strings.Contains(answer.Want(200).String(), want), true)
	}
	Equal(t, "the audit", strings.Contains(w.Admin("GET", "/ledger/admin-actions", "").Want(200).String(), "set-claims"), true)
	var inTheClear bool
	NoError(t, w.stores.DB.QueryRow(t.Context(), `select exists (select from events where data::text like '%enhanced%')`).Scan(&inTheClear))
	Equal(t, "the log shows them", inTheClear, false)
	set(`{}`).Want(200)
	Equal(t, "ext once they are removed", string(Claims(w.Refresh(d).Access).Ext), "")
	set(want).Want(200)
	w.erase(d.UserID)
	Equal(t, "after an erasure", strings.Contains(w.Admin("GET", "/users/"+d.UserID, "").String(), "kyc"), false)
}
