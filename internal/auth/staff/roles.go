// Package staff knows who is signed in to the console, and what they may do.
package staff

import (
	"slices"

	"pin.internal/identity/internal/auth/clients"
)

// Power is something that a role allows.
type Power string

// The powers.
const (
	// Look finds one person, and reads their devices and history.
	Look Power = "look"
	// Help ends sessions, blocks, unlocks, exports a caller's data, and asks for changes to one account.
	Help Power = "help"
	// Search reads across accounts, and exports cases.
	Search Power = "search"
	// Contain denies a source, closes a finding, and asks for changes to many accounts.
	Contain Power = "contain"
	Hold    Power = "hold"
	// Audit reads what staff did.
	Audit Power = "audit"
	// Supervise approves others' requests, and ends their sessions.
	Supervise Power = "supervise"
)

// Role is a job.
type Role string

// The roles.
const (
	Support      Role = "support"
	Investigator Role = "investigator"
	Counsel      Role = "counsel"
	Supervisor   Role = "supervisor"
)

// Roles lists every Role.
var Roles = []Role{Support, Investigator, Counsel, Supervisor}

var powersOf = map[Role][]Power{
	Support:      {Look, Help},
	Investigator: {Look, Help, Search, Contain, Audit},
	Counsel:      {Look, Search, Hold, Audit},
	Supervisor:   {Audit, Supervise},
}

// PowersOf returns what some roles allow together.
func PowersOf(roles ...Role) (powers []Power) {
	for _, role := range roles {
		powers = append(powers, powersOf[role]...)
	}
	return slices.Compact(slices.Sorted(slices.Values(powers)))
}

// PowersOfClient returns those that a client's scopes cover, so that its link gives no more than its secret does.
func PowersOfClient(scopes []clients.Scope) (powers []Power) {
	if clients.Grants(scopes, clients.LedgerRead) {
		powers = []Power{Look, Search, Audit}
	}
	if clients.Grants(scopes, clients.Admin) {
		powers = PowersOf(Investigator, Supervisor)
	}
	if clients.Grants(scopes, clients.LedgerHold) {
		powers = append(powers, Hold)
	}
	return powers
}

// Limits says how much one person does alone. Each counts accounts.
type Limits struct {
	// Past Downloads in a day, or DeniedAccounts at one time, they need approval.
	Downloads, DeniedAccounts int
	// Reads and Blocks in a day raise a finding.
	Reads, Blocks int
}
