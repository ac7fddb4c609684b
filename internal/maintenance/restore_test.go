package maintenance_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/internal/user"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/kafkatest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// deployment is a log and, unless its Kafka is off, its recovery record.
type deployment struct {
	*logtest.Log
	t     *testing.T
	kafka relay.Kafka
}

func withoutKafka(t *testing.T) deployment { return deployment{Log: logtest.Open(t), t: t} }

func withKafka(t *testing.T) deployment {
	return deployment{logtest.Open(t), t, kafkatest.InMemoryFake(t).Kafka}
}

func (d deployment) record() recovery.Record { return d.NewRecord(d.kafka, "https://identity.test") }

// lose takes a backup, lets some changes reach the record, and goes back to the backup.
func (d deployment) lose(changes func()) {
	d.RecordIn(d.record())
	d.BackUp()
	changes()
	d.RecordIn(d.record())
	d.GoBack()
}

// restoreUntil runs a restore whose report, which is its last step before it opens the service, ends with an outcome.
func (d deployment) restoreUntil(outcome error) (left []maintenance.Leftover) {
	d.t.Helper()
	WantError(d.t, d.NewRestorer().Run(d.t.Context(), maintenance.Restore{
		Record: d.record(), Operator: id.NewUser(), Settle: func() {}, Progress: func(string) {},
		Report: func(_ recovery.Loss, leftovers []maintenance.Leftover) error {
			left = leftovers
			return outcome
		},
	}), outcome)
	return left
}

func (d deployment) restore() []maintenance.Leftover { return d.restoreUntil(nil) }

// isClosed looks at the record, as a replica does when it starts.
func (d deployment) isClosed() bool {
	NoError(d.t, d.record().Look(d.t.Context()))
	state, err := recovery.ReadState(d.t.Context(), d.DB)
	NoError(d.t, err)
	return state.Behind
}

// signedIn registers a user who has a session on a known device.
func (d deployment) signedIn(then ...events.Event) (id.User, id.Session) {
	signIn := d.SignIn()
	signIn.KnownDevice = id.KnownDevice{1}
	return d.NewUser(append([]events.Event{signIn}, then...)...), signIn.SessionID
}

func (d deployment) erase(owner id.User) {
	d.Append(owner, &events.UserErased{})
	NoError(d.t, d.Vault.Forget(d.t.Context(), owner))
}

func (d deployment) order(orders ...events.Event) {
	for _, order := range orders {
		NoError(d.t, d.Replica().Audit(d.t.Context(), events.Actor{Kind: events.Operator, ID: id.NewUser()}, order))
	}
}

func (d deployment) denial(denial id.Denial, device string) events.Event {
	return &events.DenialAdded{Denial: denial, By: events.DeviceSource, Source: events.Private(device), Until: d.Now().Add(time.Hour)}
}

// denied runs no projector, so it shows what a replica knows at its first request.
func (d deployment) denied() (devices []string) {
	denials, err := d.ReadModels.Denials(d.t.Context(), id.Denial{})
	NoError(d.t, err)
	for _, denial := range denials {
		devices = append(devices, denial.DeviceID)
	}
	return devices
}

func (d deployment) account(owner id.User) *user.User {
	u, _, err := d.Replica().Read(d.t.Context(), journal.Request{User: owner, Priority: journal.ByAdmin})
	NoError(d.t, err)
	return u
}

func (d deployment) sessions(owner id.User) int { return len(d.account(owner).ActiveSessions(d.Now())) }

func (d deployment) hasKey(owner id.User) bool {
	return d.Count(`select count(*) from vault where user_id = $1`, owner) == 1
}

// revocations says, for each session that was revoked, whether its device was forgotten too.
func (d deployment) revocations(owner id.User) map[id.Session]bool {
	forgotten := map[id.Session]bool{}
	for record, err := range d.Events.Read(d.t.Context(), events.UserStream(owner), 0) {
		NoError(d.t, err)
		stored, err := events.Decode(record)
		NoError(d.t, err)
		if e, ok := stored.Event.(*events.SessionRevoked); ok {
			forgotten[e.SessionID] = e.Forgets
		}
	}
	return forgotten
}

