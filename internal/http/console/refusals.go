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
)

var (
	noRole = web.Say(
		"Ни одна из ваших групп не даёт роли здесь. Их задаёт IDENTITY_STAFF_ROLES. Провайдер назвал %.500q",
		"None of your groups has a role here. IDENTITY_STAFF_ROLES says which do. The provider named %.500q",
	)
	noGroups = web.Say(
		"Провайдер не назвал групп в поле %q. Проверьте IDENTITY_STAFF_GROUPS_CLAIM и IDENTITY_STAFF_SCOPES. Он передал поля %.500q",
		"The provider named no group in the claim %q. Check IDENTITY_STAFF_GROUPS_CLAIM and IDENTITY_STAFF_SCOPES. Its claims: %.500q",
	)
	tooManyGroups = web.Say(
		"У вас слишком много групп, и провайдер их не передал. Пусть администратор передаёт только группы, назначенные этому приложению, "+
			"или задаст роли приложения и IDENTITY_STAFF_GROUPS_CLAIM=roles",
		"You are in too many groups, so the provider left them out. Ask its admin to send only the groups that are assigned to this "+
			"application, or to use app roles with IDENTITY_STAFF_GROUPS_CLAIM=roles",
	)
	noUserinfo = web.Say(
		"Группы %.500q из ID-токена не дают роли здесь, а userinfo провайдера не прочитан: %s",
		"The ID token's groups %.500q have no role here, and the provider's userinfo could not be read: %s",
	)
	otherIssuer = web.Say(
		"В IDENTITY_STAFF_ISSUER задано %q, а провайдер называет себя %q. Они должны совпадать до знака",
		"IDENTITY_STAFF_ISSUER is %q, but the provider calls itself %q. They must be spelt alike",
	)
	notVouched  = web.Say("Провайдер вас не подтвердил: %s", "The provider did not sign you in: %s")
	errNotLetIn = web.Explained{Code: fault.Unauthorized, Detail: web.Say(
		"Эта ссылка уже использована, устарела или не принята. Получите новую", "This link is used, too old or not accepted. Get a new one",
	)}
)

// refuse logs why nobody was let in, and words it for whoever tried.
func (a *API) refuse(ctx context.Context, why error, groups staff.Groups, who events.Person) error {
	a.Log.WarnContext(ctx, "staff-sign-in-refused", "cause", why, "name", who.Name, "groups", groups.Names, "claims", groups.Claims)
	if other, ok := errors.AsType[staff.OtherIssuer](why); ok {
		return web.Explained{Code: fault.Unavailable, Detail: otherIssuer.With(other.Setting, other.Provider)}
	}
	if cause, ok := errors.AsType[staff.NotVouched](why); ok {
		return web.Explained{Code: fault.Unauthorized, Detail: notVouched.With(string(cause))}
	}
	return why
}

func (a *API) whyNoRole(groups staff.Groups) web.Text {
	switch {
	case groups.TooMany:
		return tooManyGroups
	case groups.UserinfoErr != nil:
		return noUserinfo.With(strings.Join(groups.Names, ", "), groups.UserinfoErr)
	case groups.Names == nil:
		return noGroups.With(a.Provider.GroupsClaim, strings.Join(groups.Claims, ", "))
	}
	return noRole.With(strings.Join(groups.Names, ", "))
}

// causeOf gives a refusal its words for the log too.
func causeOf(refusal web.Explained) error {
	_, words := web.Explain(refusal)
	return fmt.Errorf("%w: %s", refusal, words)
}
