package vault_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestCallersThatRaceForANumberGetOneID(t *testing.T) {
	l, number := logtest.Open(t), phone.Number(NewPhone())
	owners := AtOnce(16, func(int) id.User {
		owner, _ := l.Vault.Enrol(t.Context(), number)
		return owner
	})
	Equal(t, "owners", len(slices.Compact(owners)), 1)
	Equal(t, "keys", l.Count(`select count(*) from vault where user_id = $1`, owners[0]), 1)
}

func TestClaimsThatOnePersonMakesAtOnceAllSucceed(t *testing.T) {
	l := logtest.Open(t)
	for range 20 {
		number, mover := phone.Number(NewPhone()), l.NewUser()
		NoError(t, errors.Join(AtOnce(8, func(int) error { return l.Vault.Claim(t.Context(), number, mover, l.Now()) })...))
	}
}

func TestAClaimedNumberIsReleasedOnlyOnceTheMoveCannotBeUnderWay(t *testing.T) {
	l, ctx, number := logtest.Open(t), t.Context(), phone.Number(NewPhone())
	mover, other := l.NewUser(), l.NewUser()
	NoError(t, l.Vault.Claim(ctx, number, mover, l.Now()))
	WantError(t, l.Vault.Claim(ctx, number, other, l.Now()), fault.PhoneTaken)
	early, earlyErr := l.Vault.Release(ctx, number, mover, l.Now().Add(time.Minute))
	late, err := l.Vault.Release(ctx, number, mover, l.Now().Add(time.Hour))
	NoError(t, errors.Join(earlyErr, err, l.Vault.Claim(ctx, number, other, l.Now())))
	Equal(t, "released early and late", []bool{early, late}, []bool{false, true})
}

func TestAKeyOpensOnlyInItsOwnRowAndForgettingTakesTheNumberToo(t *testing.T) {
	l, ctx := logtest.Open(t), t.Context()
	first, second := l.NewUser(), l.NewUser()
	l.Exec(`update vault set wrapped_key = (select wrapped_key from vault where user_id = $1) where user_id = $2`, first, second)
	keys, err := l.Vault.Keys(ctx, []id.User{first, second})
	NoError(t, errors.Join(err, l.Vault.Forget(ctx, first)))
	Equal(t, "keys that open", []bool{keys[first] != nil, keys[second] != nil}, []bool{true, false})
	Equal(t, "rows left", l.Count(`select count(*) from (select user_id from vault union all select user_id from numbers) r
		where user_id = $1`, first), 0)
}
