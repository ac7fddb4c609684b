package acceptance

import (
	"slices"
	"time"

	. "pin.internal/identity/test/apitest"
)

// model is one account as the manual describes it. It shares no code with the service.
// Each method changes it and returns the outcome that the API must give.
type model struct {
	userID, status, statusBeforeBlock string
	secrets                           map[string]string
	twoFactor                         bool
	app                               *App // while strong sign-in is on
	passkey                           *Passkey
	strangers                         modelCaller
	known                             []*modelCaller // the latest sign-in last
	codes                             []*modelCode
	devices                           []*modelDevice
	firstFactorAt                     time.Time
}

// modelCaller is a known device, or all strangers.
type modelCaller struct {
	token                    string
	failures, secondFailures int
	lockedUntil, signedInAt  time.Time
}

// modelProof is what a token says of its sign-in or step-up.
type modelProof struct {
	at     time.Time
	strong bool
}

// modelEvidence is what a sign-in has shown.
type modelEvidence int

const (
	smsAlone modelEvidence = iota
	secretAlone
	smsAndSecret
	strongProof
)

type modelCode struct {
	Code
	askedBy *modelCaller
	expires time.Time
	// wrong counts the guesses that named it, and met all that it was compared with.
	wrong, met  int
	spent, sent bool
	// afterPassword says that the password has earned it.
	afterPassword bool
}

type modelDevice struct {
	generations []Device
	createdAt   []time.Time
	proofs      []modelProof // of each generation's access token
	revoked     bool
	caller      *modelCaller
	// later holds the devices that signed in after it was revoked.
	later []*modelDevice
}

func (d *modelDevice) live(now time.Time) bool {
	return !d.revoked && now.Before(d.createdAt[len(d.createdAt)-1].Add(30*day)) && now.Before(d.createdAt[0].Add(90*day))
}

func (d *modelDevice) tokenValid(generation int, now time.Time) bool {
	return now.Before(Claims(d.generations[generation].Access).ExpiresAt.Time)
}

func (m *model) barred() bool { return m.status == "Blocked" || m.status == "Archived" }

func (m *model) callerOf(token string, now time.Time) *modelCaller {
	if i := slices.IndexFunc(m.known, func(c *modelCaller) bool { return c.token == token && now.Sub(c.signedInAt) < 400*day }); i >= 0 {
		return m.known[i]
	}
	return &m.strangers
}

func (m *model) forget(which func(*modelCaller) bool) { m.known = slices.DeleteFunc(m.known, which) }

// startsOnProbation holds for a new device that has shown too little, unless it is the account's first.
// Every known device is trusted, since a sequence ends each probation before it goes on.
func (m *model) startsOnProbation(by *modelCaller, shown modelEvidence) bool {
	return by == &m.strangers && m.userID != "" && shown != strongProof && (shown != smsAndSecret || m.hasStrongFactor())
}

func (m *model) hasStrongFactor() bool { return m.passkey != nil || m.app != nil }

func (m *model) welcome(d Device, by *modelCaller, strong bool, now time.Time) {
	*by = modelCaller{lockedUntil: by.lockedUntil}
	if by == &m.strangers {
		by = &modelCaller{}
	}
	*by = modelCaller{token: d.Token, signedInAt: now}
	for _, earlier := range m.devices {
		earlier.revoked = earlier.revoked || earlier.caller == by
	}
	m.forget(func(c *modelCaller) bool { return c == by })
	m.known = append(m.known[max(0, len(m.known)-19):], by)
	m.userID, m.status = d.UserID, "Active"
	m.devices = append(m.devices, &modelDevice{
		generations: []Device{d}, createdAt: []time.Time{now}, proofs: []modelProof{{now, strong}}, caller: by,
	})
	for _, earlier := range m.devices {
		if earlier.revoked {
			earlier.later = append(earlier.later, m.devices[len(m.devices)-1])
		}
	}
}

func (m *model) unlock() {
	for _, c := range append([]*modelCaller{&m.strangers}, m.known...) {
		c.failures, c.secondFailures, c.lockedUntil = 0, 0, time.Time{}
	}
}

// cancelCodes leaves dead codes with their own refusals, unless something is pending.
func (m *model) cancelCodes(now time.Time) {
	isLive := func(c *modelCode) bool { return !c.spent && c.met < 5 && now.Before(c.expires) }
	if slices.ContainsFunc(m.codes, isLive) || now.Sub(m.firstFactorAt) < 5*time.Minute {
		m.spendCodes()
	}
}

func (m *model) spendCodes() {
	m.firstFactorAt = time.Time{}
	for _, code := range m.codes {
		code.spent = true
	}
}

