package acceptance

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

type feedItem struct {
	Type, UserID, SessionID, FamilyID string
	ExpiresAt                         time.Time
	Device                            struct{ UserAgent string }
}

type feedPage struct {
	Items   []feedItem
	Cursor  string
	HasMore bool
}

func (r *replica) poll(token, feed, query string) *Response {
	return r.Do("GET", "/api/internal/v1/sessions/"+feed+"?"+query, "", Bearer(token))
}

// drain reads a feed to its end.
func (w *world) drain(feed, cursor string, limit int) (items []feedItem, next string) {
	token := w.tokenWith(clients.SessionsRead, clients.SessionsFollow)
	for more := true; more; {
		page := As[feedPage](w.poll(token, feed, fmt.Sprintf("limit=%d&cursor=%s", limit, cursor)).Want(200))
		items, cursor, more = append(items, page.Items...), page.Cursor, page.HasMore
	}
	return items, cursor
}

// revokedSIDs returns what the feed holds of the devices' families. A real EventStoreDB has other tests' too.
func (w *world) revokedSIDs(cursor string, limit int, of ...Device) (sids []string, next string) {
	items, next := w.drain("revoked", cursor, limit)
	for _, item := range items {
		if slices.ContainsFunc(of, func(d Device) bool { return d.FamilyID[:28] == item.SessionID[:28] }) {
			sids = append(sids, item.SessionID)
		}
	}
	return sids, next
}

func TestTheFeedHoldsEverySidThatCouldHaveALiveToken(t *testing.T) {
	machine.OnlyIfLong(t)
	onEachStore(t, func(t *testing.T, w *world) {
		ancient, other := w.NewUser(), w.NewUser()
		chain := []Device{w.Refresh(ancient)}
		w.advance(time.Hour)
		for i := range 4 {
			chain = append(chain, w.Refresh(chain[i]))
		}
		w.Revoke(ancient.UserID, "").Want(200)
		w.Revoke(other.UserID, "").Want(200)

		want := sessionIDs(append(chain, other)...)
		for _, limit := range []int{1, 2, 5, 6, 1000} {
			got, _ := w.revokedSIDs("", limit, ancient, other)
			Equal(t, fmt.Sprint("pages of ", limit), got, want)
		}
		w.advance(16*time.Minute - time.Second)
		got, _ := w.revokedSIDs("", 1000, ancient, other)
		Equal(t, "while a token may be alive", got, want)
		w.advance(time.Second)
		got, _ = w.revokedSIDs("", 1000, ancient, other)
		Equal(t, "afterwards", got, nil)
	})
}

func TestAFeedCursorSurvivesRestartsAndRebuilds(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		devices := w.devices(2)
		w.SignOut(devices[0], "").Want(204)
		_, cursor := w.revokedSIDs("", 1000)
		w.SignOut(devices[1], "").Want(204)

		NoError(t, w.rebuild(t.Context(), func(float64) {}))
		w.restart()
		got, cursor := w.revokedSIDs(cursor, 1000, devices...)
		Equal(t, "news", got, sessionIDs(devices[1]))
		got, _ = w.revokedSIDs(cursor, 1000, devices...)
		Equal(t, "more news", got, nil)
	})
}

func TestACursorFromAnotherHistoryIs410(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.SignOut(w.NewUser(), "").Want(204)
		token := w.tokenWith(clients.SessionsRead, clients.SessionsFollow)
		for _, feed := range []string{"revoked", "events"} {
			_, text := w.drain(feed, "", 1000)
			cursor, err := projections.ParseCursor(text)
			NoError(t, err)
			otherEvent, beyondTheHead, noEvent := cursor, cursor, cursor
			otherEvent.Event, noEvent.Event = id.NewEvent(), id.Event{}
			beyondTheHead.Position.Commit += 1 << 40
			w.poll(token, feed, "cursor="+otherEvent.String()).WantProblem(410, "CURSOR_EXPIRED")
			w.poll(token, feed, "cursor="+beyondTheHead.String()).WantProblem(410, "CURSOR_EXPIRED")
			w.poll(token, feed, "cursor="+noEvent.String()).WantProblem(410, "CURSOR_EXPIRED")
		}
	})
}

