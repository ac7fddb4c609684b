package journal_test

import (
	"fmt"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
)

func TestADamagedAccountOnlyEndsSessionsUntilAReset(t *testing.T) {
	l := logtest.Open(t)
	signIn := l.SignIn()
	owner, bystander := l.NewUser(signIn, logtest.Rename("Анна")), l.NewUser()
	l.Garble(owner, 2)
	j := l.Replica()

	WantError(t, rename(t, j, owner, "refused"), journal.ErrDamaged)
	NoError(t, rename(t, j, bystander, "served"))
	Equal(t, "damaged streams", l.Damaged(), []string{events.UserStream(owner)})

	outcome, err := j.Update(t.Context(), journal.Request{User: owner, Priority: journal.EndsSessions},
		func(u *user.User, now time.Time) ([]events.Event, error) {
			return u.SignOut([]id.Session{signIn.SessionID}, false, now), nil
		})
	NoError(t, err)
	Equal(t, "revocations", outcome.Events, []events.Event{&events.SessionRevoked{
		SessionID: signIn.SessionID, UserID: owner, Reason: events.UserLogout, By: owner, LostEvents: 1,
	}})

	l.Append(owner, &events.SecurityReset{})
	NoError(t, rename(t, j, owner, "mended"))
	Equal(t, "name, on a cold load", read(t, l.Replica(), owner).Public.FirstName, "mended")
}

func TestAnEventThatIsPutBackMendsTheAccount(t *testing.T) {
	l := logtest.Open(t)
	owner := l.NewUser(logtest.Rename("Анна"), &events.TwoFactorSet{})
	l.Exec(`create table backup as select * from events`)
	l.Garble(owner, 1)
	WantError(t, rename(t, l.Replica(), owner, "refused"), journal.ErrDamaged)
	l.Exec(`update events e set data = b.data from backup b where b.id = e.id`)
	Equal(t, "name", read(t, l.Replica(), owner).Public.FirstName, "Анна")
}

func TestAKeyThatIsPutBackMendsTheAccountWithoutARestart(t *testing.T) {
	l := logtest.Open(t)
	owner, j := l.NewUser(logtest.Rename("Анна")), l.Replica()
	l.Exec(`create table backup as select * from vault; delete from vault`)
	WantError(t, rename(t, j, owner, "refused"), journal.ErrDamaged)
	l.Exec(`insert into vault select * from backup`)
	Equal(t, "name", read(t, j, owner).Public.FirstName, "Анна")
}

func TestDamageInAnAdminsOwnStreamDoesNotStopTheirAudit(t *testing.T) {
	l := logtest.Open(t)
	admin, access := events.Actor{Kind: events.Admin, ID: id.NewUser()}, &events.AdminAccessed{Operation: events.ReadUser}
	NoError(t, l.Replica().Audit(t.Context(), admin, access))
	l.Exec(`update events set metadata = 'x'`)
	NoError(t, l.Replica().Audit(t.Context(), admin, access))
	Equal(t, "events", l.Count(`select count(*) from events`), 2)
}

func TestNewDamageReopensAStreamUnderItsOwnDescription(t *testing.T) {
	l := logtest.Open(t)
	owner := l.NewUser(logtest.Rename("Анна"), logtest.Rename("Аня"))
	for _, revision := range []int{1, 2} {
		l.Garble(owner, revision)
		WantError(t, rename(t, l.Replica(), owner, "refused"), journal.ErrDamaged)
		described := fmt.Sprintf("%%event %d of%%", revision)
		Equal(t, "findings", l.Count(`select count(*) from damaged_streams where not acknowledged and problem like $1`, described), 1)
		l.Exec(`update damaged_streams set acknowledged = true`)
	}
}
