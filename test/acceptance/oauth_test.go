package acceptance

import (
	"testing"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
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
	t.Parallel()
	if _, err := newWorld(t).stores.Clients().Add(t.Context(), "upstart", []clients.Scope{clients.Admin}); err == nil {
		t.Error("the client was added")
	}
}

func TestRotatingOrRemovingAClientEndsItsTokensOnEveryReplica(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	other, d, register := w.addReplica(), w.NewUser(), w.stores.Clients()
	before := Bearer(w.MachineToken(clients.AdminSystem, w.AdminSecret))
	other.Revoke(d.UserID, "", before).Want(200)

	rotated, err := register.Rotate(t.Context(), clients.AdminSystem)
	NoError(t, err)
	other.Revoke(d.UserID, "", before).Want(401)
	other.AskForToken(clients.AdminSystem, w.AdminSecret).Want(401)
	after := Bearer(other.MachineToken(clients.AdminSystem, rotated.Reveal()))
	other.Revoke(d.UserID, "", after).Want(200)

	NoError(t, register.Remove(t.Context(), clients.AdminSystem))
	other.Revoke(d.UserID, "", after).Want(401)
}
