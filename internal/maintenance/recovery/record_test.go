package recovery_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/kafkatest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const issuer = "https://identity.test"

// deployment has one user, a record, and a backup that holds that user.
type deployment struct {
	*logtest.Log
	t      *testing.T
	broker *kafkatest.Broker
	owner  id.User
}

func backedUp(t *testing.T) deployment {
	d := deployment{Log: logtest.Open(t), t: t, broker: kafkatest.InMemoryFake(t)}
	d.owner = d.NewUser(d.SignIn())
	d.RecordIn(d.record())
	d.BackUp()
	return d
}

func (d deployment) record() recovery.Record { return d.NewRecord(d.broker.Kafka, issuer) }

// lose records some of the user's events, and then goes back to the backup.
func (d deployment) lose(lost ...events.Event) {
	d.Append(d.owner, lost...)
	d.RecordIn(d.record())
	d.GoBack()
}

func (d deployment) loss() recovery.Loss {
	loss, err := d.record().Compare(d.t.Context())
	NoError(d.t, err)
	return loss
}

// isClosed looks at the record, as a replica does when it starts.
func (d deployment) isClosed() bool {
	NoError(d.t, d.record().Look(d.t.Context()))
	state, err := recovery.ReadState(d.t.Context(), d.DB)
	NoError(d.t, err)
	return state.Behind
}

func block() events.Event { return &events.UserStatusChanged{Status: events.Blocked} }

func TestALostBlockClosesTheServiceThoughAnotherEventHasTakenItsPlace(t *testing.T) {
	t.Parallel()
	d := backedUp(t)
	Equal(t, "closed, with nothing lost", d.isClosed(), false)

	d.lose(block())
	d.Append(d.owner, logtest.Rename("Anna"))
	loss := d.loss()
	Equal(t, "the loss", loss.Accounts, map[id.User]*user.Lost{d.owner: {Blocked: true}})
	Equal(t, "a gap", loss.Gap, false)
	Equal(t, "closed", d.isClosed(), true)
}

func TestALostSignInOrAnUnusedNumberLeavesTheServiceOpen(t *testing.T) {
	t.Parallel()
	d := backedUp(t)
	d.NewUser()
	d.lose(d.SignIn(), logtest.Rename("Anna"))
	Equal(t, "closed", d.isClosed(), false)
}

func TestAForgedMessageOrOneOfACopyOfTheDeploymentIsNoLoss(t *testing.T) {
	t.Parallel()
	const staging = "https://staging.identity.test"
	d := backedUp(t)
	d.Append(d.owner, block())
	d.RecordIn(d.NewRecord(d.broker.Kafka, staging))
	d.broker.Write(t, recovery.Topic, fmt.Appendf(nil, `{"epoch":1,"changes":[{"kind":"erased","stream":%q}]}`, events.UserStream(d.owner)))
	d.GoBack()

	ofCopy, err := d.NewRecord(d.broker.Kafka, staging).Compare(t.Context())
	NoError(t, err)
	Equal(t, "what the copy has lost", ofCopy.Accounts, map[id.User]*user.Lost{d.owner: {Blocked: true}})
	Equal(t, "closed", d.isClosed(), false)
}

func TestALossThatWasMadeGoodStaysSettledThoughItsMessagesAreSentAgain(t *testing.T) {
	t.Parallel()
	d := backedUp(t)
	d.lose(block())
	Equal(t, "closed, before the restore", d.isClosed(), true)

	NoError(t, d.record().EndRestore(t.Context(), d.loss()))
	for _, message := range d.broker.Read(t, recovery.Topic) {
		d.broker.Write(t, recovery.Topic, message.Value)
	}
	Equal(t, "closed, after it", d.isClosed(), false)
}

func TestATopicThatWasMadeAgainIsReportedAsAGap(t *testing.T) {
	t.Parallel()
	d := backedUp(t)
	d.lose(block())
	d.broker.Delete(t, recovery.Topic)
	Equal(t, "a gap, while the new topic is empty", d.loss().Gap, true)

	for range 3 { // more than the database has checked, so that its offset exists again
		d.broker.Write(t, recovery.Topic, []byte("another message"))
	}
	Equal(t, "a gap, once it has grown", d.loss().Gap, true)
}

