package acceptance

import (
	"testing"

	"github.com/google/uuid"

	"pin.internal/identity/internal/events"
	. "pin.internal/identity/test/apitest"
)

// raceOnTwoReplicas sends n requests at once, half to each.
func (w *world) raceOnTwoReplicas(n int, send func(*replica) *Response) []*Response {
	replicas := []*replica{w.replica, w.addReplica()}
	return AtOnce(n, func(i int) *Response { return send(replicas[i%2]) })
}

// verdictOnPin asks again after a 503, since a slow machine cannot hash them all within one deadline.
func (r *replica) verdictOnPin(phone, pin string) (answer *Response) {
	Eventually(r.T, "the PIN is judged", func() bool {
		answer = r.TryPin(phone, pin)
		return answer.Status != 503
	})
	return answer
}

func TestParallelWrongPinsGetTenVerdicts(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d := w.userWithSecrets()
		answers := w.raceOnTwoReplicas(20, func(r *replica) *Response { return r.verdictOnPin(d.Phone, "000001") })
		judged := 0
		for _, stored := range w.stream("user-" + d.UserID) {
			if _, ok := stored.Event.(*events.SignInFailed); ok {
				judged++
			}
		}
		Equal(t, "guesses judged", judged, 10)
		// A guess whose answer was a 503 may have counted.
		if tally := Tally(answers); tally["IDENTITY_SIGN_IN_FAILED"]+tally["IDENTITY_USER_LOCKED_OUT"] != 20 ||
			tally["IDENTITY_SIGN_IN_FAILED"] > judged {
			t.Error("answers", tally)
		}
	})
}

func TestParallelWrongCodesGetFiveVerdicts(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d := w.NewUser()
		wrong := w.RequestCode(d.Phone).Wrong()
		answers := w.raceOnTwoReplicas(30, func(r *replica) *Response { return r.Confirm(wrong.Form()) })
		Equal(t, "answers", Tally(answers), map[string]int{"IDENTITY_CONFIRMATION_INVALID": 4, "IDENTITY_CONFIRMATION_EXHAUSTED": 26})
		Equal(t, "attempts", len(eventsOf[*events.SignInFailed](w, "user-"+d.UserID)), 5)
	})
}

func TestParallelSignInsWithTheRightPinAllSucceed(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d := w.userWithSecrets()
		answers := w.raceOnTwoReplicas(12, func(r *replica) *Response { return r.verdictOnPin(d.Phone, pin) })
		Equal(t, "answers", Tally(answers), map[string]int{"200": 12})
		// There may be more, since a try that was answered 503 and repeated can have been stored too.
		active := map[string]bool{}
		for _, session := range w.Sessions(d.UserID, "status=Active") {
			active[session.ID] = true
		}
		Equal(t, "her first session is active", active[d.SessionID], true)
		for _, answer := range answers {
			own := answer.Device(d.Phone).SessionID
			Equal(t, "an answer has an active session of its own", active[own], true)
			delete(active, own)
		}
	})
}

func TestParallelFirstRequestsMakeOneAccountAndOneCode(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		phone := NewPhone()
		answers := w.raceOnTwoReplicas(10, func(r *replica) *Response { return r.AskForCode(phone) })
		Equal(t, "answers", Tally(answers), map[string]int{"200": 1, "RATE_LIMITED": 9})
	}, throttled)
}

func TestTabsThatRefreshAtOnceGetTheSameSuccessor(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d := w.NewUser()
		answers := w.raceOnTwoReplicas(20, func(r *replica) *Response { return r.TryRefresh(d) })
		for _, answer := range answers {
			Equal(t, "successor", answer.Device(d.Phone).Refresh, answers[0].Device(d.Phone).Refresh)
		}
		Equal(t, "rotations", len(eventsOf[*events.SessionRotated](w, "user-"+d.UserID)), 1)
	})
}

func TestOneIdempotencyKeySentManyTimesActsOnce(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		devices, key := w.devices(2), Key(uuid.NewString())
		userID := devices[0].UserID
		for _, answer := range w.raceOnTwoReplicas(10, func(r *replica) *Response { return r.Revoke(userID, "", key) }) {
			Equal(t, "revoked", answer.Result().RevokedSessionIDs, sessionIDs(devices...))
		}
		Equal(t, "audits", len(eventsOf[*events.AdminActed](w, "user-"+userID)), 1)
	})
}

func TestNoReplicaAnswersFromAStaleCache(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		other, old := w.addReplica(), w.NewUser()

		// The cache says that a retry is within its grace.
		w.Refresh(old)
		other.SignOut(old, "").Want(204)
		w.WantSignedOut(old)

		// The cache says that there is nothing to revoke.
		unseen := other.SignIn(old.Phone)
		w.SignOut(unseen, "").Want(204)
		Equal(t, "revocations", len(w.revocations(old.UserID)), 2)

		// The cache says that there is no such session.
		w.Refresh(other.SignIn(old.Phone))
	})
}
