package acceptance

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

// This test searches for a way to break invariants 6 to 10. An owner, an intruder, an agent and an admin act in random order on two
// replicas, and at the end the admin gives the account back. Like the other model, it shares no code with the service.
// A route joins it in one of the tables that intruder_routes_test.go names.

var (
	heistSteps = flag.Int("heist-steps", machine.Rounds(700, 20_000), "how many steps the intruder's test takes at least")
	heistSeed  = flag.Uint64("heist-seed", 1, "varies the intruder's test")
)

const (
	probation     = 72 * time.Hour
	dormancy      = 180 * day
	quarantine    = 30 * day
	deviceLife    = 400 * day
	proofIsOld    = 16 * time.Minute
	stepsPerStory = 40
)

// loot is what the intruder starts a story with. An app is one that she has signed in to, with that scope.
var loot = []string{
	"sms", "pinCode", "password", "pinCode password", "sms pinCode", "sms password", "sms recoveryCode",
	"accessToken", "refreshToken", "refreshToken pinCode", "cookie", "cookie sms",
	"app:openid", "app:profile", "app:phone", "app:email", "app:account", "app:orders:read",
}

func TestOneProofGainsNothingLastingAndAnAdminGivesTheAccountBack(t *testing.T) {
	t.Parallel()
	for i, stolen := range loot {
		t.Run(stolen, func(t *testing.T) {
			t.Parallel()
			s := newScene(t)
			for steps := 0; steps*len(loot) < *heistSteps; {
				h := s.newHeist(uint64(i))
				h.play(strings.Fields(stolen), h.atRandom)
				steps += max(h.taken, 1)
			}
			s.wantRefusalsFound()
		})
	}
}

// scene is the deployment that some stories share.
type scene struct {
	w        *world
	replicas []*replica
	robbed   []string
	// broken counts the stories in which each promise was.
	broken map[string]int
}

func newScene(t *testing.T) *scene {
	s := &scene{broken: map[string]int{}}
	s.w = newWorld(t, intercepted, behindAProxy, func(w *world) { w.config.Findings = true })
	s.replicas = []*replica{s.w.replica, s.w.addReplica()}
	t.Cleanup(func() {
		for _, promise := range slices.Sorted(maps.Keys(s.broken)) {
			t.Logf("in %d of %d stories: %s", s.broken[promise], len(s.robbed), promise)
		}
	})
	return s
}

// wantRefusalsFound adds one account with a known refusal, so that it cannot pass merely because nothing is recorded at all.
func (s *scene) wantRefusalsFound() {
	owner := s.w.NewUser()
	s.w.Set(s.w.SignIn(owner.Phone), "two-factor", `{"enabled": true}`).Want(403)
	s.w.awaitReader(subscription.Detector)
	for _, userID := range append(s.robbed, owner.UserID) {
		findings := List[wire.Finding](s.w.Client, "/findings?rule=ChangeOnProbation&userId="+userID)
		timeline := s.w.Admin("GET", "/ledger/users/"+userID+"/timeline?limit=1000", "").Want(200).String()
		Equal(s.w.t, "a change that probation refused is found", findings != nil, strings.Contains(timeline, "ChangeRefusedEvent"))
		if userID == owner.UserID {
			Equal(s.w.t, "the findings of the known refusal", len(findings), 1)
		}
	}
}

// heist is one account's story.
type heist struct {
	*scene
	random *rand.Rand
	story  []string
	taken  int
	// only, if set, is all that the account has beside what is stolen.
	only []string

	owner    owner
	intruder intruder
	apps     apps
	// number is the one that the account has now.
	number string
	// usedAt is the latest time at which the account may have been in use.
	usedAt time.Time
	// blocked says that an admin wants it so, and over that the account was given back.
	blocked, over bool
}

func (s *scene) newHeist(series uint64) *heist {
	return &heist{scene: s, random: rand.New(rand.NewPCG(*heistSeed, series<<16+uint64(len(s.robbed))))}
}

type brokenPromise struct{ promise, seen string }

// play ends a story at the first broken promise, so that one run finds every kind.
func (h *heist) play(stolen []string, middle func()) {
	defer func() {
		h.robbed = append(h.robbed, h.owner.phone.UserID)
		switch stop := recover().(type) {
		case nil:
		case brokenPromise:
			if h.broken[stop.promise]++; h.broken[stop.promise] == 1 {
				h.w.t.Errorf("broken: %s: %s\t%s", stop.promise, stop.seen, strings.Join(h.story, "\n\t"))
			}
		default:
			panic(stop)
		}
	}()
	h.registerApps()
	h.ownerSetsUp(stolen)
	h.intruderSteals(stolen)
	middle()
	if !h.over {
		h.adminGivesItBack()
	}
	h.wantNothingLeft()
}

