package admin_test

import (
	"context"
	"testing"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func changes(l *logtest.Log) *admin.Changes {
	j, metrics, readModels := l.Replica(), telemetry.NewMetrics(), l.ReadModels
	l.Background(func(ctx context.Context) { readModels.Project(ctx, l.Logger) })
	return &admin.Changes{
		Journal: j, ReadModels: readModels, Keys: l.Keys, Vault: l.Vault, Damage: l.Damage, Metrics: metrics, Log: l.Logger,
		Audit: admin.Audit{Journal: j, Metrics: metrics},
	}
}

func TestAKeyGivesItsFirstAnswerAndServesNoOtherRequest(t *testing.T) {
	l, ctx := logtest.Open(t), t.Context()
	s, signIn := changes(l), l.SignIn()
	c := admin.Change{Admin: commands.Admin{Person: events.Person{ID: id.NewUser()}}, Key: id.NewIdempotencyKey(), User: l.NewUser(signIn)}
	first, err := s.RevokeSessions(ctx, c, nil, false)
	NoError(t, err)
	Equal(t, "revoked", first.RevokedSessionIDs, []id.Session{signIn.SessionID})

	l.Append(c.User, l.SignIn())
	again, err := s.RevokeSessions(ctx, c, nil, false)
	NoError(t, err)
	Equal(t, "the repeat", again, admin.Changed{AdminResult: first.AdminResult, User: c.User, Replayed: true})
	_, err = s.Block(ctx, c)
	WantError(t, err, fault.IdempotencyKeyReused)
	c.User = l.NewUser()
	_, err = s.RevokeSessions(ctx, c, nil, false)
	WantError(t, err, fault.IdempotencyKeyReused)
	Equal(t, "revocations, and audited refusals", []int{l.Count(`select count(*) from events where type = 'SessionRevokedEvent'`),
		l.Count(`select count(*) from events where data like '%"refusal"%'`)}, []int{1, 2})
}
