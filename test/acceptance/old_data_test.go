package acceptance

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/pgtest"
)

// oldData is what someone who had used that database would hold. Its secrets were made for it alone.
type oldData struct {
	At                              time.Time
	MasterKey, AdminSecret, AdminID string
	Active, Revoked, Erased         Device
	CaseFile                        string

	// Format 1 has none of these.
	Issuer, Checkpoint string
	App                App
	Export             json.RawMessage
	Answers            []oldAnswer

	// Format 2 has none of these. The browser has made a step-up, the stream has signals waiting, and the request is not yet approved.
	Shop, Receiver  RelyingParty
	InShop          Device
	Cookies         map[string]string
	Stream, Request string
}

// oldAnswer is what the release answered to a method, a path and a body.
type oldAnswer struct {
	Question [3]string
	Body     json.RawMessage
}

func TestDataOfEveryReleasedVersionOpensWhole(t *testing.T) {
	if *addOldData != "" {
		writeOldData(t, filepath.Join("testdata", *addOldData))
	}
	dumps, err := filepath.Glob("testdata/*.sql")
	if err != nil || len(dumps) == 0 {
		t.Fatal("no old data", err)
	}
	for _, path := range dumps {
		t.Run(filepath.Base(path), func(t *testing.T) {
			old, url := loadOldData(t, path)
			w := old.open(t, url)
			if old.Checkpoint != "" {
				useArchivedData(t, w, old, strings.TrimSuffix(path, "sql")+"archive")
			} else {
				Equal(t, "sign-ins and failures from its address", w.touched("ipAddress", "127.0.0.1"),
					[]match{{old.Active.UserID, old.At, old.At, 2, 1, 0, 1}})
				Equal(t, "an origin that was not recorded", w.origins(old.Active.UserID)["New PIN set"], origin{})
			}
			if old.Request != "" {
				useAppsAndStaff(t, w, old)
			}
			useOldData(t, w, old)
		})
	}
}

func loadOldData(t *testing.T, path string) (old oldData, databaseURL string) {
	dump, dumpErr := os.ReadFile(path)
	notes, notesErr := os.ReadFile(strings.TrimSuffix(path, "sql") + "json")
	databaseURL = pgtest.EmptyDatabase(t)
	_, err := pgtest.Connect(t, databaseURL).Exec(t.Context(), string(dump))
	NoError(t, errors.Join(dumpErr, notesErr, err, json.Unmarshal(notes, &old)))
	return old, databaseURL
}

func (old *oldData) open(t *testing.T, databaseURL string) *world {
	return newWorld(t, func(w *world) {
		w.databaseURL = databaseURL
		w.masterKey, w.config.Tokens.Issuer = secret.Text(old.MasterKey), cmp.Or(old.Issuer, issuer)
		w.replica = &replica{Client: &Client{T: t, AdminSecret: old.AdminSecret, AdminID: old.AdminID}}
		w.clock.Store(new(old.At.Add(time.Minute)))
	})
}

// staffOf returns a new member of staff with every role.
func staffOf(c *Client) Staff {
	link := As[wire.Link](c.Admin("POST", "/staff/links", "", Header{Name: "X-Admin-User-Id", Value: uuid.NewString()}).Want(200))
	_, ticket, _ := strings.Cut(link.Path, "#")
	return c.Enter("ticket", ticket)
}

// finish ends a sign-in, with the next recovery code if the account has any.
func (old *oldData) finish(c *Client, answer *Response) Device {
	if codes := old.App.RecoveryCodes; len(codes) > 0 {
		answer, old.App.RecoveryCodes = c.TrySecondFactor(answer.SecondFactorToken(), "recoveryCode", codes[0]), codes[1:]
	}
	return answer.Device(old.Active.Phone)
}

func useOldData(t *testing.T, w *world, old oldData) {
	Equal(t, "name", w.Me(old.Active).FirstName, "Анна")
	Equal(t, "a search", w.touched("email", "anna@example.com")[0].UserID, old.Active.UserID)
	w.Refresh(old.Active)
	w.WantSignedOut(old.Revoked, old.Erased)
	Equal(t, "by PIN", old.finish(w.Client, w.TryPin(old.Active.Phone, pin)).UserID, old.Active.UserID)
	Equal(t, "by password", old.finish(w.Client, w.TryPassword(old.Active.Phone, password)).UserID, old.Active.UserID)
	Equal(t, "by SMS", old.finish(w.Client, w.Confirm(w.RequestCode(old.Active.Phone).Form())).UserID, old.Active.UserID)
	Equal(t, "comment", List[ledgerLine](w.Client, "/ledger/revocations?sessionId="+old.Revoked.SessionID)[0].Comment, "Lost phone")
	Equal(t, "findings", len(w.verify("").Flaws), 0)

	key, err := casefile.ParsePublicKeys(w.Do("GET", "/.well-known/ledger-key.pem", "").Want(200).Body)
	NoError(t, err)
	_, err = casefile.Read(strings.NewReader(old.CaseFile), key, func(casefile.Line) error { return nil })
	NoError(t, err)

	migrated := w.readModels()
	NoError(t, w.rebuild(t.Context(), func(float64) {}))
	Equal(t, "read models", w.readModels(), migrated)
}

