package report

import (
	"fmt"
	"strings"

	"github.com/mileusna/useragent"

	"pin.internal/identity/internal/events"
)

// AgentName shortens a browser's user agent, as to "Chrome on Windows". Any other stays as it is.
func AgentName(text string) string {
	if agent := useragent.Parse(text); strings.HasPrefix(text, "Mozilla/") && agent.Name != "" && agent.OS != "" {
		return agent.Name + " on " + agent.OS
	}
	return text
}

var reasons = map[events.Reason]string{
	events.UserLogout:         "The device was signed out",
	events.UserRevokedAll:     "Every device was signed out",
	events.AdminBlock:         "An admin revoked it, or blocked the account",
	events.TokenReuse:         "An old refresh token was shown again, so two parties held this session",
	events.CredentialsChanged: "The account's number or a factor was changed elsewhere",
	events.SecurityWasReset:   "An admin reset the account's security",
	events.UserDeleted:        "The account was closed or erased",
	events.RulesTightened:     "The rules for its app's sessions were tightened",
	events.SessionLimit:       "A newer sign-in took its place",
	events.Disowned:           "Someone has said that the device is not the owner's",
}

// Why says a revocation's reason in words.
func (e Event) Why() string { return reasons[e.RevokedReason] }

// Who names a session rather than "the user", since an intruder may have held it.
func (e Event) Who() string {
	switch {
	case e.Actor.Kind == events.Admin:
		return "Admin " + e.Actor.Who()
	case e.Actor.Kind == events.Owner && !e.Origin.SessionID.IsZero():
		return fmt.Sprintf("Session %.8s", e.Origin.SessionID)
	case e.Actor.Kind == events.Owner:
		return "A session of this account"
	case e.RevokedReason != "":
		return "The service"
	case !e.FamilyID.IsZero():
		return fmt.Sprintf("Session %.8s", e.FamilyID)
	}
	return ""
}
