package acceptance

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/events/subscription"
	. "pin.internal/identity/test/apitest"
)

// use is a sign-in or a refresh, as the test made it.
type use struct {
	user, address, deviceID string
	device                  int
	at                      time.Time
	signIn, moved           bool
}

type uses []use

func (u use) has(term string) bool {
	return term == u.address || term == u.deviceID || term == u.address[:strings.LastIndex(u.address, ".")]+".0/24"
}

func (all uses) within(from, to time.Time) uses {
	return slices.DeleteFunc(slices.Clone(all), func(u use) bool { return u.at.Before(from) || !u.at.Before(to) })
}

func (all uses) matches(term string) []match {
	byUser, counted := map[string]match{}, map[int]bool{}
	for _, u := range all {
		if !u.has(term) {
			continue
		}
		m, known := byUser[u.user]
		if m.UserID, m.LastSeenAt = u.user, u.at; !known {
			m.FirstSeenAt = u.at
		}
		if u.signIn {
			m.SignIns++
		}
		if !counted[u.device] {
			counted[u.device], m.ActiveSessions = true, m.ActiveSessions+1
		}
		byUser[u.user] = m
	}
	return inOrder(slices.Collect(maps.Values(byUser))...)
}

func (all uses) accountsBy(term func(use) string) map[string]int {
	accounts, counted := map[string]int{}, map[[2]string]bool{}
	for _, u := range all {
		if pair := [2]string{term(u), u.user}; u.moved && !counted[pair] {
			counted[pair] = true
			accounts[term(u)]++
		}
	}
	return accounts
}

func (w *world) ranked(by string, from, to time.Time) map[string]int {
	accounts := map[string]int{}
	for _, rank := range List[struct {
		Value    string
		Accounts int
	}](w.Client, "/ledger/rankings?by="+by+"&from="+from.Format(time.RFC3339)+"&to="+to.Format(time.RFC3339)) {
		accounts[rank.Value] = rank.Accounts
	}
	delete(accounts, "127.0.0.1") // from where the codes were asked for
	return accounts
}

func TestSearchesRankingsAndSessionsFollowPhonesThatRoam(t *testing.T) {
	t.Parallel()
	var (
		w         = newWorld(t, behindAProxy)
		random    = rand.New(rand.NewPCG(1, 2))
		addresses = []string{"203.0.113.7", "203.0.113.8", "198.51.100.7", "198.51.100.9"}
		phones    = []string{NewPhone(), NewPhone(), NewPhone()}
		devices   [5]Device
		latest    [5]use
		all       uses
	)
	for range 90 {
		w.advance(10 * time.Minute)
		i := random.IntN(len(devices))
		u := latest[i]
		if u.at, u.device, u.signIn = w.now(), i, u.user == ""; u.signIn || random.IntN(2) == 0 {
			u.address = addresses[random.IntN(len(addresses))]
		}
		if u.signIn || random.IntN(8) == 0 {
			u.deviceID = fmt.Sprint("device-", random.IntN(3))
		}
		if u.signIn {
			devices[i] = w.SignIn(phones[i%len(phones)], place(u.address, u.deviceID)...)
		} else {
			devices[i] = w.Refresh(devices[i], place(u.address, u.deviceID)...)
		}
		u.user, u.moved = devices[i].UserID, u.address != latest[i].address || u.deviceID != latest[i].deviceID
		latest[i], all = u, append(all, u)
	}
	if w.awaitReader(subscription.Projector); w.count(`select count(*) from address_changes`) < 20 {
		t.Fatal("too few refreshes changed only the address")
	}

	check := func(when string) {
		for range 6 {
			from := all[random.IntN(len(all))].at.Add(-time.Duration(random.IntN(2)) * time.Minute)
			to := from.Add(time.Duration(1+random.IntN(30)) * 10 * time.Minute)
			period, name := all.within(from, to), fmt.Sprint(when, ", from ", from, " to ", to, ", by ")
			for _, term := range [][2]string{{"ipAddress", addresses[0]}, {"ipAddress", "198.51.100.0/24"}, {"deviceId", "device-1"}} {
				Equal(t, name+term[1], w.touched(term[0], term[1], "from", from.Format(time.RFC3339), "to", to.Format(time.RFC3339)),
					period.matches(term[1]))
			}
			Equal(t, name+"address", w.ranked("ipAddress", from, to), period.accountsBy(func(u use) string { return u.address }))
			Equal(t, name+"device", w.ranked("deviceId", from, to), period.accountsBy(func(u use) string { return u.deviceID }))
		}
		var listed, made []string
		for _, s := range w.Sessions(devices[0].UserID, "limit=7") {
			listed = append(listed, fmt.Sprint(s.CreatedAt.Unix(), s.Device.IPAddress, s.Device.ID))
		}
		for _, u := range all {
			if u.user == devices[0].UserID {
				made = append(made, fmt.Sprint(u.at.Unix(), u.address, u.deviceID))
			}
		}
		Equal(t, when+", the sessions", slices.Sorted(slices.Values(listed)), made)
		Equal(t, when+", findings", len(w.verify("").Flaws), 0)
	}
	check("live")
	w.archiveAll()
	NoError(t, w.rebuild(t.Context(), func(float64) {}))
	check("archived and rebuilt")

	w.erase(devices[0].UserID)
	w.awaitReader(subscription.Projector)
	Equal(t, "an erased person's rows", w.count(`select count(*) from address_changes where user_id = '`+devices[0].UserID+`'`), 0)
}

func TestQuestionsAboutTheRecentPastOpenNoFile(t *testing.T) {
	t.Parallel()
	w, home, office := newWorld(t, behindAProxy), place("203.0.113.7", "pixel"), place("198.51.100.9", "pixel")
	d := w.SignIn(NewPhone(), home...)
	w.patch(d, Object("firstName", "Анна")).Want(200)
	d = w.refreshedHourly(d, 20, home...)
	w.archiveAll()
	since := w.now().Add(time.Minute)
	d = w.refreshedHourly(w.refreshedHourly(d, 2, home...), 2, office...)
	w.patchFrom(w.SignIn(d.Phone, office...), office, Object("email", "drop@example.net"))
	stamp, until := since.Format(time.RFC3339), w.now().Add(time.Minute)
	ask := func() []string {
		path := "/ledger/users/" + d.UserID
		return []string{
			string(w.Admin("GET", path+"/timeline?from="+stamp, "").Want(200).Body),
			string(w.Admin("GET", path+"/state?at="+stamp, "").Want(200).Body),
			fmt.Sprint(w.ranked("ipAddress", since, until), w.touched("deviceId", "pixel", "from", stamp)),
			fmt.Sprint(w.Sessions(d.UserID, "status=Active")),
		}
	}
	w.exec(`create table kept_bases as select * from bases; delete from bases`)
	w.restart()
	fromTheStart := ask()
	w.exec(`insert into bases select * from kept_bases`)

	w.unplugArchive()
	w.restart()
	Equal(t, "the answers", ask(), fromTheStart)
	undone := As[struct{ Undone []string }](w.Admin("POST", "/users/"+d.UserID+"/security/reset", Object("undoSince", stamp)).Want(200))
	Equal(t, "undone", undone.Undone, []string{"email"})
	w.Admin("GET", "/ledger/users/"+d.UserID+"/timeline", "").Want(503)
}
