package recovery

import (
	"slices"

	"pin.internal/identity/internal/events"
)

// Order is a change of the service's own settings, as the audit has it. A record of format 3 has none.
type Order struct {
	Operation  events.Operation  `json:"operation"`
	Parameters events.Parameters `json:"parameters,omitempty"`
	// Source is what a denial keeps out.
	Source string `json:"source,omitempty"`
	// By is the client that a stream belongs to.
	By string `json:"by,omitempty"`
}

var (
	denyListChanges = []events.Operation{events.AddDenial, events.RemoveDenial}
	receiverChanges = []events.Operation{
		events.AddWebhook, events.RotateWebhook, events.RemoveWebhook, events.AddStream, events.ChangeStream, events.RemoveStream,
	}
	// staffChanges use up or end something that would work again in an earlier database.
	staffChanges = []events.Operation{events.EnterConsole, events.EndStaffSession, events.ApproveRequest, events.DeclineRequest}
)

func orderOf(s events.Stored, e *events.AdminAccessed) *Order {
	if e.Operation != events.UpdateClient && !slices.Contains(slices.Concat(denyListChanges, receiverChanges), e.Operation) {
		return nil
	}
	return &Order{e.Operation, e.Parameters, e.Sought.Value, s.Actor.ClientID}
}
