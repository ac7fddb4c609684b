package events

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

var addGolden = flag.Bool("add-golden", false, "write the golden files that do not exist; existing ones never change")

var (
	chain      = Chain{onlyKey("the chain key")}
	userKey, _ = seal.NewBox(bytes.Repeat([]byte{7}, seal.KeySize))
	owner      = id.User{1}
	at         = time.Date(2026, 3, 3, 9, 30, 0, 123456000, time.UTC)
	envelope   = Envelope{
		Version: 1, At: at, Actor: Actor{Kind: Admin, ID: id.User{2}, ClientID: "pin-admin-system"},
		Traceparent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01",
	}
)

// samples has one event for each golden file. A type that gains a field gets a second sample, after its first.
// Each personal value contains "private".
func samples() []Event {
	approval, assent := id.Approval{19}, Assent{at, Passkey, 60, 120}
	act := Act{Payment, "private amount", "private currency", Payee{"private name", "private account"}, "private text"}
	session, request := id.Session{3}, id.CodeRequest{4}
	device := Private(Device{"private id", "private address", "private agent"})
	public := Private(PublicProfile{"private name", "private referrer"})
	known, ticket, number := id.KnownDevice{8}, Ticket{id.Ticket{9}, at}, Private[phone.Number]("private phone")
	app, proof := Private(Authenticator{Secret: "private secret"}),
		Proof{SMS, request, request, StrongProof{TOTP, ticket, id.Passkey{10}, 11, 12, 1}, false}
	hash := Private[secret.Hash]("private hash")
	return []Event{
		&UserRegistered{Private[phone.Number]("private phone")}, &UserRenamed{Status: Active, Public: public},
		&EmailChanged{Email: Private("private email")},
		&UserStatusChanged{Blocked, public, false}, &UserErased{},
		&CredentialSet{Method: PinCode, Hash: hash}, &TwoFactorSet{true}, &SecurityReset{},
		&CodeRequested{request, at, Private[CodeHash]("private hash"), device, false, id.KnownDevice{}, false}, &CodeNotSent{request},
		&SignInFailed{SMS, request, Web, device, nil, id.KnownDevice{}}, &UserLockedOut{Until: at},
		&UserSignedIn{session, Password, request, at, IOS, device, Private(Attribution{"private visitor", "private referrer"}),
			id.CodeRequest{}, StrongProof{}, id.KnownDevice{}, false, false, Probation{},
			"", id.Family{}, Ticket{}, "", "", "", nil, time.Time{}, Personal[Thumbprint]{}},
		&SessionRotated{session, at, device, "", time.Time{}, 0, false},
		&SessionRevoked{
			SessionID: session, UserID: owner, Reason: AdminBlock, By: id.User{2}, Comment: Private("private comment"), Presenter: device,
		},
		&AdminActed{RevokeSessions, session, id.IdempotencyKey{5}, []byte{6}, AdminResult{Active, []id.Session{session}, session, nil, nil},
			Private("private comment"), nil},
		&AdminAccessed{Operation: ListSessions, UserID: owner, SessionID: session, Refusal: "FORBIDDEN"},
		&SessionRevoked{SessionID: session, UserID: owner, Reason: AdminBlock, LostEvents: 2},
		&CodeRequested{RequestID: request, ExpiresAt: at, Fixed: true},
		&SignInFailed{Method: SMS, RequestID: request, Platform: Web, AlsoTried: []id.CodeRequest{{7}}},
		&UserSignedIn{SessionID: session, Method: SMS, RequestID: request, ExpiresAt: at, Platform: Web, LaterRequestID: id.CodeRequest{7}},
		&SessionRotated{SessionID: session, ExpiresAt: at, RetryKey: "a keyed hash"},
		&UserErased{Unused: true},
		&LegalHoldSet{true}, &SignInRefused{SMS, "IDENTITY_USER_BLOCKED", true, 3, at, Web, device, false, false},
		&AdminActed{Operation: ResetSecurity, Result: AdminResult{Undone: []Setting{EmailSetting}},
			Parameters: Parameters{"undoSince": "then"}},
		&AdminAccessed{Operation: SearchLedger, Parameters: Parameters{"by": "email"}, Sought: Private("private email")},
		&CodeRequested{KnownDevice: known}, &SignInFailed{KnownDevice: known}, &UserLockedOut{at, known}, &UserUnlocked{},
		&UserSignedIn{Strong: proof.Strong, KnownDevice: known, Returning: true}, &SessionRevoked{Forgets: true}, &IdleDevicesForgotten{},
		&SessionRotated{LeftAt: at}, &SessionRevoked{LiveFrom: 7},
		&FirstFactorPassed{Proof: proof}, &SteppedUp{SessionID: session, Proof: proof},
		&PasskeyAdded{id.Passkey{10}, Private(Credential{"private id", "private key", true, "private name"}), 1, ticket, ""},
		&PasskeyRenamed{id.Passkey{10}, Private("private name")},
		&PasskeyRemoved{id.Passkey{10}}, &TOTPOffered{app}, &TOTPSet{app, 12}, &StrongSignInSet{true, Private(RecoveryCodes{{13}})},
		&PhoneCodeRequested{request, at, Private[CodeHash]("private hash"), number}, &PhoneMoveStarted{number, request},
		&PhoneChanged{Phone: number, Proven: true},
		&UserImported{Keycloak, true, Blocked, at, at, time.Time{}, false, true, true, true, number, public, Private("private email"),
			hash, hash, Private(Authenticator{"private secret", "SHA256", 8, 60}), Private(RecoveryCodes{{13}}),
			Private(&[]WholePasskey{{id.Passkey{10}, Credential{"private id", "private key", true, "private name"}, 1, at, time.Time{}}}),
			Personal[Claims]{}},
		&CredentialRehashed{Password, hash},
		&ShortcutKept{id.KnownDevice{7}, Private(secret.Shortcut{For: [8]byte{1}, Pin: [16]byte{2}})},
		&UserRenamed{FilledBy: known}, &EmailChanged{FilledBy: known}, &CredentialSet{FilledBy: known}, &UserStatusChanged{Reopens: true},
		&CodeRequested{AfterPassword: true},
		&UserSignedIn{AfterPassword: true, Probation: Probation{Until: at, Dormant: true, NeedsStrong: true}},
		&FirstFactorPassed{Proof: Proof{AfterPassword: true}}, &SteppedUp{Proof: Proof{AfterPassword: true}},
		&ProbationEnded{session, known, false}, &DeviceDismissed{known, []Setting{EmailSetting}}, &CodesCancelled{},
		&PasskeyCloned{id.Passkey{10}, ticket}, &TOTPRemoved{}, &PhoneChanged{RequestID: request}, &UserImported{LastSignInAt: at},
		&SecurityReset{true, []Setting{PhoneSetting}, true, true, app, 12,
			Private(&[]WholePasskey{{id.Passkey{10}, Credential{"private id", "private key", true, "private name"}, 1, at, at}})},
		&AdminActed{Result: AdminResult{Remaining: []Setting{PhoneSetting}}},
		&CodeInDoubt{request}, &ChangeRefused{EmailSetting},
		&NamedInFinding{id.Finding{14}, true, Guessing, NetworkSource, device, at, Person{}},
		&SessionRevoked{Holder: device}, &SignInRefused{OverBudget: true}, &AdminAccessed{Comment: Private("private comment")},
		&UserSignedIn{App: "shop", Via: id.Family{15}, Code: ticket, Scope: "openid", RetryKey: "a hash"}, &SessionRevoked{App: "shop"},
		&FirstFactorPassed{RetryKey: "a hash"}, &ClaimsSet{Private[Claims]("private claims")},
		&UserImported{Claims: Private[Claims]("private claims")},
		&UserSignedIn{Registration: "a name", Resources: []string{"orders"}, SteppedUpAt: at},
		&SessionRotated{Skipped: 2, Twin: true},
		&SteppedUp{For: "shop", Registration: "a name", Network: Private[Network]("private network"), RetryKey: "a hash"},
		&UserSignedIn{Probation: Probation{IfSignedIn: true, Prolonged: true}}, &ProbationEnded{Vouched: true},
		&ProbationProlonged{[]id.KnownDevice{known}}, &LanguageUsed{"en"},
		&EmailConfirmed{}, &EmailChanged{Confirmed: true}, &UserImported{EmailConfirmed: true},
		&DeviceDisowned{session, device, known, NoticeLink, true, true, Private(&[]KnownSecret{{PinCode, "private hash"}}),
			[]Setting{PinCodeSetting}, []Setting{PasskeysSetting}, []id.Passkey{{10}}},
		&MessageDue{
			AboutChange, ByEmail, Private("private email"), "en", []Notice{"PinCodeSet"}, session, IOS, device, SMS, "", true, true, true,
		},
		&SignInRefused{NewNumber: true}, &NamedInFinding{Staff: Person{id.User{16}, "an agent", true}}, &MessageDue{App: "shop"},
		&DenialAdded{id.Denial{17}, NetworkSource, Private("private address"), at, Private("private comment")},
		&DenialRemoved{id.Denial{17}, Private("private address"), Private("private comment")},
		&FindingClosed{id.Finding{14}, owner, Private("private note")},
		&ClientChanged{UpdateClient, "shop", []string{"email"}, []string{"orders"}, []string{"https://shop.test/in"},
			[]string{"https://shop.test/out"}, []string{"shop.test"}, "https://shop.test:443", "ES256", "The shop", true,
			nil, "", "", nil, "", int64(time.Hour)},
		&ClientChanged{Operation: UpdateClient, Client: "shop", IDTokenClaims: []string{"email"}, ACR: "aal2", SessionIdleTTL: "30m"},
		&SessionRevoked{SessionID: session, UserID: owner, Reason: AdminBlock, EndsAll: true},
		&UserSignedIn{Key: Private[Thumbprint]("private key")}, &ShownWithoutKey{RefreshToken, session},
		&ClientChanged{Operation: UpdateClient, Client: "shop", Keys: []string{"a thumbprint"}, FAPI: "true"},
		&PasskeyAdded{Key: "a digest"}, &PasskeyPinned{id.Passkey{10}, "a digest"},
		&ApprovalAsked{approval, "shop", "a name", Private(Statement{ClientName: "private name", Details: [1]Act{act}}), "a digest", at,
			[]string{"orders"}, true, Brought{id.Ticket{18}, at, id.Family{15}}, id.User{16}},
		&ApprovalGiven{approval, session, proof, assent, Private(Signature{"private key", "private data", "private client", "private"}),
			at},
		&ApprovalDeclined{approval, "shop", true, true}, &ChangedByApp{"shop", []Digest{"a digest"}}, &ApprovalCancelled{approval},
		&ApprovalSpent{approval, "shop", Private(act), assent, id.IdempotencyKey{5}},
	}
}

