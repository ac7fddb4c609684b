// Package passkey speaks WebAuthn. A challenge is a sealed ticket, so giving one out stores nothing, and any replica can take the answer.
package passkey

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

const (
	signInPurpose = "passkey-sign-in"
	// maxSigned bounds an assertion, which an approval's event keeps. Real ones have a few hundred bytes.
	maxSigned = 8 << 10
)

// ErrUnreadable means that a credential is not in WebAuthn's JSON, or is not an answer to this service's options.
var ErrUnreadable = fmt.Errorf("%w: the credential is not valid", fault.Validation)

var encoding = base64.RawURLEncoding

// Site is a relying party.
type Site struct {
	web *webauthn.WebAuthn
	Apps
}

// NewSite takes a domain, the name to show, and the origins of the pages and apps that may use its passkeys.
func NewSite(domain, name string, origins []string) (*Site, error) {
	timeout := webauthn.TimeoutConfig{Timeout: user.TicketLife, TimeoutUVD: user.TicketLife}
	web, err := webauthn.New(&webauthn.Config{
		RPID: domain, RPDisplayName: name, RPOrigins: origins, AttestationPreference: protocol.PreferNoAttestation,
		AuthenticatorSelection: protocol.AuthenticatorSelection{
			ResidentKey: protocol.ResidentKeyRequirementRequired, RequireResidentKey: new(true),
			UserVerification: protocol.VerificationRequired,
		},
		Timeouts: webauthn.TimeoutsConfig{Login: timeout, Registration: timeout},
		// A browser or a password manager may add extensions of its own.
		ExtensionsUnsolicitedOutputPolicy: protocol.UnsolicitedOutputPolicyIgnore,
	})
	return &Site{web: web}, err
}

// Admitting returns the site with one more origin, or nil if that lies outside its domain.
func (s *Site) Admitting(page *url.URL) *Site {
	if s == nil || !strings.HasSuffix("."+strings.ToLower(page.Hostname()), "."+s.web.Config.RPID) {
		return nil
	}
	c := s.web.Config
	wider, _ := NewSite(c.RPID, c.RPDisplayName, append(slices.Clip(c.RPOrigins), page.Scheme+"://"+page.Host)) // the rest has passed once
	wider.Apps = s.Apps
	return wider
}

// IDOf returns the service's name for a credential id in any base64.
func IDOf(credentialID string) id.Passkey {
	return id.Digest([]byte(toBase64URL.Replace(credentialID)))
}

var toBase64URL = strings.NewReplacer("+", "-", "/", "_", "=", "")

// inBase64URL respells a credential's binary fields, which React Native's libraries send padded or in standard base64.
func inBase64URL(credential []byte) []byte {
	var members map[string]json.RawMessage
	if json.Unmarshal(credential, &members) != nil {
		return credential
	}
	for name, value := range members {
		var text string
		if name == "response" && !bytes.Contains(value, []byte(`"response"`)) {
			members[name] = inBase64URL(value)
		} else if json.Unmarshal(value, &text) == nil && text != "" {
			members[name], _ = json.Marshal(toBase64URL.Replace(text)) // text always encodes
		}
	}
	respelt, _ := json.Marshal(members) // it has just been decoded
	return respelt
}

// causeOf words the library's refusal for the log. Its longer account may quote the credential.
func causeOf(err error, origin string) string {
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		err = errors.New(refusal.Details)
	}
	return fmt.Sprintf("%.200s (origin %.200q)", err, origin)
}

func newChallenge(key *seal.Box, purpose string, now time.Time) ([]byte, error) {
	return seal.Wrap(key, purpose, events.Ticket{ID: id.NewTicket(), ExpiresAt: now.UTC().Add(user.TicketLife)})
}

// ticketOf returns the zero ticket, which no rule accepts, for a challenge that is not genuine.
func ticketOf(key *seal.Box, purpose, challenge string) events.Ticket {
	ticket, _ := seal.UnwrapText[events.Ticket](key, purpose, toBase64URL.Replace(challenge))
	return ticket
}

// CreationOptions are for navigator.credentials.create.
func (s *Site) CreationOptions(key *seal.Box, u *user.User, now time.Time) (*protocol.CredentialCreation, error) {
	owner := holderOf(u, u.Passkeys())
	options, _, err := s.web.BeginRegistration(owner,
		webauthn.WithExclusions(webauthn.Credentials(owner.credentials).CredentialDescriptors()))
	if err != nil {
		return nil, err
	}
	options.Response.Challenge, err = newChallenge(key, owner.id.String(), now)
	return options, err
}

// ReadCreation checks what navigator.credentials.create gave.
func (s *Site) ReadCreation(
	key *seal.Box, userID id.User, name string, credential []byte, refused func(cause string),
) (events.PasskeyAdded, error) {
	parsed, err := protocol.ParseCredentialCreationResponseBytes(inBase64URL(credential))
	if err != nil {
		refused(causeOf(err, ""))
		return events.PasskeyAdded{}, ErrUnreadable
	}
	challenge := parsed.Response.CollectedClientData.Challenge
	made, err := s.web.CreateCredential(holder{id: userID}, session(userID, challenge), parsed)
	if err != nil {
		refused(causeOf(err, parsed.Response.CollectedClientData.Origin))
		return events.PasskeyAdded{}, ErrUnreadable
	}
	kept := events.Credential{
		ID: encoding.EncodeToString(made.ID), PublicKey: encoding.EncodeToString(made.PublicKey), Synced: made.Flags.BackupEligible,
		Name: name,
	}
	return events.PasskeyAdded{
		ID: IDOf(kept.ID), Credential: events.Private(kept), Counter: made.Authenticator.SignCount,
		Challenge: ticketOf(key, userID.String(), challenge),
	}, nil
}

