package acceptance

import (
	"cmp"
	"context"
	"errors"
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/ledger/tree"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/machine"
)

// rotateKeys runs a rotation as an operator does, from stores of its own. atStep may cancel it.
func (w *world) rotateKeys(ctx context.Context, emergency bool, atStep func(), replicas ...*replica) error {
	operator, err := w.openStores()
	NoError(w.t, err)
	defer operator.Close()
	return operator.NewKeyRotator().Run(ctx, maintenance.KeyRotation{
		Emergency: emergency, Wait: time.Minute,
		Progress: func(string, float64) { atStep() },
		Settle: func() {
			for _, r := range append(replicas, w.replica) {
				NoError(w.t, r.stores.Keys.Reload(w.t.Context()))
			}
		},
	})
}

func TestEveryKeyIsReplacedUnderLoadAndNothingThatWasBegunFails(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		other, idle, key := w.addReplica(), w.userWithSecrets(), Key(uuid.NewString())
		passkey, seen := w.AddPasskey(idle, authenticator), w.SignIn(NewPhone(), place("203.0.113.66", "pixel")...)
		code, challenge, caseFile := w.RequestCode(idle.Phone), w.Assertion(passkey), w.export(idle.UserID)
		revoked, lost := w.Revoke(seen.UserID, "", key).Result(), w.NewUser()
		successor := w.Refresh(lost, key)

		done := make(chan struct{})
		AtOnce(3, func(i int) bool {
			if i == 0 {
				defer close(done)
				for range 2 {
					NoError(t, w.rotateKeys(t.Context(), false, func() {}, other))
				}
			}
			for i > 0 && !isClosed(done) {
				number := NewPhone()
				codes := AtOnce(2, func(j int) Code { return []*replica{w.replica, other}[j].RequestCode(number) })
				d := other.Confirm(codes[0].Form()).Device(number)
				Equal(t, "one number, one account", w.Confirm(codes[1].Form()).Device(number).UserID, w.Refresh(d).UserID)
				Equal(t, "the search", len(w.touched("deviceId", "pixel")), 1)
				w.Revoke(d.UserID, "").Want(200)
			}
			return true
		})

		Equal(t, "rows under old keys", w.count(`select (select count(*) from vault where key <> 3) +
			(select count(*) from numbers where key <> 3) +
			(select count(*) from clients where key <> 3) +
			(select count(*) from read_models where key <> 3 and name in ('sightings', 'numbers'))`), 0)
		w.restart()
		w.advance(time.Minute)
		w.Refresh(idle)
		w.Confirm(code.Form()).Want(200)
		w.Do("POST", PasskeyPath, challenge).Want(200)
		w.TryPin(idle.Phone, pin).Want(200)
		Equal(t, "a retried refresh", w.Refresh(lost, key).SessionID, successor.SessionID)
		Equal(t, "a replayed change", w.Revoke(seen.UserID, "", key).Result(), revoked)
		Equal(t, "findings", w.verify("").Flaws, nil)
		old, err := w.checkCaseFile(caseFile)
		NoError(t, err)
		Equal(t, "its key is withdrawn", old.SignedBy.Withdrawn, false)
	})
}

func TestARotationThatIsCutAtAnyStepHarmsNobodyAndIsFinishedByTheNext(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	w := newWorld(t)
	d := w.userWithSecrets()
	for _, emergency := range []bool{false, true} {
		for cutAt, err := 1, errors.New("not begun"); err != nil; cutAt++ {
			ctx, cut := context.WithCancel(t.Context())
			steps := 0
			err = w.rotateKeys(ctx, emergency, func() {
				if steps++; steps == cutAt {
					cut()
				}
			})
			cut()
			w.advance(time.Second)
			NoError(t, w.stores.Keys.Reload(t.Context()))
			d = w.Refresh(w.StepUp(w.SignIn(d.Phone), Object("pinCode", pin)))
			w.Post(d, "phone/confirm", w.RequestMove(d, NewPhone()).Proof()).Want(200)
			d.Phone = w.Me(d).PhoneNumber
			Equal(t, "found", len(w.search(d.Phone)), 1)
		}
	}
	Equal(t, "the generation", w.stores.Keys.Current().Number, 3)
	Equal(t, "findings", w.verify("").Flaws, nil)
}