func stream(t testing.TB, events ...Event) []eventstore.Record {
	records, _, err := chain.Extend(Tip{Stream: UserStream(owner)}, envelope, Keys{Person: userKey}, events)
	if err != nil {
		t.Fatal(err)
	}
	return records
}

var errBroken = errors.New("the chain is broken")

func follow(records []eventstore.Record) error {
	tip := Tip{Stream: records[0].Stream}
	for _, record := range records {
		if damage, err := chain.Check(tip, record); err != nil {
			return err
		} else if damage != nil {
			return errBroken
		}
		tip = TipAt(record)
	}
	return nil
}

type golden struct {
	ID             id.Event
	Metadata, Data json.RawMessage
}

func TestEveryStoredShapeStaysReadableAndIsStillWritten(t *testing.T) {
	ignoreSealed := cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".Sealed" }, cmp.Ignore())
	shapes := map[string]int{}
	for _, sample := range samples() {
		shapes[Name(sample)]++
		written, path := stream(t, sample)[0], filepath.Join("testdata", Name(sample)+".v1.json")
		if n := shapes[Name(sample)]; n > 1 {
			path = filepath.Join("testdata", fmt.Sprintf("%s.v1.sample%d.json", Name(sample), n))
		}
		if bytes.Contains(written.Data, []byte("private")) {
			t.Errorf("%s stores personal data in the clear: %s", Name(sample), written.Data)
		}
		file, err := os.ReadFile(path)
		if err != nil && *addGolden {
			file, _ = json.Marshal(golden{written.ID, written.Metadata, written.Data})
			err = os.WriteFile(path, append(file, '\n'), 0o644)
		}
		var old golden
		if err := errors.Join(err, json.Unmarshal(file, &old)); err != nil {
			t.Fatal(err)
		}

		record := eventstore.Record{ID: old.ID, Stream: written.Stream, Type: Name(sample), Metadata: old.Metadata, Data: old.Data}
		stored, err := Decode(record)
		if err := errors.Join(err, follow([]eventstore.Record{record}), Open(stored.Event, userKey)); err != nil {
			t.Fatal(err)
		}
		want := Stored{Envelope: envelope, Event: sample, Type: Name(sample), ID: old.ID, Owner: owner, Place: record.Place()}
		if diff := cmp.Diff(want, stored, ignoreSealed); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
		if again, _ := json.Marshal(stored.Event); !bytes.Equal(again, old.Data) {
			t.Errorf("%s is now written as %s", path, again)
		}
	}
}