func status(to events.Status) events.Event { return &events.UserStatusChanged{Status: to} }

func pin(hash secret.Hash) events.Event {
	return &events.CredentialSet{Method: events.PinCode, Hash: events.Private(hash)}
}

func wantNeeds(t *testing.T, left []maintenance.Leftover, words ...string) {
	t.Helper()
	if len(left) != len(words) {
		t.Fatalf("left for a person: %+v, want %q", left, words)
	}
	for i, leftover := range left {
		if said := leftover.Client + ": " + leftover.Need; !strings.Contains(said, words[i]) {
			t.Errorf("left for a person: %q, want %q", said, words[i])
		}
	}
}

func TestARestoreBringsBackALostBlockErasureRevocationAndDenial(t *testing.T) {
	t.Parallel()
	d := withKafka(t)
	blocked, _ := d.signedIn()
	erased, _ := d.signedIn()
	robbed, stolen := d.signedIn()
	bystander, own := d.signedIn()
	d.lose(func() {
		d.Append(blocked, status(events.Blocked))
		d.erase(erased)
		d.Append(robbed, &events.SessionRevoked{SessionID: stolen, UserID: robbed, Reason: events.AdminBlock, Forgets: true})
		d.order(d.denial(id.Denial{1}, "the thief's"))
	})
	Equal(t, "the blocked user, in the backup", d.account(blocked).Profile().Status, events.Active)
	Equal(t, "the erased user's key is in the backup", d.hasKey(erased), true)
	Equal(t, "the stolen sessions in the backup", d.sessions(robbed), 1)
	Equal(t, "closed, before the restore", d.isClosed(), true)

	wantNeeds(t, d.restore())

	Equal(t, "the blocked user", d.account(blocked).Profile().Status, events.Blocked)
	Equal(t, "erased, and has a key", []bool{d.account(erased).Profile().Erased, d.hasKey(erased)}, []bool{true, false})
	Equal(t, "the stolen session, whose device is forgotten", d.revocations(robbed), map[id.Session]bool{stolen: true})
	Equal(t, "the denied devices", d.denied(), []string{"the thief's"})
	Equal(t, "the bystander", d.account(bystander).Profile().Status, events.Active)
	Equal(t, "the bystander's session, whose device stays known", d.revocations(bystander), map[id.Session]bool{own: false})
	Equal(t, "closed, after it", d.isClosed(), false)
}

func TestARestoreThatIsCutShortKeepsTheServiceClosedAndReportsTheSameWhenItIsRunAgain(t *testing.T) {
	t.Parallel()
	d := withKafka(t)
	owner, _ := d.signedIn(pin("leaked"))
	d.lose(func() { d.Append(owner, pin("new")) })
	want := []maintenance.Leftover{{User: owner, Need: string(user.NeedsIdentifying)}}

	Equal(t, "left by the first run", d.restoreUntil(errors.New("the disk is full")), want)
	Equal(t, "closed, after the first run", d.Count(`select count(*) from recovery where behind`), 1)
	Equal(t, "left by the second run", d.restore(), want)
	Equal(t, "closed, after the second run", d.isClosed(), false)
	profile := d.account(owner).Profile()
	Equal(t, "the status", profile.Status, events.Blocked)
	Equal(t, "the old PIN works", profile.HasPinCode, false)
}

func TestARestoreLeavesToAPersonWhatWouldLetSomeoneIn(t *testing.T) {
	t.Parallel()
	d, old, brief := withKafka(t), id.Denial{1}, id.Denial{2}
	pardoned, _ := d.signedIn(status(events.Blocked))
	d.order(d.denial(old, "lifted later"))
	d.lose(func() {
		d.Append(pardoned, status(events.Active))
		d.order(&events.DenialRemoved{Denial: old}, d.denial(brief, "denied by mistake"), &events.DenialRemoved{Denial: brief})
	})

	wantNeeds(t, d.restore(), string(user.NeedsUnblock), fmt.Sprintf("the denial %s was lifted, and is back", old))
	Equal(t, "the status", d.account(pardoned).Profile().Status, events.Blocked)
	Equal(t, "the denied devices", d.denied(), []string{"lifted later"})
}