func TestAfterAnEmergencyTheStolenKeysMakeNothingThatIsAccepted(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		thief, err := w.openStores() // he keeps the keys as they are now, and can go on writing to the database
		NoError(t, err)
		victim, forgedOn := w.userWithASnapshot(), w.NewUser()
		w.SignOut(forgedOn, "").Want(204) // so that the rotation adds nothing to that stream, and the thief can read it
		victimID, caseFile := w.userID(victim.UserID), w.export(victim.UserID)
		stolen, code := thief.Keys.Current(), w.RequestCode(victim.Phone)
		forger := thief.NewJournal(telemetry.NewMetrics(), 10)
		_, _, err = forger.Read(t.Context(), journal.Request{User: w.userID(forgedOn.UserID)})
		var snapshot []byte
		snapshotErr := w.stores.DB.QueryRow(t.Context(), `select sealed from snapshots where user_id = $1`, victimID).Scan(&snapshot)
		checkpoint, headErr := thief.Tree.Head(t.Context())
		NoError(t, errors.Join(err, snapshotErr, headErr))

		w.masterKey = keyring.NewMasterKey()
		master, err := keyring.ParseMasterKey(w.masterKey)
		NoError(t, cmp.Or(err, w.stores.Keys.Rewrap(t.Context(), master)))
		w.restart()
		NoError(t, w.rotateKeys(t.Context(), true, func() {}))

		w.Do("GET", MePath, "", Bearer(victim.Access)).Want(401)
		w.WantSignedOut(victim)
		w.Confirm(code.Form()).Want(400)
		back := w.SignIn(victim.Phone)
		var session id.Session
		NoError(t, session.UnmarshalText([]byte(back.SessionID)))
		w.WantSignedOut(Device{Refresh: token.Refresh(stolen.RefreshTokens, token.Bearer{User: victimID, Session: session}).Reveal()})
		Equal(t, "the old record", w.verify("").Flaws, nil)
		old, err := w.checkCaseFile(caseFile)
		NoError(t, err)
		Equal(t, "its key is withdrawn", old.SignedBy.Withdrawn, true)

		// A client, a listing and an operator's audit, each as the old keys make them.
		his, planted := phone.Number(NewPhone()), id.NewUser()
		clientSecret, err := thief.Clients.Add(t.Context(), "backdoor", clients.Holding(clients.LedgerRead))
		NoError(t, errors.Join(err, thief.AuditQueue().Add(t.Context(), events.Actor{Kind: events.Operator}, events.Device{},
			events.AdminAccessed{Operation: "forged"})))
		w.plantInVault(planted, string(his), stolen)
		NoError(t, w.rotateKeys(t.Context(), false, func() {})) // which must not launder them
		w.AskForToken("backdoor", clientSecret.Reveal()).Want(401)
		Equal(t, "his number leads to his row", w.SignIn(string(his)).UserID == planted.String(), false)
		_, hisErr := thief.Keys.Snapshots().Open(snapshot, "snapshot")
		_, ourErr := w.stores.Keys.Snapshots().Open(snapshot, "snapshot")
		Equal(t, "an old snapshot opens for him, and for the service", []bool{hisErr == nil, ourErr == nil}, []bool{true, false})
		Eventually(t, "the queue is empty", func() bool { return w.count(`select count(*) from audit_queue`) == 0 })
		Equal(t, "his audits", w.count(`select count(*) from admin_actions where operation = 'forged'`), 0)

		// An event, and a checkpoint.
		_, err = forger.Update(t.Context(), journal.Request{User: w.userID(forgedOn.UserID)}, logtest.Deciding(logtest.Rename("Eve")))
		NoError(t, err)
		w.awaitReader(subscription.Relay)
		Equal(t, "what Kafka heard of it", w.kafkaEvents(relay.UsersTopic, forgedOn.UserID), nil)
		Equal(t, "the stream in verify", w.verify("").Flaws[0].Stream, "user-"+forgedOn.UserID)
		Equal(t, "damaged", As[struct{ Damaged bool }](w.Admin("GET", "/users/"+forgedOn.UserID, "")).Damaged, true)
		w.stop()
		w.exec(`update trees set checkpoint = '` + checkpoint.Note + `'`)
		_, err = w.stores.Tree.Head(t.Context())
		WantError(t, err, tree.ErrDamaged)
	})
}

func TestAnEmergencyKeepsTheAuditThatWaitsForAReplica(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, err := w.stores.AuditQueue().Hold(t.Context(), events.Actor{Kind: events.Operator}, events.Device{},
		events.AdminAccessed{Operation: events.RemoveClient}, time.Hour)
	NoError(t, err)
	NoError(t, w.rotateKeys(t.Context(), true, func() {}))
	w.exec(`update audit_queue set taken_until = now()`)
	Eventually(t, "it has left the queue", func() bool { return w.count(`select count(*) from audit_queue`) == 0 })
	w.awaitReader(subscription.Projector)
	Equal(t, "in the audit", w.count(`select count(*) from admin_actions where operation = '`+string(events.RemoveClient)+`'`), 1)
}
