package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events/subscription"
	. "pin.internal/identity/test/apitest"
)

// place is the headers of requests from one address and device. It needs behindAProxy.
func place(address, deviceID string) []Header {
	return []Header{forwardedFor(address), {Name: "X-Device-Id", Value: deviceID}, {Name: "User-Agent", Value: "agent of " + deviceID}}
}

func (w *world) patchFrom(d Device, from []Header, body string) {
	w.Do("PATCH", MePath, body, append(from, Bearer(d.Access))...).Want(200)
}

func (w *world) guessFrom(from []Header, phone string) {
	w.Confirm(Object("phoneNumber", phone, "pinCode", "0000"), from...).Want(400)
}

type origin struct {
	Recorded                            bool
	ID, IPAddress, UserAgent, SessionID string
}

func (w *world) origins(userID string) map[string]origin {
	bySummary := map[string]origin{}
	for _, e := range List[struct {
		Summary string
		Origin  origin
	}](w.Client, "/ledger/users/"+userID+"/timeline?") {
		bySummary[e.Summary] = e.Origin
	}
	return bySummary
}

type match struct {
	UserID                                     string
	FirstSeenAt, LastSeenAt                    time.Time
	SignIns, Failures, Changes, ActiveSessions int
}

// touched reads a search one account at a time.
func (w *world) touched(fields ...string) (all []match) {
	for cursor, more := "", true; more; more = cursor != "" {
		form := `{"limit": 1, ` + Object(append(fields, "cursor", cursor)...)[1:]
		page := As[Page[match]](w.Admin("POST", "/ledger/search", form).Want(200))
		all, cursor = append(all, page.Items...), page.NextCursor
	}
	return all
}

func inOrder(matches ...match) []match {
	return slices.SortedFunc(slices.Values(matches), func(a, b match) int { return strings.Compare(a.UserID, b.UserID) })
}

func TestEachEventSaysWhichPlaceAndSessionCausedIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy, trusting)
	victim, his := w.NewUser(), place("203.0.113.66", "emulator")
	intruder := w.SignIn(victim.Phone, his...)
	w.patchFrom(intruder, his, Object("email", "drop@example.net"))
	for what, body := range map[string]string{"pin-code": Object("pinCode", pin), "two-factor": `{"enabled": true}`} {
		w.Do("PUT", MePath+"/"+what, body, append(his, Bearer(intruder.Access))...).Want(204)
	}
	w.Do("POST", SignOutPath, "", append(his, Bearer(intruder.Access))...).Want(204)
	w.Admin("POST", "/users/"+victim.UserID+"/block", "", place("10.0.0.7", "desk")...).Want(200)

	got, staff := w.origins(victim.UserID), origin{true, "desk", "10.0.0.7", "agent of desk", ""}
	for _, summary := range []string{"Email set", "New PIN set", "Two-factor turned on", "Session revoked: UserLogout"} {
		Equal(t, summary, got[summary], origin{true, "emulator", "203.0.113.66", "agent of emulator", intruder.SessionID})
	}
	Equal(t, "the admin's", got["Status set to Blocked"], staff)
	wantNoTrace(t, "storage", w.everythingStored(), "203.0.113.66", "emulator", "10.0.0.7", "drop@example.net")

	w.erase(victim.UserID)
	got = w.origins(victim.UserID)
	Equal(t, "after an erasure", []origin{got["New PIN set"], got["Status set to Blocked"]},
		[]origin{{Recorded: true, SessionID: intruder.SessionID}, staff})
}

