package console

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/words"
)

var (
	noRole        = words.Key("staff.no_role")
	noGroups      = words.Key("staff.no_groups")
	tooManyGroups = words.Key("staff.too_many_groups")
	noUserinfo    = words.Key("staff.no_userinfo")
	otherIssuer   = words.Key("staff.other_issuer")
	notVouched    = words.Key("staff.not_vouched")
	errNotLetIn   = web.Explained{Code: fault.Unauthorized, Detail: words.Key("staff.spent_link")}
)

// refuse logs why nobody was let in, and words it for whoever tried.
func (a *API) refuse(ctx context.Context, why error, groups staff.Groups, who events.Person) error {
	a.Log.WarnContext(ctx, "staff-sign-in-refused", "cause", why, "name", who.Name, "groups", groups.Names, "claims", groups.Claims)
	if other, ok := errors.AsType[staff.OtherIssuer](why); ok {
		detail := otherIssuer.With("setting", quoted(other.Setting)).With("provider", quoted(other.Provider))
		return web.Explained{Code: fault.Unavailable, Detail: detail}
	}
	if cause, ok := errors.AsType[staff.NotVouched](why); ok {
		return web.Explained{Code: fault.Unauthorized, Detail: notVouched.With("cause", string(cause))}
	}
	return why
}

func (a *API) whyNoRole(groups staff.Groups) words.Text {
	switch {
	case groups.TooMany:
		return tooManyGroups
	case groups.UserinfoErr != nil:
		return noUserinfo.With("groups", quoted(groups.Names...)).With("cause", groups.UserinfoErr.Error())
	case groups.Names == nil:
		return noGroups.With("claim", quoted(a.Provider.GroupsClaim)).With("claims", quoted(groups.Claims...))
	}
	return noRole.With("groups", quoted(groups.Names...))
}

func quoted(names ...string) string { return fmt.Sprintf("%.500q", strings.Join(names, ", ")) }

// causeOf gives a refusal its words for the log too.
func causeOf(refusal web.Explained) error {
	_, detail := web.Explain(refusal)
	return fmt.Errorf("%w: %s", refusal, detail)
}
