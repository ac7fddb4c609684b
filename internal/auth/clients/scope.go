package clients

import (
	"slices"
	"strings"
)

// Scope is a permission of a client.
type Scope string

// The scopes. Admin includes the others, with some exceptions. Whoever can erase must not be able to lift a hold,
// and hashes, secrets and signals leave only for a client that was made for that.
const (
	Admin        Scope = "admin"
	LedgerRead   Scope = "ledger:read"
	LedgerHold   Scope = "ledger:hold"
	UserSecrets  Scope = "users:secrets"
	SessionsRead Scope = "sessions:read"
	// Signals is both scopes of the CAEP Interoperability Profile, of which the first includes the second.
	Signals       Scope = "signals"
	SignalsManage Scope = "ssf.manage"
	SignalsRead   Scope = "ssf.read"
	// These two hand out everyone's addresses, or numbers.
	SessionsFollow Scope = "sessions:follow"
	UsersExport    Scope = "users:export"
)

// Scopes lists every Scope.
var Scopes = append([]Scope{Admin, LedgerRead, LedgerHold, SessionsRead, SessionsFollow, UsersExport, UserSecrets}, SignalScopes...)

// SignalScopes are those of a receiver of signals.
var SignalScopes = []Scope{Signals, SignalsManage, SignalsRead}

// includedIn has the wider scopes that grant a scope.
//
//nolint:exhaustive // no other scope grants those that are left out
var includedIn = map[Scope][]Scope{
	LedgerRead: {Admin}, SessionsRead: {Admin}, SessionsFollow: {Admin}, UsersExport: {Admin},
	SignalsManage: {Signals}, SignalsRead: {Signals, SignalsManage},
}

// IsForMachines reports whether a scope opens something of this service to a machine. No person's token holds such a one.
func (s Scope) IsForMachines() bool { return slices.Contains(Scopes, s) }

// IsForeign reports whether a machine's scope is one of the operator's own, which means nothing here.
func (s Scope) IsForeign() bool { return !s.IsForMachines() }

// Grants reports whether the held scopes include the wanted one.
func Grants(held []Scope, wanted Scope) bool {
	return wanted.IsForMachines() &&
		slices.ContainsFunc(held, func(s Scope) bool { return s == wanted || slices.Contains(includedIn[wanted], s) })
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
