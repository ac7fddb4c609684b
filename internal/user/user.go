// Package user is the aggregate: one person's state, and the rules that decide
// which events may follow. It does no I/O; time and ids are passed in.
//
// A decision never changes the User. It returns events, and perhaps a refusal
// as well: a wrong PIN is refused and counted.
package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// Policy holds the rules' settings.
type Policy struct {
	CodeTTL        time.Duration
	Lockout        time.Duration
	RefreshGrace   time.Duration
	SessionIdleTTL time.Duration
	SessionMaxTTL  time.Duration
	// Probation is how long a new device that has shown one proof is not trusted. Zero trusts it at once.
	Probation time.Duration
	// Throttle turns on the per-number budgets for codes.
	Throttle bool
	// InviteOnly keeps unknown numbers from registering themselves.
	InviteOnly bool
	// PinOnKnownDevices keeps a PIN from working anywhere else.
	PinOnKnownDevices bool
	// NeedsStrong is set for an app that takes only a strong sign-in.
	NeedsStrong bool
}

// User is the fold of one stream. Its size does not grow with history.
type User struct {
	profile Profile
	// unblocked is the last status that let the user in. blocked says that an admin wants them out, even while the account is closed.
	unblocked events.Status
	blocked   bool
	// undoLeft is what the last undo could not take back.
	undoLeft []events.Setting
	// usedAt is the time of the last sign-in, refresh or step-up.
	usedAt     time.Time
	unlockedAt time.Time

	pinHash      secret.Hash
	passwordHash secret.Hash
	// ownPinHash and ownPasswordHash stand in for imported ones, which stay to tell that the secret is the same.
	ownPinHash, ownPasswordHash secret.Hash

	passkeys []Passkey
	// pinned are the passkeys of whose keys the log has a digest.
	pinned  []id.Passkey
	second  secondFactors
	tickets usedTickets
	// epoch counts the changes of factors. A first factor that passed in an earlier one counts for nothing.
	epoch         int
	firstFactorAt time.Time
	firstFactor   events.FirstFactorPassed

	strangers allowance
	devices   []knownDevice // the latest sign-in last
	codes     []codeRequest // oldest first

	// trusted holds the devices that are not on probation, for as long as they are known or signed in.
	trusted           []id.KnownDevice
	probations        []probation
	fills             []fill
	untrustedFailures int
	contest           contest

	// exposed and planted are what disowned devices know, and have added.
	exposed []exposure
	planted []plant

	ages      ages
	approvals approvals

	language events.Language
	messages []message // oldest first

	moves  []move
	former []formerNumber
	// movedBy is the code that made the last move.
	movedBy id.CodeRequest

	sessions []Session // one per family
	signIns  int
	endings  []ending // oldest first

	answers []StoredAnswer // oldest first
	// answerCount counts the answers ever given, and pushedOutAt is when the newest of those that left answers was given.
	answerCount int
	pushedOutAt time.Time
	// barredBy is the answerCount of the last block or closure by an admin, even one that found the account barred already.
	barredBy int
	// latestAt is the time of the latest event. A base of format 2 does not say.
	latestAt time.Time
}

// The longest that a field of the profile may be, in characters, whether typed or imported.
const (
	MaxName     = 128
	MaxEmail    = 254
	MaxReferrer = 64
)

// Profile is what may be shown of a user.
type Profile struct {
	ID               id.User
	Status           events.Status // empty if the user does not exist
	Erased           bool
	Damaged          bool
	Held             bool
	Imported         bool
	Phone            phone.Number
	Public           events.PublicProfile
	Email            string
	EmailConfirmed   bool
	Claims           events.Claims
	TwoFactor        bool
	Strong           bool
	HasTOTP          bool
	Passkeys         int
	HasPinCode       bool
	HasPassword      bool
	RegisteredAt     time.Time
	PhoneConfirmedAt time.Time
	LastSignInAt     time.Time
	// LockedUntil is the end of the strangers' lockout.
	LockedUntil time.Time `json:"-"`
	// Blocked holds for a closed account too, if it would reopen as blocked.
	Blocked bool `json:"-"`
	// Probation is that of the device which asks, if any.
	Probation *Probation `json:"-"`
	// Exposed is the PIN or password that a disowned device knows, and Planted what one has added. Only ProfileFor sets these three.
	Exposed, Planted []events.Setting `json:"-"`
}

// New returns the user of an empty stream.
func New(userID id.User) *User { return &User{profile: Profile{ID: userID}} }

// Clone returns a copy that Apply can change without touching u.
func (u *User) Clone() *User {
	clone := *u
	clone.codes, clone.sessions, clone.answers = slices.Clone(u.codes), slices.Clone(u.sessions), slices.Clip(u.answers)
	clone.devices, clone.passkeys = slices.Clone(u.devices), slices.Clone(u.passkeys)
	clone.tickets.Recent, clone.moves = slices.Clip(u.tickets.Recent), slices.Clip(u.moves)
	clone.probations, clone.fills, clone.endings = slices.Clone(u.probations), slices.Clone(u.fills), slices.Clip(u.endings)
	clone.trusted, clone.exposed, clone.planted = slices.Clip(u.trusted), slices.Clip(u.exposed), slices.Clip(u.planted)
	clone.messages, clone.pinned = slices.Clip(u.messages), slices.Clip(u.pinned)
	return &clone
}

// Exists reports whether the user was ever registered.
func (u *User) Exists() bool { return u.profile.Status != "" }

// Profile returns what staff may see of the user. It counts in what devices on probation have filled in.
func (u *User) Profile() Profile {
	p := u.profile
	p.LockedUntil, p.Blocked = u.strangers.LockedUntil, p.Status == events.Blocked || u.blocked
	p.HasPinCode, p.HasPassword = p.HasPinCode || u.isFilled(events.PinCodeSetting), p.HasPassword || u.isFilled(events.PasswordSetting)
	return p
}

// Masked is for a list of many, whose pages would otherwise be an export.
func (p Profile) Masked() Profile {
	p.Phone, p.Email, p.Claims = phone.Number(p.Phone.String()), MaskEmail(p.Email), ""
	return p
}

// NextAction hints at what the app should ask for next.
type NextAction string

// NextAction returns the first gap in the profile, or nothing.
func (p Profile) NextAction() NextAction {
	switch {
	case p.Public.FirstName == "":
		return "FillName"
	case !p.HasPinCode:
		return "FillPinCode"
	case p.Email == "":
		return "FillEmail"
	case !p.HasPassword:
		return "FillPassword"
	}
	return ""
}
