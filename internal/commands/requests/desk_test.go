package requests_test

import (
	"context"
	"slices"
	"sync"
	"testing"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/commands/requests"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// desk has an investigator who asks, and a supervisor who decides. An approved request runs only when the test calls carryOut.
type desk struct {
	requests.Requests
	t           *testing.T
	log         *logtest.Log
	asker, boss commands.Admin
}

func newDesk(t *testing.T) *desk {
	l := logtest.Open(t)
	j, metrics := l.Replica(), telemetry.NewMetrics()
	audit, numbers := admin.Audit{Journal: j, Metrics: metrics}, commands.Numbers{Journal: j, Vault: l.Vault, Now: l.Now}
	d := &desk{t: t, log: l, Requests: requests.Requests{
		DB: l.DB.Share(1), Turns: l.DB.Share(1), Now: l.Now, Approved: make(chan struct{}, 1), Limits: staff.Limits{Downloads: 1},
		Changes: &admin.Changes{
			Journal: j, ReadModels: l.ReadModels, Keys: l.Keys, Vault: l.Vault, Damage: l.Damage, Numbers: numbers, Audit: audit,
			Metrics: metrics, Log: l.Logger,
		},
		Directory: admin.Directory{Journal: j, ReadModels: l.ReadModels, Numbers: numbers},
		Defences:  admin.Defences{Audit: audit, ReadModels: l.ReadModels, Now: l.Now},
		Staff:     staff.Sessions{DB: l.DB, Keys: l.Keys, Clients: l.Clients, Now: l.Now},
	}}
	d.asker, d.boss = d.hire(staff.Investigator), d.hire(staff.Supervisor)
	return d
}

// withReadModels is for the tests that change an account, or count what someone has done.
func (d *desk) withReadModels() *desk {
	l := d.log
	l.Background(func(ctx context.Context) { l.ReadModels.Project(ctx, l.Logger) })
	l.NewUser()
	head, err := l.Events.Head(d.t.Context())
	NoError(d.t, err)
	Eventually(d.t, "the read models serve", func() bool { return HasCaughtUp(d.t.Context(), l.DB, subscription.Projector, head) })
	return d
}

func (d *desk) hire(roles ...staff.Role) commands.Admin {
	return d.enter(staff.Session{Person: events.Person{ID: id.NewUser()}, ClientID: clients.Console, Powers: staff.PowersOf(roles...)})
}

func (d *desk) enter(session staff.Session) commands.Admin {
	d.t.Helper()
	ticket, err := d.Staff.Invite(d.t.Context(), session)
	NoError(d.t, err)
	session, _, err = d.Staff.Enter(d.t.Context(), ticket)
	NoError(d.t, err)
	return commands.AtDesk(session)
}

// customer returns an account with one session.
func (d *desk) customer() id.User { return d.log.NewUser(d.log.SignIn()) }

func (d *desk) account(owner id.User) *user.User {
	d.t.Helper()
	u, err := d.Directory.User(d.t.Context(), d.boss, owner)
	NoError(d.t, err)
	return u
}

func (d *desk) isSignedIn(owner id.User) bool {
	return len(d.account(owner).ActiveSessions(d.Now())) > 0
}

func wish(action wire.Action, accounts ...id.User) requests.Wish {
	w := requests.Wish{Action: action, Reason: "Ticket 7"}
	for _, account := range accounts {
		w.Accounts = append(w.Accounts, wire.Target{UserID: account})
	}
	return w
}

func (d *desk) ask(by commands.Admin, w requests.Wish) id.Request {
	d.t.Helper()
	r, err := d.Ask(d.t.Context(), by, id.NewIdempotencyKey(), w)
	NoError(d.t, err)
	return r.ID
}

// read returns a request as the supervisor sees it.
func (d *desk) read(request id.Request) wire.Request {
	d.t.Helper()
	r, err := d.Read(d.t.Context(), d.boss, request)
	NoError(d.t, err)
	return r
}

func (d *desk) tryApprove(by commands.Admin, request id.Request, seen string) error {
	_, err := d.Approve(d.t.Context(), by, request, seen)
	return err
}

func (d *desk) approve(request id.Request) {
	d.t.Helper()
	NoError(d.t, d.tryApprove(d.boss, request, d.read(request).Seen))
}

func (d *desk) decline(request id.Request) {
	d.t.Helper()
	_, err := d.Decline(d.t.Context(), d.boss, request, "No")
	NoError(d.t, err)
}

// carryOut returns once no request is running.
func (d *desk) carryOut() {
	d.t.Helper()
	var worker sync.WaitGroup
	defer worker.Wait()
	ctx, stop := context.WithCancel(d.t.Context())
	defer stop()
	worker.Go(func() { d.CarryOut(ctx) })
	Eventually(d.t, "the approved requests are carried out", func() bool {
		all, err := d.List(ctx, d.boss)
		NoError(d.t, err)
		return !slices.ContainsFunc(all, func(r wire.Request) bool { return r.Status == wire.Running })
	})
}
