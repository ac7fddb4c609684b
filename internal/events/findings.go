package events

import (
	"time"

	"pin.internal/identity/internal/platform/id"
)

// Rule is what a finding is for.
type Rule string

// The rules.
const (
	Guessing          Rule = "Guessing"
	NewDevices        Rule = "NewDevices"
	ChangeOnProbation Rule = "ChangeOnProbation"
	ReusedTokens      Rule = "ReusedTokens"
	CopiedTokens      Rule = "CopiedTokens"
	DisownedDevice    Rule = "DisownedDevice"
	CodeRequests      Rule = "CodeRequests"
	UnaskedApproval   Rule = "UnaskedApproval"
	StaffReading      Rule = "StaffReading"
	StaffBlocking     Rule = "StaffBlocking"
)

// Rules lists every Rule.
var Rules = []Rule{
	Guessing, NewDevices, ChangeOnProbation, ReusedTokens, CopiedTokens, DisownedDevice, CodeRequests, UnaskedApproval,
	StaffReading, StaffBlocking,
}

// Words says what was found.
func (r Rule) Words() string {
	return map[Rule]string{
		Guessing:          "One source failed to sign in to many accounts",
		NewDevices:        "One source signed in to many accounts as a new device",
		ChangeOnProbation: "A device on probation tried to change the number, a factor or the email",
		ReusedTokens:      "One source held many refresh tokens that were used twice",
		CopiedTokens:      "One source showed many accounts' bound tokens without their keys",
		DisownedDevice:    "A device was reported as not the owner's",
		CodeRequests:      "One source asked for codes to many numbers",
		UnaskedApproval:   "A client asked for an approval that the owner says she did not ask for",
		StaffReading:      "One member of staff read unusually many accounts",
		StaffBlocking:     "One member of staff blocked or signed out unusually many accounts",
	}[r]
}

// SourceKind says what a finding or a denial goes by.
type SourceKind string

// The kinds of source.
const (
	NetworkSource SourceKind = "network"
	DeviceSource  SourceKind = "device"
	// WideSource is an IPv6 /48. One subscriber can have that, and so any number of networks.
	WideSource  SourceKind = "wide-network"
	StaffSource SourceKind = "staff"
	// ClientSource is a client that asks for approvals. Its name stands where a device's id would.
	ClientSource SourceKind = "client"
)

// NamedInFinding adds the account to a finding. A finding is nothing but these, so erasing its accounts erases its source.
// In the service's own stream, it stands for all the numbers that have no account.
type NamedInFinding struct {
	Finding id.Finding `json:"finding"`
	// First says that the finding begins here.
	First bool       `json:"first,omitzero"`
	Rule  Rule       `json:"rule"`
	By    SourceKind `json:"by"`
	// Device and SeenAt are those of the account's first clue.
	Device Personal[Device] `json:"device,omitzero"`
	SeenAt time.Time        `json:"seenAt"`
	// Staff is whom a finding by StaffSource concerns. That is one event in the service's stream, and the audit has its accounts.
	Staff Person `json:"staff,omitzero"`
}

func (*NamedInFinding) about() About { return About{"NamedInFindingEvent", Consequence, noNotice} }

func init() { register(&NamedInFinding{}) }
