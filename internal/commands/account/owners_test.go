package account_test

import (
	"testing"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestEachRuleThatRoutesRunRefusesADeviceThatIsNotSignedIn(t *testing.T) {
	l := logtest.Open(t)
	owners, signIn := account.Owners{Journal: l.Replica()}, l.SignIn()
	bearer := token.Bearer{User: l.NewUser(signIn), Session: id.SessionOf(id.NewFamily(), 0), ProvedAt: l.Now()}
	for name, rule := range map[string]account.Rule{
		"close":          (*user.User).Close,
		"remove email":   (*user.User).RemoveEmail,
		"remove passkey": account.With((*user.User).RemovePasskey, id.Passkey{}),
		"two-factor":     account.With((*user.User).SetTwoFactor, true),
		"vouch":          account.With((*user.User).Vouch, signIn.SessionID),
	} {
		t.Run(name, func(t *testing.T) { WantError(t, owners.Change(t.Context(), bearer, rule), fault.Unauthorized) })
	}
	bearer.Session = signIn.SessionID
	NoError(t, owners.Authorize(t.Context(), bearer))
}
