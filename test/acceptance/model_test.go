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
	failures                          int
	lockedUntil                       time.Time
	codes                             []*modelCode
	devices                           []*modelDevice
}

type modelCode struct {
	Code
	expires time.Time
	// wrong counts the guesses that named it, and met all that it was compared with.
	wrong, met  int
	spent, sent bool
}

type modelDevice struct {
	generations []Device
	createdAt   []time.Time
	revoked     bool
}

func (d *modelDevice) live(now time.Time) bool {
	return !d.revoked && now.Before(d.createdAt[len(d.createdAt)-1].Add(30*day)) && now.Before(d.createdAt[0].Add(90*day))
}

func (d *modelDevice) tokenValid(generation int, now time.Time) bool {
	return now.Before(Claims(d.generations[generation].Access).ExpiresAt.Time)
}

func (m *model) barred() bool { return m.status == "Blocked" || m.status == "Archived" }

func (m *model) gate(now time.Time) string {
	switch {
	case m.barred():
		return "IDENTITY_USER_BLOCKED"
	case now.Before(m.lockedUntil):
		return "IDENTITY_USER_LOCKED_OUT"
	}
	return ""
}

// confirmCode takes the request that is named, and the one whose code is typed, or nil for a wrong code.
func (m *model) confirmCode(c, typed *modelCode, now time.Time) string {
	switch {
	case m.gate(now) != "":
		return m.gate(now)
	case c.spent:
		return "IDENTITY_CONFIRMATION_INVALID"
	case c.wrong == 5:
		return "IDENTITY_CONFIRMATION_EXHAUSTED"
	case !now.Before(c.expires):
		return "IDENTITY_CONFIRMATION_EXPIRED"
	case typed == c && c.sent && c.met >= 5:
		return "IDENTITY_CONFIRMATION_EXHAUSTED"
	}
	named := slices.Index(m.codes, c)
	live := slices.DeleteFunc(slices.Clone(m.codes[max(0, named-10):named+1]), func(c *modelCode) bool {
		return c.spent || c.met >= 5 || !now.Before(c.expires)
	})
	if slices.Contains(live, typed) && typed.sent {
		c.spent, typed.spent, m.failures = true, true, 0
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

func (m *model) trySecret(kind, guess string, allowsSecondFactor bool, now time.Time) string {
	switch {
	case m.gate(now) != "":
		return m.gate(now)
	case m.secrets[kind] == "":
		return "IDENTITY_SIGN_IN_FAILED"
	case m.twoFactor && !allowsSecondFactor || m.failures >= 30:
		return "IDENTITY_TWO_FACTOR_REQUIRED"
	case guess == m.secrets[kind]:
		if !m.twoFactor {
			m.failures = 0
		}
		return "200"
	}
	m.failures++
	if m.failures%10 == 0 {
		m.lockedUntil = now.Add(15 * time.Minute)
	}
	return "IDENTITY_SIGN_IN_FAILED"
}

func (m *model) refresh(d *modelDevice, generation int, now time.Time) string {
	behind := len(d.generations) - 1 - generation
	if behind > 5 || behind > 0 && now.Sub(d.createdAt[generation+1]) >= 10*time.Second {
		d.revoked = true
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
	case sensitive && now.Sub(d.createdAt[0]) > 15*time.Minute:
		return "IDENTITY_REAUTHENTICATION_REQUIRED"
	}
	return ""
}

// revoke ends the live devices but one, and returns their sessions.
func (m *model) revoke(except *modelDevice, now time.Time) []string {
	sessions := m.active(now)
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
