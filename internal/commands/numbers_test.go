package commands_test

import (
	"testing"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestANumberIsTakenFromAnAccountThatNeverSignedInAndFromNoOther(t *testing.T) {
	l, ctx := logtest.Open(t), t.Context()
	numbers, mover := commands.Numbers{Journal: l.Replica(), Vault: l.Vault, Now: l.Now}, l.NewUser()
	numberOf := func(owner id.User) phone.Number {
		u, _, err := numbers.Journal.Read(ctx, commands.Anonymously(owner))
		NoError(t, err)
		return u.Profile().Phone
	}
	used, asked := numberOf(l.NewUser(l.SignIn())), numberOf(l.NewUser(&events.CodeRequested{RequestID: id.NewCodeRequest()}))
	WantError(t, numbers.Claim(ctx, used, mover), fault.PhoneTaken)
	NoError(t, numbers.Claim(ctx, asked, mover))
	holder, err := l.Vault.Find(ctx, asked)
	NoError(t, err)
	Equal(t, "its holder", holder, mover)
}