func TestAnyChangeToAStreamBreaksItsChain(t *testing.T) {
	type records = []eventstore.Record
	if err := follow(stream(t, samples()...)); err != nil {
		t.Fatal(err)
	}
	for name, tamper := range map[string]func(records) records{
		"data": func(r records) records { r[6].Data = []byte(`{"enabled":false}`); return r },
		"type": func(r records) records { r[4].Type = r[7].Type; return r },
		"id":   func(r records) records { r[4].ID = id.NewEvent(); return r },
		"actor": func(r records) records {
			r[4].Metadata = bytes.Replace(r[4].Metadata, []byte(`"02`), []byte(`"09`), 1)
			return r
		},
		"owner":    func(r records) records { r[0].Stream = UserStream(id.User{9}); return r },
		"removal":  func(r records) records { return slices.Delete(r, 4, 5) },
		"transfer": func(r records) records { r[4] = stream(t, samples()...)[4]; return r },
		"a second envelope": func(r records) records {
			r[4].Metadata = append([]byte(`{"envelope":{"actor":{"clientId":"forged"}},`), r[4].Metadata[1:]...)
			return r
		},
		"order": func(r records) records {
			r[4], r[5] = r[5], r[4]
			r[4].Revision, r[5].Revision = 4, 5
			return r
		},
	} {
		if err := follow(tamper(stream(t, samples()...))); !errors.Is(err, errBroken) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzStoredEvent(f *testing.F) {
	for _, sample := range samples() {
		record := stream(f, sample)[0]
		f.Add(record.Type, record.Metadata, record.Data)
	}
	f.Fuzz(func(t *testing.T, eventType string, metadata, data []byte) {
		record := eventstore.Record{Stream: UserStream(owner), Type: eventType, Metadata: metadata, Data: data}
		if follow([]eventstore.Record{record}) == nil {
			t.Error("a record with another id passes the chain")
		}
		stored, err := Decode(record)
		_, audited := stored.Event.(Audited)
		isOldForm := audited && eventType == Name(&AdminAccessed{})
		if err == nil && Open(stored.Event, userKey) == nil && Name(stored.Event) != eventType && !isOldForm {
			t.Errorf("%s was read as %s", eventType, Name(stored.Event))
		}
	})
}

type onlyKey seal.MAC

func (k onlyKey) ChainKey() (int, seal.MAC) { return 1, seal.MAC(k) }

func (k onlyKey) ChainKeyAt(int, eventstore.Position) (seal.MAC, error) { return seal.MAC(k), nil }
