package clients

import (
	"slices"
	"strings"
)

// Scope is a permission of a client.
type Scope string

// The scopes. Admin includes the others, except four. Whoever can erase must not be able to lift a hold,
// and hashes, secrets, signals and approvals are only for a client that was made for that.
const (
	Admin        Scope = "admin"
	LedgerRead   Scope = "ledger:read"
	LedgerHold   Scope = "ledger:hold"
	UserSecrets  Scope = "users:secrets"
	SessionsRead Scope = "sessions:read"
	Signals      Scope = "signals"
	Approvals    Scope = "approvals"
	// These two hand out everyone's addresses, or numbers.
	SessionsFollow Scope = "sessions:follow"
	UsersExport    Scope = "users:export"
)

// Scopes lists every Scope.
var Scopes = []Scope{Admin, LedgerRead, LedgerHold, SessionsRead, SessionsFollow, UsersExport, UserSecrets, Signals, Approvals}

// The CAEP Interoperability Profile names these parts of Signals. Only a token holds them, and the first includes the second.
const (
	SignalsManage Scope = "ssf.manage"
	SignalsRead   Scope = "ssf.read"
)

// Whole returns the scope that a client must be registered with to use this one.
func (s Scope) Whole() Scope {
	if s == SignalsManage || s == SignalsRead {
		return Signals
	}
	return s
}

// IsForMachines reports whether a scope opens something of this service to a machine. No person's token holds such a one.
func (s Scope) IsForMachines() bool { return slices.Contains(Scopes, s) }

// IsForeign reports whether a machine's scope is one of the operator's own, which means nothing here.
func (s Scope) IsForeign() bool { return !s.IsForMachines() }

// Grants reports whether the held scopes include the wanted one.
func Grants(held []Scope, wanted Scope) bool {
	if wanted.Whole() != wanted {
		return slices.ContainsFunc(held, func(s Scope) bool { return s == wanted || s == SignalsManage || s == Signals })
	}
	withAdmin := wanted != LedgerHold && wanted != UserSecrets && wanted != Signals && wanted != Approvals
	return slices.Contains(Scopes, wanted) && (slices.Contains(held, wanted) || withAdmin && slices.Contains(held, Admin))
}

// ParseScopes reads OAuth's space-separated list.
func ParseScopes(list string) []Scope {
	var scopes []Scope
	for name := range strings.FieldsSeq(list) {
		scopes = append(scopes, Scope(name))
	}
	return scopes
}

// FormatScopes writes OAuth's space-separated list.
func FormatScopes(scopes []Scope) string {
	names := make([]string, len(scopes))
	for i, scope := range scopes {
		names[i] = string(scope)
	}
	return strings.Join(names, " ")
}
