package events

import (
	"maps"
	"strings"
	"time"

	"pin.internal/identity/internal/platform/id"
)

// Audited is an event of an admin's own stream. The audit shows each of them in the form of an AdminAccessed.
type Audited interface {
	Event
	// Access returns the event as the audit shows it.
	Access() AdminAccessed
}

// DenialAdded puts a source on the deny list.
type DenialAdded struct {
	Denial  id.Denial        `json:"denial"`
	By      SourceKind       `json:"by"`
	Source  Personal[string] `json:"source,omitzero"`
	Until   time.Time        `json:"until"`
	Comment Personal[string] `json:"comment,omitzero"`
}

// DenialRemoved takes an entry off the deny list before its time is up.
type DenialRemoved struct {
	Denial  id.Denial        `json:"denial"`
	Source  Personal[string] `json:"source,omitzero"`
	Comment Personal[string] `json:"comment,omitzero"`
}

// FindingClosed says that a member of staff has dealt with a finding.
type FindingClosed struct {
	Finding id.Finding `json:"finding"`
	// UserID is the finding's first account. Its key seals the note, so that erasing the account erases the note.
	UserID id.User          `json:"userId,omitzero"`
	Note   Personal[string] `json:"note,omitzero"`
}

// ClientChanged says that an operator has added, updated, rotated or removed a client.
// It holds only the settings that the operator gave. The value "none" says that a setting was emptied.
type ClientChanged struct {
	Operation    Operation `json:"operation"`
	Client       string    `json:"client"`
	Scopes       []string  `json:"scopes,omitempty"`
	Audiences    []string  `json:"audiences,omitempty"`
	RedirectURIs []string  `json:"redirectUris,omitempty"`
	LogoutURIs   []string  `json:"logoutUris,omitempty"`
	PushHosts    []string  `json:"pushHosts,omitempty"`
	// Backchannel is only the origin of the app's logout address, since the rest may hold a secret.
	Backchannel    string   `json:"backchannel,omitempty"`
	IDTokenAlg     string   `json:"idTokenAlg,omitempty"`
	DisplayName    string   `json:"displayName,omitempty"`
	Public         bool     `json:"public,omitzero"`
	IDTokenClaims  []string `json:"idTokenClaims,omitempty"`
	ACR            string   `json:"acr,omitempty"`
	SessionIdleTTL string   `json:"sessionIdleTtl,omitempty"`
	// Keys are thumbprints, and FAPI is true or false.
	Keys []string `json:"keys,omitempty"`
	FAPI string   `json:"fapi,omitempty"`
	// OverlapNanos is how long the old secret goes on working after a rotation.
	OverlapNanos int64 `json:"overlapNanos,omitzero"`
}

// Access implements Audited.
func (e *AdminAccessed) Access() AdminAccessed { return *e }

// Access implements Audited.
func (e *DenialAdded) Access() AdminAccessed {
	return AdminAccessed{Operation: AddDenial, Sought: e.Source, Comment: e.Comment, Parameters: Parameters{
		DenialID: e.Denial.String(), DeniedBy: string(e.By), DeniedUntil: e.Until.Format(time.RFC3339),
	}}
}

// Access implements Audited.
func (e *DenialRemoved) Access() AdminAccessed {
	return AdminAccessed{Operation: RemoveDenial, Sought: e.Source, Comment: e.Comment, Parameters: Parameters{DenialID: e.Denial.String()}}
}

// Access implements Audited.
func (e *FindingClosed) Access() AdminAccessed {
	return AdminAccessed{Operation: CloseFinding, UserID: e.UserID, Comment: e.Note, Parameters: Parameters{FindingID: e.Finding.String()}}
}

// Access implements Audited.
func (e *ClientChanged) Access() AdminAccessed {
	p := Parameters{"client": e.Client}
	for name, text := range e.texts() {
		p[name] = *text
	}
	for name, list := range e.lists() {
		p[name] = strings.Join(*list, " ")
	}
	if e.Public {
		p["public"] = "true"
	}
	if e.OverlapNanos > 0 {
		p["overlap"] = time.Duration(e.OverlapNanos).String()
	}
	maps.DeleteFunc(p, func(_, value string) bool { return value == "" })
	return AdminAccessed{Operation: e.Operation, Parameters: p}
}

// texts returns the settings that have one value, by their names in the audit.
func (e *ClientChanged) texts() map[string]*string {
	return map[string]*string{
		"backchannel": &e.Backchannel, "idTokenAlg": &e.IDTokenAlg, "displayName": &e.DisplayName,
		"acr": &e.ACR, "sessionIdleTtl": &e.SessionIdleTTL, "fapi": &e.FAPI,
	}
}

// lists returns the settings that have several values, by their names in the audit.
func (e *ClientChanged) lists() map[string]*[]string {
	return map[string]*[]string{
		"scopes": &e.Scopes, "audiences": &e.Audiences, "pushHosts": &e.PushHosts,
		"redirectUris": &e.RedirectURIs, "logoutUris": &e.LogoutURIs, "idTokenClaims": &e.IDTokenClaims, "keys": &e.Keys,
	}
}

// Typed is the opposite of Access: it returns the event that an entry of the audit stands for. A read or a refusal stands for itself.
// Earlier releases stored every such change as an AdminAccessed. The audit's queue and the recovery record still hold that form.
func (e *AdminAccessed) Typed() Audited {
	if e.Refusal != "" {
		return e
	}
	p := e.Parameters
	switch e.Operation {
	case AddDenial:
		added := &DenialAdded{By: SourceKind(p[DeniedBy]), Source: e.Sought, Comment: e.Comment}
		if added.Denial.UnmarshalText([]byte(p[DenialID])) == nil && added.Until.UnmarshalText([]byte(p[DeniedUntil])) == nil {
			return added
		}
	case RemoveDenial:
		removed := &DenialRemoved{Source: e.Sought, Comment: e.Comment}
		if removed.Denial.UnmarshalText([]byte(p[DenialID])) == nil {
			return removed
		}
	case CloseFinding:
		closed := &FindingClosed{UserID: e.UserID, Note: e.Comment}
		if closed.Finding.UnmarshalText([]byte(p[FindingID])) == nil {
			return closed
		}
	case AddClient, UpdateClient, RotateClient, RemoveClient:
		overlap, _ := time.ParseDuration(p["overlap"]) // it is zero if none was given
		changed := &ClientChanged{Operation: e.Operation, Client: p["client"], Public: p["public"] != "", OverlapNanos: int64(overlap)}
		for name, text := range changed.texts() {
			*text = p[name]
		}
		for name, list := range changed.lists() {
			if p[name] != "" {
				*list = strings.Split(p[name], " ")
			}
		}
		return changed
	}
	return e
}

func (*DenialAdded) about() About   { return About{"DenialAddedEvent", StaffAccess, noNotice} }
func (*DenialRemoved) about() About { return About{"DenialRemovedEvent", StaffAccess, noNotice} }
func (*FindingClosed) about() About { return About{"FindingClosedEvent", StaffAccess, noNotice} }
func (*ClientChanged) about() About { return About{"ClientChangedEvent", StaffAccess, noNotice} }

func init() { register(&DenialAdded{}, &DenialRemoved{}, &FindingClosed{}, &ClientChanged{}) }
