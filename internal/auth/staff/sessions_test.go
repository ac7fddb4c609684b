package staff_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type console struct {
	staff.Sessions
	t   *testing.T
	log *logtest.Log
}

func newConsole(t *testing.T) console {
	l := logtest.Open(t)
	return console{staff.Sessions{DB: l.DB, Keys: l.Keys, Clients: l.Clients, Now: l.Now}, t, l}
}

func someone(role staff.Role) staff.Session {
	return staff.Session{Person: events.Person{ID: id.NewUser()}, ClientID: clients.Console, Powers: staff.PowersOf(role)}
}

func (c console) invite(session staff.Session) secret.Text {
	c.t.Helper()
	ticket, err := c.Invite(c.t.Context(), session)
	NoError(c.t, err)
	return ticket
}

func (c console) tryEnter(ticket secret.Text) error {
	_, _, err := c.Enter(c.t.Context(), ticket)
	return err
}

func (c console) enter(session staff.Session) (staff.Session, secret.Text) {
	c.t.Helper()
	session, token, err := c.Enter(c.t.Context(), c.invite(session))
	NoError(c.t, err)
	return session, token
}

// accepts reports whether a token names a session. It stops the test on any error but the refusal.
func (c console) accepts(token secret.Text) bool {
	c.t.Helper()
	_, err := c.Find(c.t.Context(), token)
	if !errors.Is(err, fault.Unauthorized) {
		NoError(c.t, err)
	}
	return err == nil
}

func TestATicketLetsInOneOfThoseWhoShowItAtOnce(t *testing.T) {
	t.Parallel()
	c := newConsole(t)
	ticket := c.invite(someone(staff.Support))

	outcomes := map[error]int{}
	for _, err := range AtOnce(4, func(int) error { return c.tryEnter(ticket) }) {
		outcomes[err]++
	}

	Equal(t, "let in, and refused", []int{outcomes[nil], outcomes[fault.Unauthorized]}, []int{1, 3})
}

func TestATicketLastsTenMinutesAndASessionAnHourFromTheInvitation(t *testing.T) {
	t.Parallel()
	c := newConsole(t)
	prompt, late := c.invite(someone(staff.Support)), c.invite(someone(staff.Support))

	c.log.Advance(10*time.Minute - time.Second)
	_, token, err := c.Enter(t.Context(), prompt)
	NoError(t, err)
	c.log.Advance(time.Second)
	WantError(t, c.tryEnter(late), fault.Unauthorized)

	c.log.Advance(50*time.Minute - time.Second)
	Equal(t, "within the hour", c.accepts(token), true)
	c.log.Advance(time.Second)
	Equal(t, "after it", c.accepts(token), false)
}

func TestATicketIsNoTokenAndAnAlteredOneIsNothing(t *testing.T) {
	t.Parallel()
	c := newConsole(t)
	ticket := c.invite(someone(staff.Support))

	Equal(t, "the ticket as a token", c.accepts("staff_"+ticket), false)
	WantError(t, c.tryEnter(ticket[1:]), fault.Unauthorized)
	WantError(t, c.tryEnter(""), fault.Unauthorized)

	_, token, err := c.Enter(t.Context(), ticket)
	NoError(t, err)
	Equal(t, "the token, and half of it", []bool{c.accepts(token), c.accepts(token[:len(token)/2])}, []bool{true, false})
	Equal(t, "told by their shape", []bool{staff.IsToken(token), staff.IsToken(ticket)}, []bool{true, false})
}

func TestEndingASessionRefusesItsTokenAndNoOther(t *testing.T) {
	t.Parallel()
	c := newConsole(t)
	ended, token := c.enter(someone(staff.Support))
	_, other := c.enter(someone(staff.Support))

	person, err := c.End(t.Context(), ended.ID)
	NoError(t, err)
	again, err := c.End(t.Context(), ended.ID)
	NoError(t, err)

	Equal(t, "whose it was, and on a repeat", []id.User{person, again}, []id.User{ended.Person.ID, {}})
	Equal(t, "the tokens", []bool{c.accepts(token), c.accepts(other)}, []bool{false, true})
}

func TestEditingASessionsRowGivesNoMorePowerOrTime(t *testing.T) {
	t.Parallel()
	c := newConsole(t)
	agent, token := c.enter(someone(staff.Support))
	boss, bossToken := c.enter(someone(staff.Supervisor))

	c.log.Exec(`update staff_sessions set sealed = (select sealed from staff_sessions where id = $2) where id = $1`, agent.ID, boss.ID)
	Equal(t, "with a supervisor's row", []bool{c.accepts(token), c.accepts(bossToken)}, []bool{false, true})

	c.log.Exec(`update staff_sessions set expires_at = expires_at + interval '1 day'`)
	c.log.Advance(time.Hour)
	Equal(t, "with a later expiry", c.accepts(bossToken), false)
}

func TestALinksSessionEndsWhenItsClientLosesTheSecretOrAScope(t *testing.T) {
	t.Parallel()
	c, ctx := newConsole(t), t.Context()
	for name, change := range map[string]func(client string) error{
		"removed": func(client string) error { return c.Clients.Remove(ctx, client) },
		"rotated": func(client string) error {
			_, err := c.Clients.Rotate(ctx, client, 0)
			return err
		},
		"narrowed": func(client string) error {
			_, err := c.Clients.Update(ctx, client, func(p *clients.Powers) { p.Scopes = []clients.Scope{clients.LedgerRead} })
			return err
		},
	} {
		password, err := c.Clients.Add(ctx, name, clients.Holding(clients.LedgerRead, clients.LedgerHold))
		NoError(t, err)
		client, err := c.Clients.Authenticate(ctx, name, password)
		NoError(t, err)
		_, token := c.enter(staff.Session{ClientID: name, SecretID: client.SecretID, Powers: staff.PowersOfClient(client.Scopes)})
		before := c.accepts(token)

		NoError(t, change(name))

		Equal(t, "before and after the client is "+name, []bool{before, c.accepts(token)}, []bool{true, false})
	}
}

func powers(list string) (all []staff.Power) {
	for name := range strings.FieldsSeq(list) {
		all = append(all, staff.Power(name))
	}
	return all
}

func TestEachRoleHasItsOwnPowersAndNoMore(t *testing.T) {
	for role, want := range map[staff.Role]string{
		staff.Support: "help look", staff.Investigator: "audit contain help look search", staff.Counsel: "audit hold look search",
		staff.Supervisor: "audit supervise", "janitor": "",
	} {
		Equal(t, string(role), staff.PowersOf(role), powers(want))
	}
}

func TestALinkHasOnlyThePowersThatItsClientsScopesCover(t *testing.T) {
	for scopes, want := range map[string]string{
		"sessions:read users:export": "", "ledger:read": "look search audit", "ledger:hold": "hold",
		"admin": "audit contain help look search supervise",
	} {
		Equal(t, scopes, staff.PowersOfClient(clients.ParseScopes(scopes)), powers(want))
	}
}