// RequestOptions are for navigator.credentials.get. They name no user.
func (s *Site) RequestOptions(key *seal.Box, now time.Time) (*protocol.CredentialAssertion, error) {
	challenge, err := newChallenge(key, signInPurpose, now)
	if err != nil {
		return nil, err
	}
	options, _, err := s.web.BeginDiscoverableLogin(webauthn.WithChallenge(challenge))
	return options, err
}

// ApprovalOptions ask one of a user's passkeys to sign an approval's statement. They are nil if none can.
func (s *Site) ApprovalOptions(u *user.User, approval user.Approval, now time.Time) *protocol.CredentialAssertion {
	if s == nil {
		return nil
	}
	challenge, _ := encoding.DecodeString(string(approval.Digest())) // the service has encoded it
	owner := holderOf(u, u.ApprovingPasskeys(now))
	options, _, _ := s.web.BeginLogin(owner, webauthn.WithChallenge(challenge)) // it fails for a user without a passkey
	return options
}

// ReadAssertion returns whom the answer of navigator.credentials.get names, if anyone, and the claim for their account to judge.
func (s *Site) ReadAssertion(key *seal.Box, credential []byte, refused func(cause string)) (userID id.User, _ user.Assertion, _ error) {
	parsed, err := protocol.ParseCredentialRequestResponseBytes(inBase64URL(credential))
	if err != nil {
		refused(causeOf(err, ""))
		return userID, user.Assertion{}, ErrUnreadable
	}
	if handle := parsed.Response.UserHandle; len(handle) == len(userID) {
		userID = id.User(handle)
	} else {
		refused("it has no userHandle of this service")
	}
	answer := parsed.Raw.AssertionResponse
	if len(answer.AuthenticatorData)+len(answer.ClientDataJSON)+len(answer.Signature) > maxSigned {
		return userID, user.Assertion{}, ErrUnreadable
	}
	challenge, synced := parsed.Response.CollectedClientData.Challenge, parsed.Response.AuthenticatorData.Flags.HasBackupEligible()
	return userID, user.Assertion{
		Passkey: IDOf(encoding.EncodeToString(parsed.RawID)), Counter: parsed.Response.AuthenticatorData.Counter,
		Challenge: ticketOf(key, signInPurpose, challenge), Synced: synced, Refused: refused,
		Signed: events.Digest(toBase64URL.Replace(challenge)), Signature: events.Signature{
			AuthenticatorData: answer.AuthenticatorData.String(), ClientData: answer.ClientDataJSON.String(),
			Value: answer.Signature.String(),
		},
		IsSignedBy: func(kept events.Credential) bool {
			kept.Synced = synced // iCloud and KeePassXC change this flag after registration
			_, err := s.web.ValidateLogin(holder{id: userID, credentials: []webauthn.Credential{credentialOf(kept)}},
				session(userID, challenge), parsed)
			if err != nil {
				refused(causeOf(err, parsed.Response.CollectedClientData.Origin))
			}
			return err == nil
		},
	}, nil
}

// Names reports whether an assertion says that it is a user's. It checks nothing.
func Names(credential []byte, userID id.User) bool {
	parsed, err := protocol.ParseCredentialRequestResponseBytes(inBase64URL(credential))
	return err == nil && bytes.Equal(parsed.Response.UserHandle, userID[:])
}

// session stands in for what the library would have had stored. The rule judges the challenge.
func session(userID id.User, challenge string) webauthn.SessionData {
	return webauthn.SessionData{
		Challenge: challenge, UserID: userID[:], UserVerification: protocol.VerificationRequired,
		CredParams: webauthn.CredentialParametersDefault(),
	}
}

func credentialOf(kept events.Credential) (c webauthn.Credential) {
	c.ID, _ = encoding.DecodeString(kept.ID) // the service encoded both
	c.PublicKey, _ = encoding.DecodeString(kept.PublicKey)
	c.Flags.BackupEligible = kept.Synced
	return c
}

// holder is a user as the library sees one.
type holder struct {
	id                id.User
	name, displayName string
	credentials       []webauthn.Credential
}

func holderOf(u *user.User, passkeys []user.Passkey) holder {
	profile := u.Profile()
	owner := holder{id: profile.ID, name: profile.Phone.E164(), displayName: profile.Public.FirstName}
	for _, p := range passkeys {
		owner.credentials = append(owner.credentials, credentialOf(p.Credential))
	}
	return owner
}

func (h holder) WebAuthnID() []byte                         { return h.id[:] }
func (h holder) WebAuthnName() string                       { return h.name }
func (h holder) WebAuthnDisplayName() string                { return cmp.Or(h.displayName, h.name) }
func (h holder) WebAuthnCredentials() []webauthn.Credential { return h.credentials }