func TestTheRecordKeepsANewNumberButNotInTheClear(t *testing.T) {
	t.Parallel()
	d := backedUp(t)
	number := phone.Number(NewPhone())
	newcomer, err := d.Vault.Enrol(t.Context(), number)
	NoError(t, err)
	d.Append(newcomer, &events.UserRegistered{Phone: events.Private(number)}, d.SignIn())
	d.RecordIn(d.record())
	d.GoBack()

	want := &user.Lost{New: true, SignedIn: true, Number: number, NumberAt: d.Now()}
	Equal(t, "the loss", d.loss().Accounts, map[id.User]*user.Lost{newcomer: want})
	for _, message := range d.broker.Read(t, recovery.Topic) {
		Equal(t, "the number is in the clear", bytes.Contains(message.Value, []byte(number[2:])), false)
	}
}

func TestATopicThatWouldForgetAChangeTooSoonIsReported(t *testing.T) {
	t.Parallel()
	d := backedUp(t)
	for _, c := range []struct{ setting, bad, good string }{
		{"retention.ms", "86400000", "-1"}, {"retention.bytes", "1000000", "-1"}, {"cleanup.policy", "compact", "delete"},
	} {
		isChecked, err := recovery.CheckTopic(d.broker.Kafka)
		NoError(t, err)
		Equal(t, "a good topic is checked", isChecked, true)

		d.broker.Configure(t, recovery.Topic, c.setting, c.bad)
		_, err = recovery.CheckTopic(d.broker.Kafka)
		Equal(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), c.setting+"="+c.bad), true)
		d.broker.Configure(t, recovery.Topic, c.setting, c.good)
	}
}

func TestALostSignInToAnAppGetsALogoutAndLeavesTheServiceOpen(t *testing.T) {
	t.Parallel()
	d := backedUp(t)
	toApp := d.SignIn()
	toApp.App, toApp.Via, toApp.Returning = "shop", id.NewFamily(), true // the browser was signed in before the backup
	d.lose(toApp)

	Equal(t, "closed", d.isClosed(), false)
	Equal(t, "logouts", d.Count(`select count(*) from deliveries where receiver = 'app/shop' and message_id = $1`,
		id.FamilyOf(toApp.SessionID)), 1)
}

// No revocation could name the session, so a later block would not stop its access token at the gateways.
func TestALostSignInWithdrawsTheKeysThatSignedItsAccessTokenOnce(t *testing.T) {
	t.Parallel()
	for name, returning := range map[string]bool{"on a new device": false, "on a known device": true} {
		t.Run(name, func(t *testing.T) {
			d := backedUp(t)
			signer, signIn := d.Keys.Signer().ID, d.SignIn()
			d.lose(logtest.Rename("Anna"))
			Equal(t, "closed, and the signer, while no sign-in is lost", []any{d.isClosed(), d.Keys.Signer().ID}, []any{false, signer})

			signIn.Returning = returning
			d.lose(signIn)
			d.Advance(time.Second)
			var replicas errgroup.Group
			for range 4 {
				replicas.Go(func() error { return d.record().Look(t.Context()) })
			}
			NoError(t, replicas.Wait())
			Equal(t, "closed", d.isClosed(), false)
			published := d.Keys.Published()
			Equal(t, "only a new key is published", len(published) == 1 && published[0].ID != signer, true)
			Equal(t, "entries for the audit", d.Count(`select count(*) from audit_queue`), 1)

			for _, message := range d.broker.Read(t, recovery.Topic) {
				d.broker.Write(t, recovery.Topic, message.Value)
			}
			Equal(t, "closed, and the signer, after a replay", []any{d.isClosed(), d.Keys.Signer().ID}, []any{false, published[0].ID})
		})
	}
}

func TestSigningKeysAreWithdrawnTogetherWithTheirAuditOrNotAtAll(t *testing.T) {
	t.Parallel()
	d := backedUp(t)
	signer := d.Keys.Signer().ID
	d.lose(d.SignIn())
	d.Advance(time.Second)
	d.Exec(`alter table audit_queue add constraint refuses check (false)`)
	Equal(t, "the look fails while the audit does", d.record().Look(t.Context()) != nil, true)
	d.Exec(`alter table audit_queue drop constraint refuses`)
	Equal(t, "closed, the signer is new, and entries for the audit",
		[]any{d.isClosed(), d.Keys.Signer().ID != signer, d.Count(`select count(*) from audit_queue`)}, []any{false, true, 1})
}
