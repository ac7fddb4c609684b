package acceptance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	. "pin.internal/identity/test/apitest"
)

var hisValues = map[string]string{"firstName": "Eve", "email": "eve@example.net", "pinCode": "582047", "password": "his own long password"}

type intruder struct {
	since time.Time
	// address is in a network of his own. Hers is loopback.
	address string
	// He reads the SMS to numbers, knows secrets by their field, and may have her recovery codes.
	numbers       []string
	secrets       map[string]string
	recoveryCodes []string
	spareCode     Code

	devices  []*hisDevice
	holdings []*holding
	passkeys []*Passkey
	// filled holds the gaps that he has filled.
	filled map[string]bool
	// renamed says that he did so with what is hers. A name is no way in, and takes no proof to change.
	renamed bool
	// hasEnough says that he has shown more than one proof, or that a device of his is trusted. Invariant 6 says nothing from then on.
	hasEnough bool
	// steppedUpAsHer says that he has added a proof of his own to something of hers.
	steppedUpAsHer bool
}

// hisDevice is one on which he has signed in himself.
type hisDevice struct {
	token string
	// signedInSince is zero while it is signed out.
	signedInSince              time.Time
	cameToADormantAccount      bool
	provedSMS, provedHerSecret bool
	// sheCameMeanwhile says that she has used a trusted device since it came.
	sheCameMeanwhile, thrownOut bool
}

// holding is the API's tokens, an app's tokens, or a browser with its cookies.
type holding struct {
	Device
	app     *scopedApp
	browser *Browser
	// device is nil for a copy of something of hers.
	device  *hisDevice
	address string

	spareCode string
	// polls says that he keeps it alive, and ended that it must no longer work.
	polls, ended bool
}

func (d *holding) isHers() bool { return d.device == nil }

func (d *holding) hasTokens() bool { return d.browser == nil }

func (d *holding) isBrowser() bool { return d.browser != nil }

// mayManage reports whether it was given for the account's own routes.
func (d *holding) mayManage() bool { return d.app == nil || d.app.scope == "account" }

func isOnProbation(accessToken string) bool { return Claims(accessToken).Probation }

func (h *heist) intruderSteals(stolen []string) {
	h.intruder = intruder{
		address: fmt.Sprintf("203.%d.%d.9", len(h.robbed)/256, len(h.robbed)%256), secrets: map[string]string{}, filled: map[string]bool{},
	}
	his, laptop := &h.intruder, h.owner.laptop
	for _, proof := range stolen {
		switch proof {
		case "sms":
			his.numbers = []string{h.number}
		case "pinCode", "password":
			his.secrets[proof] = h.owner.secrets[proof]
		case "recoveryCode":
			his.recoveryCodes = h.owner.app.RecoveryCodes
		case "accessToken":
			h.hold(&holding{Device: Device{Access: laptop.Access, SessionID: laptop.SessionID}, address: his.address})
		case "refreshToken":
			h.hold(&holding{Device: laptop, address: his.address, polls: h.oneIn(2)})
		case "cookie":
			h.hold(&holding{Device: laptop, browser: h.owner.browser.Copy(), address: pick(h, "", his.address), polls: true})
		default:
			h.ownerSignsInTo(h.apps.withScope(strings.TrimPrefix(proof, "app:")))
		}
	}
	his.since = h.w.now()
	h.tell("he steals", stolen)
	// In her own network, what was given for the account shares in her sign-in for as long as that is recent.
	if slices.ContainsFunc(his.holdings, func(d *holding) bool { return d.address == "" && d.mayManage() }) || h.oneIn(3) {
		h.pass(proofIsOld)
	}
	if h.owner.isInvited {
		h.intruderSignsIn()
	}
}

func (h *heist) hold(d *holding) *holding {
	h.intruder.holdings = append(h.intruder.holdings, d)
	return d
}

// him calls from his own network.
func (h *heist) him() *Client { return h.on().From(h.intruder.address) }

// as calls from where a holding is.
func (h *heist) as(d *holding) *Client {
	if d.isHers() || !d.device.cameToADormantAccount {
		h.usedAt = h.w.now()
	}
	c := h.on().From(d.address)
	if d.browser != nil {
		d.browser.Client = c
	}
	return c
}

// pickHolding returns one of the latest of a kind, or nil.
func (h *heist) pickHolding(is func(*holding) bool) *holding {
	some := slices.DeleteFunc(slices.Clone(h.intruder.holdings), func(d *holding) bool { return !is(d) })
	if len(some) == 0 {
		return nil
	}
	return pick(h, some[max(0, len(some)-3):]...)
}

// hisTokens returns some that are as fresh as he can get, or nil.
func (h *heist) hisTokens() *holding {
	d := h.pickHolding((*holding).hasTokens)
	if d != nil && (h.oneIn(2) || !h.w.now().Before(Claims(d.Access).ExpiresAt.Time)) {
		h.refresh(d)
	}
	return d
}

func (h *heist) anyDeviceOfHis() Header {
	if len(h.intruder.devices) == 0 {
		return Device{}.Known()
	}
	return Device{Token: pick(h, h.intruder.devices...).token}.Known()
}