func waitingPollers() int {
	stacks := make([]byte, 32<<20)
	return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "projections.(*ReadModels).RevokedFeed(")
}

// It is not parallel, as it counts the process's goroutines.
func TestARevocationOnOneReplicaWakesAThousandPollersOnAnother(t *testing.T) {
	machine.OnlyIfLong(t)
	w := newWorld(t)
	other, d, token := w.addReplica(), w.NewUser(), w.tokenWith(clients.SessionsRead)
	answers := make(chan *Response, 1000)
	for sent := 1; sent <= cap(answers); sent++ {
		go func() { answers <- other.poll(token, "revoked", "wait=60") }()
		if sent%100 == 0 {
			Eventually(t, "the pollers wait", func() bool { return waitingPollers() == sent })
		}
	}
	Eventually(t, "no poller holds a connection", func() bool { return other.stores.DB.Pool.Stat().AcquiredConns() == 0 })
	w.SignOut(d, "").Want(204)
	for range cap(answers) {
		Equal(t, "news", As[feedPage]((<-answers).Want(200)).Items,
			[]feedItem{{SessionID: d.SessionID, ExpiresAt: w.now().Add(16 * time.Minute)}})
	}
}

func TestTheFeedsCheckWhoAsksAndWhat(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, feed := range []string{"revoked", "events"} {
		w.poll("", feed, "").Want(401)
		w.poll(w.NewUser().Access, feed, "").Want(403)
		w.poll(w.tokenWith(clients.LedgerRead), feed, "").Want(403)
		w.poll(w.tokenWith(clients.SessionsRead, clients.SessionsFollow), feed, "cursor=x").WantInvalid("cursor")
		w.poll(w.tokenWith(clients.SessionsRead, clients.SessionsFollow), feed, "wait=61").WantInvalid("wait")
	}
}

func TestTheDomainFeedAloneKeepsADeviceListRight(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		type entry struct {
			SessionID, UserAgent string
			ExpiresAt            time.Time
		}
		random, devices := rand.New(rand.NewPCG(1, 2)), w.devices(1)
		userID, list, cursor := devices[0].UserID, map[string]entry{}, ""
		for step := range 60 {
			i, agent := random.IntN(len(devices)), Header{Name: "User-Agent", Value: fmt.Sprint("App/", random.IntN(2))}
			switch random.IntN(8) {
			case 0, 1:
				devices = append(devices, w.SignIn(devices[0].Phone, agent))
			case 2:
				w.SignOut(devices[i], "")
			case 3:
				w.advance(12 * day)
			default:
				if answer := w.TryRefresh(devices[i], agent); answer.Status == 200 {
					devices[i] = answer.Device(devices[i].Phone)
				}
			}
			if step%6 != 5 {
				continue
			}

			var items []feedItem
			items, cursor = w.drain("events", cursor, 3)
			for _, item := range items {
				if item.Type == "revoked" || item.UserID != userID {
					delete(list, item.FamilyID)
				} else {
					list[item.FamilyID] = entry{item.SessionID, cmp.Or(item.Device.UserAgent, list[item.FamilyID].UserAgent),
						item.ExpiresAt}
				}
			}
			maps.DeleteFunc(list, func(_ string, e entry) bool { return !w.now().Before(e.ExpiresAt) })
			truth := map[string]entry{}
			for _, s := range w.Sessions(userID, "status=Active") {
				truth[s.FamilyID] = entry{s.ID, s.Device.UserAgent, s.ExpiresAt}
			}
			Equal(t, fmt.Sprint("devices after step ", step), list, truth)
		}
	})
}