func TestEveryHostileAttemptIsCountedAndAFloodAddsFewEvents(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy)
	lockedOut, blocked, guarded, guessed := w.userWithSecrets(), w.userWithSecrets(), w.userWithSecrets(), w.NewUser()
	w.block(blocked.UserID)
	w.Set(guarded, "two-factor", `{"enabled": true}`).Want(204)
	his, unknown, code := place("203.0.113.66", "emulator"), NewPhone(), w.RequestCode(guessed.Phone)
	for range 14 {
		w.guessFrom(his, lockedOut.Phone)
		w.guessFrom(his, blocked.Phone)
		w.guessFrom(his, unknown)
		w.Confirm(Object("phoneNumber", guarded.Phone, "pinCode", pin), his...).Want(400)
		w.Confirm(code.Wrong().Form(), his...).Want(400)
	}
	w.advance(time.Minute)

	type failure struct {
		UserID, Refusal string
		Count           int
		Device          struct{ IPAddress string }
	}
	var listed []failure
	counts := map[string]int{}
	Eventually(t, "the minute's counts are written", func() bool {
		total := 0
		listed = slices.DeleteFunc(List[failure](w.Client, "/ledger/failed-sign-ins?limit=7"), func(f failure) bool {
			return f.Device.IPAddress != "203.0.113.66"
		})
		clear(counts)
		for _, f := range listed {
			total, counts[f.UserID+":"+f.Refusal] = total+f.Count, counts[f.UserID+":"+f.Refusal]+f.Count
		}
		return total >= 5*14
	})
	Equal(t, "attempts", counts, map[string]int{
		lockedOut.UserID + ":IDENTITY_SIGN_IN_FAILED": 10, lockedOut.UserID + ":IDENTITY_USER_LOCKED_OUT": 4,
		blocked.UserID + ":IDENTITY_USER_BLOCKED": 14, guarded.UserID + ":IDENTITY_TWO_FACTOR_REQUIRED": 14,
		":IDENTITY_USER_NOT_FOUND":                        14,
		guessed.UserID + ":IDENTITY_CONFIRMATION_INVALID": 5, guessed.UserID + ":IDENTITY_CONFIRMATION_EXHAUSTED": 9,
	})
	Equal(t, "events: each judged guess at an account or a new number, and two for each kind of refusal", len(listed), 16+5*2)
	Equal(t, "in the timeline", w.origins(blocked.UserID)["Sign-in by PIN refused 13 times: user blocked"].IPAddress, "203.0.113.66")
	wantNoTrace(t, "storage", w.everythingStored(), unknown[2:])

	period := "&from=" + stamp(w.now().Add(-time.Hour)) + "&to=" + stamp(w.now()) // a count is dated by its attempts
	Equal(t, "over time", List[failure](w.Client, "/ledger/failed-sign-ins/counts?step=7200&userId="+blocked.UserID+period),
		[]failure{{Refusal: "IDENTITY_USER_BLOCKED", Count: 14}})
}