func (c *modelCaller) fail(count *int, now time.Time) {
	if *count++; *count%10 == 0 {
		c.lockedUntil = now.Add(15 * time.Minute)
	}
}

func (m *model) gate(by *modelCaller, now time.Time) string {
	switch {
	case m.barred():
		return "IDENTITY_USER_BLOCKED"
	case now.Before(by.lockedUntil):
		return "IDENTITY_USER_LOCKED_OUT"
	}
	return ""
}

// confirmCode takes the request that is named, and the one whose code is typed, or nil for a wrong code.
func (m *model) confirmCode(by *modelCaller, c, typed *modelCode, now time.Time) string {
	switch {
	case m.gate(by, now) != "":
		return m.gate(by, now)
	case c.spent:
		return "IDENTITY_CONFIRMATION_INVALID"
	case c.wrong == 5:
		return "IDENTITY_CONFIRMATION_EXHAUSTED"
	case !now.Before(c.expires):
		return "IDENTITY_CONFIRMATION_EXPIRED"
	case typed == c && c.sent && c.met >= 5:
		return "IDENTITY_CONFIRMATION_EXHAUSTED"
	}
	alike := slices.DeleteFunc(slices.Clone(m.codes), func(other *modelCode) bool { return other.askedBy != c.askedBy })
	named := slices.Index(alike, c)
	live := slices.DeleteFunc(alike[max(0, named-10):named+1], func(c *modelCode) bool {
		return c.spent || c.met >= 5 || !now.Before(c.expires)
	})
	if slices.Contains(live, typed) && typed.sent {
		c.spent, typed.spent = true, true
		return "200"
	}
	for _, tried := range live {
		tried.met++
	}
	c.wrong++
	if c.wrong == 5 {
		return "IDENTITY_CONFIRMATION_EXHAUSTED"
	}
	return "IDENTITY_CONFIRMATION_INVALID"
}

func (m *model) trySecret(by *modelCaller, kind, guess string, allowsSecondFactor bool, now time.Time) string {
	switch {
	case m.gate(by, now) != "":
		return m.gate(by, now)
	case m.secrets[kind] == "":
		return "IDENTITY_SIGN_IN_FAILED"
	case m.twoFactor && !allowsSecondFactor || by.failures >= 30:
		return "IDENTITY_TWO_FACTOR_REQUIRED"
	case guess == m.secrets[kind]:
		return "200"
	}
	by.fail(&by.failures, now)
	return "IDENTITY_SIGN_IN_FAILED"
}

func (m *model) tryRecoveryCode(by *modelCaller, right bool, now time.Time) string {
	switch {
	case m.gate(by, now) != "":
		return m.gate(by, now)
	case right:
		m.app.RecoveryCodes = m.app.RecoveryCodes[1:]
		return "200"
	}
	by.fail(&by.secondFailures, now)
	return "IDENTITY_CONFIRMATION_INVALID"
}

func (m *model) refresh(d *modelDevice, generation int, now time.Time) string {
	behind := len(d.generations) - 1 - generation
	if behind > 5 || behind > 0 && now.Sub(d.createdAt[generation+1]) >= 10*time.Second {
		m.end(d, now)
	}
	if !d.live(now) {
		return "IDENTITY_REFRESH_INVALID"
	}
	return "200"
}

func (m *model) authorize(d *modelDevice, generation int, sensitive bool, now time.Time) string {
	switch {
	case !d.tokenValid(generation, now) || !d.live(now):
		return "UNAUTHORIZED"
	case sensitive && (now.Sub(d.proofs[generation].at) > 15*time.Minute || m.app != nil && !d.proofs[generation].strong):
		return "IDENTITY_REAUTHENTICATION_REQUIRED"
	}
	return ""
}

// end is for a device that something else ends.
func (m *model) end(d *modelDevice, now time.Time) {
	m.forget(func(c *modelCaller) bool { return c == d.caller && d.live(now) })
	d.revoked = true
}

// revoke ends and forgets the devices but one, and returns the sessions that were live.
func (m *model) revoke(except *modelDevice, now time.Time) []string {
	sessions := m.active(now)
	m.cancelCodes(now)
	m.forget(func(c *modelCaller) bool { return except == nil || c != except.caller })
	for _, d := range m.devices {
		d.revoked = d.revoked || d != except
	}
	return sessions
}

func (m *model) active(now time.Time) (sessions []string) {
	for _, d := range m.devices {
		if d.live(now) {
			sessions = append(sessions, d.generations[len(d.generations)-1].SessionID)
		}
	}
	slices.Sort(sessions)
	return sessions
}
