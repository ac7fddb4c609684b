package acceptance

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
)

type appendFunc func(context.Context, []eventstore.Record) error

// interceptedStore is a real store whose appends a test can step into.
type interceptedStore struct {
	eventstore.Store
	around atomic.Pointer[func(context.Context, []eventstore.Record, appendFunc) error]
}

func (s *interceptedStore) Append(ctx context.Context, records []eventstore.Record) error {
	if around := s.around.Load(); around != nil {
		return (*around)(ctx, records, s.Store.Append)
	}
	return s.Store.Append(ctx, records)
}

func intercepted(w *world) {
	w.wrapStore = func(store eventstore.Store) eventstore.Store { return &interceptedStore{Store: store} }
}

func (r *replica) aroundAppends(around func(context.Context, []eventstore.Record, appendFunc) error) (undo func()) {
	store := r.stores.Events.(*interceptedStore)
	store.around.Store(&around)
	return func() { store.around.Store(nil) }
}

func TestAnAppendWhoseAnswerIsLostIsNotDoneTwice(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d := w.NewUser()
		var calls atomic.Int64
		w.aroundAppends(func(ctx context.Context, records []eventstore.Record, write appendFunc) error {
			if err := write(ctx, records); calls.Add(1)%2 == 0 {
				return err
			}
			return eventstore.ErrUnavailable
		})
		second := w.SignIn(d.Phone)
		Equal(t, "revoked", w.Revoke(d.UserID, "").Result().RevokedSessionIDs, sessionIDs(d, second))
		Equal(t, "sign-ins", len(eventsOf[*events.UserSignedIn](w, "user-"+d.UserID)), 2)
	}, intercepted)
}

func TestARevokeThatKeepsLosingIs409AndASignOutKeepsTrying(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		rival, d, key := w.addReplica(), w.NewUser(), Key(uuid.NewString())
		var (
			racing     atomic.Pointer[Device]
			racesToWin atomic.Int64
		)
		racing.Store(new(w.SignIn(d.Phone)))
		w.aroundAppends(func(ctx context.Context, records []eventstore.Record, write appendFunc) error {
			if racesToWin.Add(-1) >= 0 {
				racing.Store(new(rival.Refresh(*racing.Load())))
			}
			return write(ctx, records)
		})

		racesToWin.Store(20)
		Equal(t, "detail", w.Revoke(d.UserID, "", key).WantProblem(409, "CONCURRENCY_CONFLICT").Detail, "Повторите операцию")
		racesToWin.Store(20)
		w.SignOut(d, "").Want(204)
		Equal(t, "the retry", w.Revoke(d.UserID, "", key).Result().RevokedSessionIDs, sessionIDs(*racing.Load()))
	}, intercepted)
}

func TestWhatCannotBeStoredIsNeitherAnsweredNorPublished(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d := w.NewUser()
		code := w.RequestCode(d.Phone)
		undo := w.aroundAppends(func(context.Context, []eventstore.Record, appendFunc) error { return errors.New("disk on fire") })
		for _, answer := range []*Response{
			w.Confirm(code.Form()), w.Confirm(code.Wrong().Form()), w.SignOut(d, ""),
			w.Admin("GET", "/users/"+d.UserID+"/sessions", ""), // a read that cannot be audited
		} {
			Equal(t, "detail", answer.WantProblem(500, "INTERNAL").Detail, "Внутренняя ошибка")
		}
		undo()
		Equal(t, "sign-ins in Kafka", len(w.published(relay.SignInsTopic, d.UserID)), 1)
	}, intercepted)
}

func TestARemovedRevocationDoesNotBringTheSessionBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, other := w.NewUser(), w.NewUser()
	w.Revoke(d.UserID, "").Want(200)
	w.exec(`delete from events where type = 'SessionRevokedEvent'`)
	w.restart()
	w.TryRefresh(d).WantProblem(500, "INTERNAL")
	w.Refresh(other)
	Equal(t, "an investigator still finds", w.search(d.Phone)[0].ID, d.UserID)
}

func TestABrokenReadModelDoesNotStopARevocation(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	w.exec(`drop table idempotency_marks`)
	w.Revoke(d.UserID, "").Want(200)
	w.WantSignedOut(d)
}

func TestALostKeyRefusesThatUserAlone(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		resume := w.stopReader(subscription.Relay)
		d, other := w.NewUser(), w.NewUser()
		w.exec(`delete from vault where user_id = '` + d.UserID + `'`)
		resume()
		w.restart()

		w.TryRefresh(d).WantProblem(500, "INTERNAL")
		Equal(t, "alarm", strings.Contains(w.logs.String(), "the vault has no key"), true)
		Equal(t, "the other's sign-ins", len(w.published(relay.SignInsTopic, w.Refresh(other).UserID)), 1)
	})
}

func TestAnAuthenticEventOfANewerReleaseStopsBothReaders(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	record := eventstore.Record{ID: id.NewEvent(), Stream: "user-" + uuid.NewString(), Type: "FutureEvent", Data: []byte("{}")}
	hash := w.stores.Keys.Current().Chain.Sum([]byte(record.Stream), make([]byte, 8), record.ID[:], []byte(record.Type), []byte("{}"),
		record.Data,
		nil)
	record.Metadata = fmt.Appendf(nil, `{"envelope":{},"hash":"%s"}`, base64.StdEncoding.EncodeToString(hash))
	NoError(t, w.stores.Events.Append(t.Context(), []eventstore.Record{record}))
	for _, name := range []subscription.Name{subscription.Projector, subscription.Relay} {
		Eventually(t, string(name)+" names the type", func() bool {
			return slices.ContainsFunc(strings.Split(w.logs.String(), "\n"), func(line string) bool {
				return strings.Contains(line, string(name)) && strings.Contains(line, `cannot read \"FutureEvent\"`)
			})
		})
		at, err := subscription.Bookmark(t.Context(), w.stores.DB, name)
		NoError(t, err)
		Equal(t, "checkpoint", at, eventstore.Position{})
	}
}

func TestTheServiceRefusesAnotherMasterKeyOrEventStore(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.eventStoreURL = "esdb://127.0.0.1:1?tls=false"
	if _, err := w.openStores(); err == nil || !strings.Contains(err.Error(), "belongs to an event log in postgres") {
		t.Errorf("another event store: %v", err)
	}
	w.masterKey = keyring.NewMasterKey()
	if _, err := w.openStores(); !errors.Is(err, keyring.ErrWrongMasterKey) {
		t.Errorf("another master key: %v", err)
	}
}
