package user

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// MaxPasskeys is how many an account may have.
const MaxPasskeys = 20

// ErrHasPasskey means that the one to add is the account's already.
var ErrHasPasskey = fmt.Errorf("%w: the account has that passkey", fault.ConfirmationExpired)

// Passkey is one that can sign in.
type Passkey struct {
	ID         id.Passkey
	Credential events.Credential
	Counter    uint32 `json:",omitzero"`
	AddedAt    time.Time
	LastUsedAt time.Time `json:",omitzero"`
}

// Passkeys returns them, the oldest first.
func (u *User) Passkeys() []Passkey { return slices.Clone(u.passkeys) }

// Assertion is the claim to hold a passkey.
type Assertion struct {
	Passkey   id.Passkey
	Challenge events.Ticket
	Counter   uint32
	// IsSignedBy checks the signature, and all else that WebAuthn asks for.
	IsSignedBy func(events.Credential) bool
	// Signed is the challenge as it stands in the Signature. For an approval, that is the digest of its statement.
	Signed    events.Digest
	Signature events.Signature
	// Synced says that the authenticator now calls the key one that may be copied.
	Synced bool
	// Refused, if set, hears a cause that the caller is not told.
	Refused func(cause string)
}

// judge heeds no lockout and counts no failure, since a signature cannot be guessed.
func (a Assertion) judge(u *User, t trial) (events.Proof, []events.Event, error) {
	passkey := u.passkey(a.Passkey)
	switch {
	case passkey == nil:
		return events.Proof{}, nil, a.refuse("the account has no such passkey")
	case t.statement != "" && a.Signed != t.statement:
		return events.Proof{}, nil, a.refuse("its challenge is not that of the approval")
	case t.statement == "" && !u.tickets.accepts(a.Challenge, t.now):
		return events.Proof{}, nil, a.refuse("its challenge is expired, used or not this service's")
	case !a.IsSignedBy(passkey.Credential):
		return events.Proof{}, nil, fault.SignInFailed
	case !passkey.Credential.Synced && !a.Synced && passkey.Counter > 0 && a.Counter <= passkey.Counter:
		return events.Proof{}, []events.Event{&events.PasskeyCloned{ID: a.Passkey,
			Challenge: a.Challenge}}, a.refuse("its counter shows a copy")
	case u.IsBarred():
		return events.Proof{}, nil, u.Bar()
	}
	strong := events.StrongProof{Method: events.Passkey, Ticket: a.Challenge, Passkey: a.Passkey, Counter: a.Counter}
	return events.Proof{Method: events.Passkey, Strong: strong}, nil, nil
}

func (a Assertion) refuse(cause string) error {
	if a.Refused != nil {
		a.Refused(cause)
	}
	return fault.SignInFailed
}

// MayAddPasskey is asked before the authenticator makes one, too.
func (u *User) MayAddPasskey(by Caller, now time.Time) error {
	if err := u.authorizeChange(by, events.PasskeysSetting, now); err != nil || len(u.passkeys) < MaxPasskeys {
		return err
	}
	return fault.PasskeyLimit
}

// AddPasskey takes one whose answer to the challenge has been checked.
func (u *User) AddPasskey(by Caller, added events.PasskeyAdded, now time.Time) ([]events.Event, error) {
	if err := u.MayAddPasskey(by, now); err != nil {
		return nil, err
	}
	if u.passkey(added.ID) != nil {
		return nil, ErrHasPasskey
	} else if !u.tickets.accepts(added.Challenge, now) {
		return nil, fault.ConfirmationExpired
	}
	added.Key = events.DigestOf(added.Credential.Value.PublicKey)
	return []events.Event{&added}, nil
}

// RenamePasskey needs a recent proof, since the owner goes by the name to tell which one to remove.
func (u *User) RenamePasskey(by Caller, passkey id.Passkey, name string, now time.Time) ([]events.Event, error) {
	switch err := u.authorizeChange(by, events.PasskeysSetting, now); {
	case err != nil:
		return nil, err
	case u.passkey(passkey) == nil:
		return nil, fault.NotFound
	case u.passkey(passkey).Credential.Name == name:
		return nil, nil
	}
	return []events.Event{&events.PasskeyRenamed{ID: passkey, Name: events.Private(name)}}, nil
}

// RemovePasskey leaves strong sign-in a factor. It signs out the other devices, since the passkey may have signed them in.
func (u *User) RemovePasskey(by Caller, passkey id.Passkey, now time.Time) ([]events.Event, error) {
	switch err := u.authorizeChange(by, events.PasskeysSetting, now); {
	case err != nil:
		return nil, err
	case u.passkey(passkey) == nil:
		return nil, fault.NotFound
	case u.NeedsItsPasskey():
		return nil, fault.StrongFactorNeeded
	}
	return u.endOthersAfter([]events.Event{&events.PasskeyRemoved{ID: passkey}}, by.Session, now), nil
}

// NeedsItsPasskey reports whether the account's one passkey is all that strong sign-in rests on.
func (u *User) NeedsItsPasskey() bool {
	return u.profile.Strong && !u.profile.HasTOTP && len(u.passkeys) == 1
}

func (u *User) passkey(passkey id.Passkey) *Passkey {
	if i := slices.IndexFunc(u.passkeys, func(p Passkey) bool { return p.ID == passkey }); i >= 0 {
		return &u.passkeys[i]
	}
	return nil
}

func (u *User) setPasskeys(passkeys []Passkey) {
	u.passkeys, u.profile.Passkeys = passkeys, len(passkeys)
	u.pinned = slices.DeleteFunc(slices.Clone(u.pinned), func(p id.Passkey) bool { return u.passkey(p) == nil })
}

// pinPasskeys lets a witness see each key, so that a case file can prove which key has signed an approval.
func (u *User) pinPasskeys() (pinned []events.Event) {
	for _, p := range u.passkeys {
		if !slices.Contains(u.pinned, p.ID) && p.Credential.PublicKey != "" { // it is blank while her key is lost
			pinned = append(pinned, &events.PasskeyPinned{ID: p.ID, Key: events.DigestOf(p.Credential.PublicKey)})
		}
	}
	return pinned
}

func setsWholePasskeys(event events.Event) bool {
	_, resets := event.(*events.SecurityReset)
	_, imports := event.(*events.UserImported)
	return resets || imports
}

func whole(passkeys []Passkey) events.Personal[*[]events.WholePasskey] {
	all := []events.WholePasskey{}
	for _, passkey := range passkeys {
		all = append(all, events.WholePasskey(passkey))
	}
	return events.Private(&all)
}

func (u *User) setWholePasskeys(all events.Personal[*[]events.WholePasskey], at time.Time) {
	if u.setPasskeys(nil); all.Value == nil {
		return
	}
	for _, passkey := range *all.Value {
		passkey.AddedAt = cmp.Or(passkey.AddedAt, at)
		u.setPasskeys(append(u.passkeys, Passkey(passkey)))
	}
}