// useArchivedData begins without the archive and without snapshots, so each user is loaded from their base.
func useArchivedData(t *testing.T, w *world, old oldData, archive string) {
	export := w.Admin("GET", "/users/export/secrets", "", Bearer(w.tokenWith(clients.UserSecrets))).Want(200)
	stillSays(t, "the export", export.Body, old.Export)

	NoError(t, os.CopyFS(w.archiveDir, os.DirFS(archive)))
	w.awaitReader(subscription.Projector) // a read model that is built anew needs the archive
	for _, a := range old.Answers {
		stillSays(t, fmt.Sprint(a.Question), w.Admin(a.Question[0], a.Question[1], a.Question[2]).Want(200).Body, a.Body)
	}
	w.TrySecondFactor(w.TryPin(old.Active.Phone, pin).SecondFactorToken(), "totpCode", old.App.Code(w.now())).Want(200)
	witnessed, err := checkpoint.Parse(old.Checkpoint)
	NoError(t, err)
	latest, err := checkpoint.Parse(w.verify("").Checkpoint.Note)
	NoError(t, err)
	proof := As[struct{ Proof tlog.TreeProof }](w.Do("GET",
		fmt.Sprintf("/.well-known/ledger/consistency?from=%d&to=%d", witnessed.N, latest.N), "").Want(200)).Proof
	Equal(t, "a conflict with the witness", witnessed.ConflictWith(latest, proof), nil)
}

func useAppsAndStaff(t *testing.T, w *world, old oldData) {
	w.Do("GET", MePath, "", Bearer(old.InShop.Access)).Want(403)
	inShop := w.TryAppRefresh(old.Shop, old.InShop).AppSession()
	Equal(t, "an earlier app's reach", reachOf(inShop), "openid phone for "+old.Issuer)
	w.updateClient(old.Shop.ID, func(p *clients.Powers) { p.Audiences = []string{"pin"} })
	w.forwardAuth(w.TryAppRefresh(old.Shop, inShop.Device).AppSession().Access).Want(200)
	b := w.NewBrowser()
	b.Cookies["pin_session"] = old.Cookies["__Host-pin_session"]
	b.Open(old.Shop.Authorize("prompt", "none")).Redeem(old.Shop)

	siem := receiver{w: w, name: old.Receiver.ID, secret: old.Receiver.Secret, stream: old.Stream}
	waiting := As[struct{ Sets map[string]string }](siem.do("POST", "poll/STREAM", `{"returnImmediately": true}`).Want(200)).Sets
	Equal(t, "signals that waited", len(waiting), 1)
	Equal(t, "the request", staffOf(w.Client).Approve(old.Request).Status, wire.Done)
}

// stillSays passes over the fields that an answer has gained since.
func stillSays(t *testing.T, what string, now, then []byte) {
	t.Helper()
	var got, want any
	NoError(t, errors.Join(json.Unmarshal(now, &got), json.Unmarshal(then, &want)))
	gained := gocmp.FilterPath(func(p gocmp.Path) bool {
		_, inObject := p.Last().(gocmp.MapIndex)
		earlier, _ := p.Last().Values()
		return inObject && !earlier.IsValid()
	}, gocmp.Ignore())
	if diff := gocmp.Diff(want, got, gained); diff != "" {
		t.Errorf("%s (-then +now):\n%s", what, diff)
	}
}

func TestAMessageThatWaitedForKafkaAtTheUpgradeIsPublished(t *testing.T) {
	t.Parallel()
	old, url := loadOldData(t, "testdata/v3.sql")
	var waiting string
	NoError(t, pgtest.Connect(t, url).QueryRow(t.Context(), `insert into public.outbox
		select $1, $2::text::uuid, revision, id, now() from public.events where stream = 'user-' || $2 and type like 'UserSignedIn%'
		order by revision desc limit 1 returning event_id::text`, relay.SignInsTopic, old.Active.UserID).Scan(&waiting))
	w := old.open(t, url)
	Eventually(t, "nothing waits", func() bool { return w.count(`select count(*) from deliveries where receiver like 'topic/%'`) == 0 })
	published := w.published(relay.SignInsTopic, old.Active.UserID)
	Equal(t, "messages", len(published), 1)
	Equal(t, "its id", identify(t, published[0]).EventID, waiting)
}
