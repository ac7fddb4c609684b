package admin_test

import (
	"context"
	"testing"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func changes(l *logtest.Log) *admin.Changes {
	j, metrics, readModels := l.Replica(), telemetry.NewMetrics(), l.ReadModels
	l.Background(func(ctx context.Context) { readModels.Project(ctx, l.Logger) })
	catalogue, _ := words.New(words.Operator{}, language.English) // it is the built-in one
	return &admin.Changes{
		Journal: j, ReadModels: readModels, Keys: l.Keys, Vault: l.Vault, Damage: l.Damage, Metrics: metrics, Log: l.Logger,
		Audit: admin.Audit{Journal: j, Metrics: metrics}, Words: catalogue,
	}
}

func TestAKeyGivesItsFirstAnswerAndServesNoOtherRequest(t *testing.T) {
	l, ctx := logtest.Open(t), t.Context()
	s, signIn := changes(l), l.SignIn()
	c := admin.Change{Admin: commands.Admin{Person: events.Person{ID: id.NewUser()}}}
	c.IdempotencyKey, c.UserID = id.NewIdempotencyKey(), l.NewUser(signIn)
	revoke, block := admin.ActionOn(wire.RevokeSessionsRoute, c.Change), admin.ActionOn(wire.BlockUserRoute, c.Change)
	first, err := s.Do(ctx, revoke, c)
	NoError(t, err)
	Equal(t, "revoked", first.RevokedSessionIDs, []id.Session{signIn.SessionID})

	l.Append(c.UserID, l.SignIn())
	again, err := s.Do(ctx, revoke, c)
	NoError(t, err)
	Equal(t, "the repeat", again, admin.Changed{AdminResult: first.AdminResult, User: c.UserID, Replayed: true})
	_, err = s.Do(ctx, block, c)
	WantError(t, err, fault.IdempotencyKeyReused)
	c.UserID = l.NewUser()
	_, err = s.Do(ctx, revoke, c)
	WantError(t, err, fault.IdempotencyKeyReused)
	Equal(t, "revocations, and audited refusals", []int{l.Count(`select count(*) from events where type = 'SessionRevokedEvent'`),
		l.Count(`select count(*) from events where data like '%"refusal"%'`)}, []int{1, 2})
}