func TestASearchFindsEveryAccountThatAPlaceTouchedUntilItIsErased(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy)
	taken, guessed, robbed, start := w.NewUser(), w.userWithSecrets(), w.NewUser(), w.now()
	his, hour, twoHours := place("2001:db8::66", "emulator"), start.Add(time.Hour), start.Add(2*time.Hour)
	w.patchFrom(w.SignIn(taken.Phone, his...), his, Object("email", "Drop@Example.net"))
	w.guessFrom(his, guessed.Phone)
	robbed = w.Refresh(robbed, his...)
	neighbour := w.SignIn(NewPhone(), place("2001:db8::7", "phone")...)
	w.advance(time.Hour)
	robbed = w.Refresh(robbed, his...) // routine, so it repeats no address
	w.advance(time.Hour)
	w.SignOut(w.Refresh(robbed, place("192.0.2.1", "laptop")...), "").Want(204)

	inTaken, inRobbed := match{taken.UserID, start, start, 1, 0, 1, 1}, match{robbed.UserID, start, hour, 0, 0, 0, 0}
	all := []match{inTaken, {guessed.UserID, start, start, 0, 1, 0, 0}, inRobbed}
	Equal(t, "by address", w.touched("ipAddress", "2001:DB8:0::66"), inOrder(all...))
	Equal(t, "by device", w.touched("deviceId", "emulator"), inOrder(all...))
	Equal(t, "by network", w.touched("ipAddress", "2001:db8::1/64"),
		inOrder(append(all, match{neighbour.UserID, start, start, 1, 0, 0, 1})...))
	Equal(t, "by email", w.touched("email", " drop@example.NET"), []match{{taken.UserID, start, start, 0, 0, 1, 1}})
	Equal(t, "from", w.touched("deviceId", "emulator", "from", hour.Format(time.RFC3339)),
		[]match{{robbed.UserID, hour, hour, 0, 0, 0, 0}})
	Equal(t, "afterwards", w.touched("deviceId", "emulator", "from", twoHours.Format(time.RFC3339)), nil)
	Equal(t, "before", w.touched("deviceId", "emulator", "to", start.Format(time.RFC3339)), nil)
	type rank struct {
		Value                                string
		Accounts, SignIns, Failures, Changes int
	}
	Equal(t, "devices", List[rank](w.Client, "/ledger/rankings?by=deviceId&limit=1"), []rank{{"emulator", 3, 1, 1, 1}})
	Equal(t, "networks", List[rank](w.Client, "/ledger/rankings?by=network&limit=1"), []rank{{"2001:db8::/64", 4, 2, 1, 1}})

	w.erase(taken.UserID)
	Equal(t, "after an erasure", append(w.touched("email", "drop@example.net"), w.touched("deviceId", "emulator")...),
		inOrder(all[1:]...))
	Equal(t, "rows", w.count(`select count(*) from sightings where user_id = '`+taken.UserID+`'`), 0)
	w.awaitReader(subscription.Projector)
	live := w.readModels()
	NoError(t, w.rebuild(t.Context(), func(float64) {}))
	Equal(t, "rebuilt", w.readModels(), live)
	Equal(t, "findings", len(w.verify("").Flaws), 0)

	w.Admin("POST", "/ledger/search", Object("ipAddress", "203.0.0.0/16")).WantInvalid("ipAddress")
	w.Admin("POST", "/ledger/search", Object("email", "a@example.org", "deviceId", "b")).Want(400)
	w.Admin("POST", "/ledger/search", Object("email", "")).Want(400)
	w.Admin("POST", "/ledger/search", Object("email", "a@example.org"), Bearer(w.tokenWith(clients.SessionsFollow))).Want(403)
}

func TestTheAuditHasEachReadersAddressAndFilters(t *testing.T) {
	t.Parallel()
	w, desk := newWorld(t, behindAProxy), forwardedFor("10.0.0.7")
	w.block(w.NewUser().UserID)
	w.Admin("GET", "/ledger/revocations?reason=TokenReuse", "", desk).Want(200)
	w.Admin("POST", "/ledger/search", Object("ipAddress", "203.0.113.66"), desk).Want(200)
	token := w.tokenWith(clients.SessionsFollow)
	for range 3 {
		w.Do("GET", "/api/internal/v1/sessions/events", "", Bearer(token), desk).Want(200)
	}

	type action struct {
		Operation, ActorKind, Sought string
		Origin                       struct{ IPAddress string }
		Parameters                   map[string]string
	}
	var got []string
	for _, a := range List[action](w.Client, "/ledger/admin-actions?kind=read") {
		got = append(got, fmt.Sprint(a.ActorKind, " ", a.Origin.IPAddress, " ", a.Operation, " ", a.Parameters["reason"], a.Sought))
	}
	Equal(t, "reads", got, []string{
		"admin 10.0.0.7 read-revocations TokenReuse", "admin 10.0.0.7 search-ledger 203.0.113.66", "machine 10.0.0.7 read-session-feed ",
	})
	Equal(t, "changes", len(List[action](w.Client, "/ledger/admin-actions?kind=change")), 1)
	wantNoTrace(t, "storage", w.everythingStored(), "203.0.113.66", "10.0.0.7")
}
