package acceptance

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	. "pin.internal/identity/test/apitest"
)

// boundTheft is a story in which he has every token that her laptop is ever given, each DPoP proof that it has sent, and her PIN.
type boundTheft struct {
	*heist
	key *Signer
	// app is nil if the laptop calls the API itself.
	app    *scopedApp
	copies []Device
	proofs []Header
	// signedOut says that he has done the one thing that he can.
	signedOut bool
}

func TestAThiefOfAllABoundDevicesTokensCanOnlySignItOut(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for steps := 0; steps < *heistSteps/3; steps += stepsPerStory {
		b := &boundTheft{heist: s.newHeist(uint64(len(loot))), key: s.w.newKey()}
		b.play([]string{"pinCode"}, func() {
			b.sheSignsIn()
			for range stepsPerStory {
				pick(b.heist, b.heCalls, b.heCalls, b.heCalls, b.heRefreshes, b.heSignsIn, b.heVisitsThePages, b.heSignsOut, b.sheGoesOn)()
				b.wantHerUntouched()
			}
		})
	}
}

func (b *boundTheft) sheSignsIn() {
	o, her := &b.owner, b.on().Holding(b.key)
	if len(b.robbed)%2 == 1 {
		b.app = b.apps.pocket
		code := b.ownerSignsInOnThePages(Device{}).Open(b.app.Authorize("scope", "openid account")).Answer("code")
		o.laptop = her.TryRedeem(b.app.RelyingParty, code).AppSession().Device
	} else if answer := her.Confirm(b.askForCode(o.number).Form()); o.app != nil {
		o.laptop = her.TrySecondFactor(answer.SecondFactorToken(), "recoveryCode", o.app.RecoveryCodes[0]).Device(o.number)
	} else {
		o.laptop = answer.Device(o.number)
	}
	b.admin(b.on(), "probation/end", Object("sessionId", o.laptop.SessionID)).Want(200)
	b.ownerComesBy()
	b.copies = []Device{o.laptop}
	b.sheGoesOn()
}

func (b *boundTheft) refreshAs(c *Client, d Device) (_ Device, works bool) {
	if b.app == nil {
		if answer := c.TryRefresh(d); answer.Status == 200 {
			return answer.Device(""), true
		}
	} else if answer := c.TryAppRefresh(b.app.RelyingParty, d); answer.Status == 200 {
		return answer.AppSession().Device, true
	}
	return d, false
}

// sheGoesOn may have lost some answers, and so retries an old refresh token.
func (b *boundTheft) sheGoesOn() {
	b.w.advance(pick(b.heist, 0, time.Minute))
	d, works := b.refreshAs(b.on().Holding(b.key), pick(b.heist, b.copies...))
	b.tell("she refreshes:", works)
	b.must(works != b.signedOut, "only a sign-out ends a bound device's session")
	proof := dpop(b.key.Proof("GET", issuer+MePath, d.Access))
	for _, r := range b.replicas { // a replica that has not seen it would take it once
		b.must((r.Do("GET", MePath, "", bound(d.Access), proof).Status == 200) == works, "her key opens her account")
	}
	b.copies, b.proofs = append(b.copies, d), append(b.proofs, proof)
}

// thief has no key, or one of his own.
func (b *boundTheft) thief() *Client { return pick(b.heist, b.him(), b.him().Holding(b.w.newKey())) }

func (b *boundTheft) heCalls() {
	takesNoToken := func(r route) bool {
		return strings.Contains(string(r), "/auth/") && r != "POST "+StepUpPath || strings.HasPrefix(string(r), "POST /oauth/") &&
			r != "POST /oauth/userinfo"
	}
	routes := slices.Concat(slices.DeleteFunc(routesOf(apiMoves()), takesNoToken), slices.Repeat([]route{"GET " + MePath}, 5))
	if b.oneIn(5) {
		routes = slices.Concat(machineRoutes, slices.Sorted(maps.Keys(staffMoves)))
	}
	latest := len(b.proofs) - 1
	access, c := b.copies[latest+1].Access, b.thief()
	method, path := b.at(pick(b.heist, routes...), b.owner.phone.SessionID)
	answer := c.Do(method, path, "", pick(b.heist, Bearer(access), bound(access)), pick(b.heist, dpop(""), b.proofs[latest]),
		Header{Name: "X-Admin-User-Id", Value: b.w.AdminID})
	b.tell("he calls", method, path, answer.Outcome())
	b.must(answer.Status == 401 || answer.Status == 403, "a bound token opens nothing without its key", answer)
}

func (b *boundTheft) heRefreshes() {
	_, works := b.refreshAs(b.thief(), pick(b.heist, b.copies...))
	b.tell("he refreshes")
	b.must(!works, "a bound token gives no other without its key")
}

func (b *boundTheft) heSignsIn() {
	answer := b.thief().TryPin(b.number, pin, b.owner.laptop.Known())
	if b.tell("he signs in with her PIN and her device token", answer.Outcome()); answer.Status == 200 {
		b.must(isOnProbation(answer.Device("").Access), "a bound device token is unknown without its key")
	}
}

func (b *boundTheft) heVisitsThePages() {
	browser := b.him().NewBrowser()
	browser.Cookies["pin_session"], browser.Cookies["pin_known"] = pick(b.heist, b.copies...).Refresh, b.owner.laptop.Token
	b.tell("he makes cookies of her tokens")
	b.must(browser.Open("/account").At.Path != "/account", "a bound token is no cookie")
}

func (b *boundTheft) heSignsOut() {
	d := b.copies[len(b.copies)-1]
	b.tell("he signs out everywhere", b.thief().SignOut(d, `{"allDevices": true}`).Outcome())
	if b.oneIn(5) {
		b.tell("he signs it out", b.thief().SignOut(d, "").Want(204).Outcome())
		b.signedOut = true
	}
}

func (b *boundTheft) wantHerUntouched() {
	b.wantNothingGained()
	active := b.w.Sessions(b.owner.phone.UserID, "status=Active")
	isIn := func(d Device) bool {
		return slices.ContainsFunc(active, func(s Session) bool { return s.FamilyID == d.FamilyID })
	}
	b.must(isIn(b.owner.phone) && isIn(b.owner.laptop) != b.signedOut, "he ends no session but the one whose tokens he has")
}