func (h *heist) steps() []func() {
	return slices.Concat(
		slices.Repeat([]func(){h.intruderUsesTheAPI}, 8), slices.Repeat([]func(){h.intruderUsesThePages}, 5),
		slices.Repeat([]func(){h.intruderSignsIn, h.intruderUsesAnApp, h.timePasses, h.ownerStepsUp}, 3),
		slices.Repeat([]func(){h.intruderSignsInToAnApp, h.intruderStepsUp, h.intruderSignsOut, h.agentHelpsHim, h.intruderApproves}, 2),
		[]func(){
			h.intruderAsksForACode, h.intruderFillsIn, h.intruderMoves, h.intruderReplays, h.intruderTriesOthersRoutes,
			h.ownerComesBy, h.ownerGoesOnUsingHerLaptop, h.ownerEndsHisDevices, h.ownerTurnsStrongSignInOn, h.ownerTriesHerNumber,
			h.ownerPays, h.adminActs,
		})
}

func (h *heist) atRandom() {
	for ; h.taken < stepsPerStory && !h.over; h.taken++ {
		pick(h, h.steps()...)()
		h.wantNothingGained()
	}
	if !h.over && !h.intruder.hasEnough && h.oneIn(2) {
		h.intruderBidesHisTime()
	}
}

func pick[T any](h *heist, from ...T) T { return from[h.random.IntN(len(from))] }

func (h *heist) oneIn(n int) bool { return h.random.IntN(n) == 0 }

func (h *heist) on() *replica { return pick(h, h.replicas...) }

func (h *heist) tell(what ...any) {
	h.story = append(h.story, strings.TrimSpace(fmt.Sprintln(what...)))
}

// must ends the story unless a promise holds.
func (h *heist) must(holds bool, promise string, seen ...any) {
	if !holds {
		panic(brokenPromise{promise, fmt.Sprintln(seen...)})
	}
}

// wantUntrusted is must for a promise of invariant 6, which no longer holds once he has enough.
func (h *heist) wantUntrusted(holds bool, promise string, seen ...any) {
	h.must(holds || h.intruder.hasEnough, promise, seen...)
}

func (h *heist) timePasses() {
	h.pass(pick(h, time.Minute, time.Minute, proofIsOld, proofIsOld, day, probation, quarantine, 2*quarantine))
}

// pass lets him keep polling, often enough that nothing which he polls idles out.
func (h *heist) pass(d time.Duration) {
	const pollEvery = 20 * day
	h.tell(d, "pass")
	for ; d > 0; d -= pollEvery {
		h.noteWhoIsSignedIn()
		h.w.advance(min(d, pollEvery))
		h.noteWhoHasEarnedTrust()
		h.intruderPolls()
	}
}

// intruderBidesHisTime outlasts every probation and every session, while she goes on using her phone.
func (h *heist) intruderBidesHisTime() {
	for range 4 {
		h.ownerComesBy()
		h.pass(quarantine)
	}
	for _, device := range h.intruder.devices {
		h.signInOn(device.token)
	}
	h.intruderMoves()
	h.wantNothingGained()
}

// standing is what a profile says of the things that an intruder would change.
type standing struct {
	PhoneNumber, FirstName, Email, Status     string
	HasPinCode, HasPassword, TwoFactorEnabled bool
	StrongSignInEnabled, HasTOTP, HasPasskey  bool
}

func (h *heist) account() standing {
	return As[standing](h.on().Admin("GET", "/users/"+h.owner.phone.UserID, "").Want(200))
}

// wantNothingGained is invariant 6. A gap may be filled, for as long as the device that filled it has not been thrown out.
func (h *heist) wantNothingGained() {
	if h.intruder.hasEnough || h.over {
		return
	}
	got, want, filled := h.account(), h.owner.account, h.intruder.filled
	if filled["firstName"] || h.intruder.renamed {
		want.FirstName = got.FirstName
	}
	if filled["email"] {
		want.Email = got.Email
	}
	if filled["pinCode"] {
		want.HasPinCode = got.HasPinCode
	}
	if filled["password"] {
		want.HasPassword = got.HasPassword
	}
	if h.blocked {
		want.Status = "Blocked"
	}
	h.wantUntrusted(got == want, "with one proof, nothing of his stays", got, want)
}

// wantNothingLeft looks at all that he holds once the account is given back: soon, and when all time has passed.
func (h *heist) wantNothingLeft() {
	his, given := &h.intruder, h.account()
	for _, wait := range []time.Duration{probation, deviceLife} {
		h.tell(wait, "pass")
		h.w.advance(wait)
		h.wantHimOut()
		for field, text := range his.secrets {
			h.must(h.him().Confirm(Object("phoneNumber", h.number, field, text), h.anyDeviceOfHis()).Status == 400,
				"in the end no PIN or password that he knew works")
		}
	}
	if slices.Contains(his.numbers, h.number) {
		answer := h.him().Confirm(h.askForCode(h.number).Form(), h.anyDeviceOfHis())
		h.must(answer.Status != 200 || isOnProbation(answer.Device("").Access), "in the end an SMS code gives him only a new device")
	}
	h.must(h.account() == given, "in the end the account is as it was given back")
}