func TestANumberThatAnErasureFreedGoesBackToItsNewOwner(t *testing.T) {
	t.Parallel()
	d := withKafka(t)
	erased, _ := d.signedIn()
	number, heir := d.account(erased).Profile().Phone, id.User{}
	d.lose(func() {
		d.erase(erased)
		var err error
		heir, err = d.Vault.Enrol(t.Context(), number)
		NoError(t, err)
		d.Append(heir, &events.UserRegistered{Phone: events.Private(number)}, d.SignIn())
	})

	wantNeeds(t, d.restore())
	holder, err := d.Vault.Find(t.Context(), number)
	NoError(t, err)
	Equal(t, "the number's holder", holder, heir)
	Equal(t, "the heir's number", d.account(heir).Profile().Phone, number)
	Equal(t, "the heir's status", d.account(heir).Profile().Status, events.Active)
}

func TestASecretOrAScopeThatAClientHadLostDoesNotWorkAgain(t *testing.T) {
	t.Parallel()
	d, secrets := withKafka(t), map[string]secret.Text{}
	for _, name := range []string{"removed", "rotated", "updated"} {
		password, err := d.Clients.Add(t.Context(), name, clients.Holding(clients.LedgerRead, clients.SessionsRead))
		NoError(t, err)
		secrets[name] = password
	}
	d.NewUser() // so that the record has begun before the backup
	d.lose(func() {
		d.order(&events.ClientChanged{Operation: events.RemoveClient, Client: "removed"},
			&events.ClientChanged{Operation: events.RotateClient, Client: "rotated"},
			&events.ClientChanged{Operation: events.UpdateClient, Client: "updated", Scopes: []string{"sessions:read", "admin"}})
	})

	wantNeeds(t, d.restore(), "rotated: its secret is lost", "updated: an update is only partly repeated")
	for _, name := range []string{"removed", "rotated"} {
		_, err := d.Clients.Authenticate(t.Context(), name, secrets[name])
		WantError(t, err, fault.Unauthorized)
	}
	updated, err := d.Clients.Authenticate(t.Context(), "updated", secrets["updated"])
	NoError(t, err)
	Equal(t, "the scopes, of which none is new", updated.Scopes, []clients.Scope{clients.SessionsRead})
}

func TestAPlanSaysWhatWouldBeLeftAndChangesNothing(t *testing.T) {
	t.Parallel()
	d := withoutKafka(t)
	owner, _ := d.signedIn(pin("leaked"))
	password, err := d.Clients.Add(t.Context(), "gateway", clients.Holding(clients.SessionsRead))
	NoError(t, err)
	before := d.Count(`select count(*) from events`)

	left, err := d.NewRestorer().Plan(t.Context(), recovery.Loss{
		Accounts: map[id.User]*user.Lost{owner: {PinSet: true}},
		Clients:  map[string]*recovery.LostClient{"gateway": {Removed: true}},
		Orders:   []recovery.Order{{Event: &events.DenialAdded{Denial: id.Denial{1}}}},
	})
	NoError(t, err)
	wantNeeds(t, left, string(user.NeedsIdentifying))
	Equal(t, "events", d.Count(`select count(*) from events`), before)
	_, err = d.Clients.Authenticate(t.Context(), "gateway", password)
	NoError(t, err)
}

func TestWithoutARecordARestoreStillEndsEverySessionAndReplacesTheSigningKeyAndTheTree(t *testing.T) {
	t.Parallel()
	d := withoutKafka(t)
	owner, _ := d.signedIn()
	var oldKey string
	NoError(t, d.DB.QueryRow(t.Context(), `select id from keyring where purpose = 'signing'`).Scan(&oldKey))
	oldTree := d.Count(`select max(number) from trees`)

	wantNeeds(t, d.restore(), "no record says which", "apps get no logout")
	Equal(t, "sessions", d.sessions(owner), 0)
	Equal(t, "old signing keys", d.Count(`select count(*) from keyring where id = $1`, oldKey), 0)
	Equal(t, "the tree", d.Count(`select max(number) from trees`), oldTree+1)
	Equal(t, "closed", d.isClosed(), false)
}