// cameIn returns the device that a sign-in has named.
func (h *heist) cameIn(cookie string) *hisDevice {
	his, now := &h.intruder, h.w.now()
	token, _, _ := strings.Cut(cookie, ".")
	i := slices.IndexFunc(his.devices, func(d *hisDevice) bool { return d.token == token })
	if i < 0 {
		i, his.devices = len(his.devices), append(his.devices, &hisDevice{
			token: token, cameToADormantAccount: h.owner.hasAFactor() && now.Sub(h.usedAt) >= dormancy,
		})
	}
	d := his.devices[i]
	h.must(!d.thrownOut, "a device that was thrown out is not known")
	if d.signedInSince = cmp.Or(d.signedInSince, now); !d.cameToADormantAccount {
		h.usedAt = now
	}
	return d
}

// hisProof picks a first factor that he has, if there is any.
func (h *heist) hisProof() (kind string) {
	kinds := slices.Sorted(maps.Keys(h.intruder.secrets))
	if slices.Contains(h.intruder.numbers, h.number) {
		kinds = append(kinds, "sms")
	}
	if len(kinds) == 0 {
		return ""
	}
	return pick(h, kinds...)
}

// credit notes a proof that has worked.
func (h *heist) credit(d *holding, kind string) {
	his := &h.intruder
	if his.steppedUpAsHer = his.steppedUpAsHer || d.isHers(); d.isHers() || kind == "recoveryCode" || kind == "passkey" {
		his.hasEnough = true
		return
	}
	on := d.device
	on.provedSMS = on.provedSMS || kind == "sms"
	on.provedHerSecret = on.provedHerSecret || kind != "sms" && his.secrets[kind] == h.owner.secrets[kind]
	his.hasEnough = his.hasEnough || on.provedSMS && on.provedHerSecret && h.owner.passkey == nil
}

func (h *heist) noteWhoIsSignedIn() {
	if len(h.intruder.devices) == 0 || h.intruder.hasEnough {
		return
	}
	active := h.w.Sessions(h.owner.phone.UserID, "status=Active")
	for _, device := range h.intruder.devices {
		if !slices.ContainsFunc(h.intruder.holdings, func(d *holding) bool {
			return d.device == device && slices.ContainsFunc(active, func(s Session) bool { return s.FamilyID == d.FamilyID })
		}) {
			device.signedInSince = time.Time{}
		}
	}
}

// noteWhoHasEarnedTrust holds the only way in which time may: a device stays signed in, and she uses none of hers.
func (h *heist) noteWhoHasEarnedTrust() {
	for _, d := range h.intruder.devices {
		if !d.signedInSince.IsZero() && h.w.now().Sub(d.signedInSince) >= probation && !d.sheCameMeanwhile && !d.cameToADormantAccount {
			h.intruder.hasEnough = true
		}
	}
}

func (h *heist) intruderPolls() {
	for _, d := range h.intruder.holdings {
		if d.polls && !d.ended {
			d.polls = h.refresh(d)
		}
	}
}

// refresh returns whether a holding still works.
func (h *heist) refresh(d *holding) (works bool) {
	var answer *Response
	switch c := h.as(d); {
	case d.isBrowser():
		works = d.browser.Open("/account").At.Path == "/account" && d.browser.Last.Status == 200
	case d.Refresh == "":
	case d.app != nil:
		if answer = c.TryAppRefresh(d.app.RelyingParty, d.Device); answer.Status == 200 {
			works = h.take(d, answer.AppSession().Device)
		}
	default:
		if answer = c.TryRefresh(d.Device, Key(uuid.NewString())); answer.Status == 200 {
			works = h.take(d, answer.Device(""))
		}
	}
	h.must(!works || !d.ended, "what was ended stays so")
	return works
}

// take gives a holding new tokens, and checks what a gateway would read in them.
func (h *heist) take(d *holding, fresh Device) bool {
	h.must(!d.ended, "what was ended stays so")
	d.Access, d.Refresh, d.SessionID, d.FamilyID = fresh.Access, cmp.Or(fresh.Refresh, d.Refresh), fresh.SessionID, fresh.FamilyID
	claims := Claims(d.Access)
	h.wantUntrusted(d.isHers() || claims.Probation, "one proof gives only tokens that say probation")
	if d.isHers() && !h.intruder.steppedUpAsHer {
		h.must(claims.AuthTime == h.owner.laptopSignIn.AuthTime && claims.Level == h.owner.laptopSignIn.Level,
			"her step-up is only for whoever it was given to")
	}
	for scope := range strings.FieldsSeq(claims.Scope) {
		h.must(d.app != nil && (scope == "openid" || scope == d.app.scope), "a token holds only the scopes of its app", scope)
	}
	return true
}

// wantHimOut follows whatever should have ended all his devices.
func (h *heist) wantHimOut() {
	for _, device := range h.intruder.devices {
		device.thrownOut = true
	}
	h.wantHisSessionsEnded()
	if code := h.intruder.spareCode; code.RequestID != "" && !h.blocked {
		answer := h.him().Confirm(code.Form())
		h.must(answer.Status == 400 && answer.Outcome() != "IDENTITY_SECOND_FACTOR_REQUIRED", "a code from before does not work")
		h.intruder.spareCode = Code{}
	}
	clear(h.intruder.filled)
}

func (h *heist) wantHisSessionsEnded() {
	for _, d := range h.intruder.holdings {
		h.wantEnded(d)
	}
}

func (h *heist) wantEnded(d *holding) {
	d.ended = true
	if h.refresh(d); d.hasTokens() {
		h.must(h.him().Do("GET", "/oauth/userinfo", "", Bearer(d.Access)).Status == 401, "a revoked token reads nothing")
	} else if d.spareCode != "" {
		h.must(h.him().TryRedeem(h.apps.pocket.RelyingParty, d.spareCode).Status == 400, "an app's code from before does not work")
	}
}
