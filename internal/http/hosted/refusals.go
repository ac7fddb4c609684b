package hosted

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

var (
	errUnknownApp  = web.Explained{Code: fault.Validation, Detail: words.Key("refusal.unknown_app")}
	errStaleLink   = web.Explained{Code: fault.Validation, Detail: words.Key("refusal.stale_link")}
	errForeignForm = web.Explained{Code: fault.Forbidden, Detail: words.Key("refusal.foreign_form")}
	errPasskey     = web.Explained{Code: fault.SignInFailed, Detail: words.Key("refusal.passkey")}
	errNoSuchPage  = web.Explained{Code: fault.NotFound, Detail: words.Key("refusal.no_such_page")}
	tookTooLong    = words.Key("page.took_too_long")
)

// advice replaces those of the API's messages that do not say what to do next.
//
//nolint:exhaustive // the others do, or no page meets them
var advice = map[fault.Code]words.Text{
	fault.SignInFailed:          words.Key("refusal.wrong"),
	fault.ConfirmationInvalid:   words.Key("refusal.wrong_code"),
	fault.ConfirmationExhausted: words.Key("refusal.exhausted"),
	fault.TwoFactorRequired:     words.Key("refusal.needs_sms"),
	fault.SecondFactorRequired:  words.Key("refusal.needs_second_factor"),
	fault.UserBlocked:           words.Key("refusal.blocked"),
	fault.UserLockedOut:         words.Key("refusal.locked_out"),
	fault.RateLimited:           words.Key("refusal.too_often"),
	fault.PhoneUnreachable:      words.Key("refusal.unreachable"),
	fault.PhoneTaken:            words.Key("refusal.phone_taken"),
	fault.OnProbation:           words.Key("refusal.on_probation"),
	fault.StrongFactorNeeded:    words.Key("refusal.needs_strong_factor"),
	fault.PasskeyLimit:          words.Key("refusal.too_many_passkeys"),
	fault.NotFound:              gone,
	fault.SessionNotFound:       gone,
}

var gone = words.Key("refusal.gone")

// notBegun is a fault that came before a form was looked at, so that it surely has changed nothing.
type notBegun struct{ error }

func (n notBegun) Unwrap() error { return n.error }

// asRefusalOf names the proof that was wrong. The API would put a passkey's refusal down to a code or a setting.
func asRefusalOf(method events.Method, err error) error {
	switch isWrong := errors.Is(err, fault.SignInFailed); {
	case method == events.Passkey && (isWrong || errors.Is(err, fault.ConfirmationExpired) || errors.Is(err, passkey.ErrUnreadable)):
		return errPasskey
	case method == events.PinCode && isWrong:
		return web.Explained{Code: fault.SignInFailed, Detail: words.Key("refusal.wrong_pin")}
	case method == events.Password && isWrong:
		return web.Explained{Code: fault.SignInFailed, Detail: words.Key("refusal.wrong_password")}
	case isSecondFactor(method) && errors.Is(err, fault.ConfirmationExhausted):
		return web.Explained{Code: fault.ConfirmationExhausted, Detail: words.Key("refusal.app_exhausted")}
	}
	return err
}

// refuse leads to the page that can help, or else back to the form with the reason.
func (v *visit) refuse(err error) error {
	switch isForm := v.r.Method == http.MethodPost; {
	case errors.Is(err, fault.Unauthorized), errors.Is(err, fault.RefreshInvalid):
		return v.askToSignInAgain()
	case errors.Is(err, fault.ReauthenticationRequired) && !errors.Is(err, user.ErrNoneKept):
		if isForm {
			v.tell(words.Key("page.confirm_first"))
		}
		return v.redirect(v.Detour(confirmPath))
	case errors.Is(err, sms.ErrNotTaken):
		v.Log.ErrorContext(v.r.Context(), "request failed", "code", fault.Unavailable, "error", err)
	case !isForm || web.Status(err) >= http.StatusInternalServerError || errors.Is(err, errForeignForm):
		return v.showFailure(err)
	}
	keep(v, flashCookie, flash{Refusal: v.word(err), Typed: fmt.Sprintf("%.*s", user.MaxEmail, v.Flash.Typed)}, flashLife)
	return v.goTo(v.form)
}

// askToSignInAgain knows the two forms that end their own session, and so find none when they are sent again.
func (v *visit) askToSignInAgain() error {
	if v.SignedIn() {
		_ = v.resume() // it has ended meanwhile, and this finds out how
	}
	v.held, v.person = signin.Grant{}, id.User{}
	switch path := v.r.URL.Path; {
	case v.r.Method != http.MethodPost:
	case v.former != nil && path == closePath && errors.Is(v.former.Bar(), user.ErrClosed):
		return v.leave(words.Key("close.done"))
	case v.former != nil && path == endAllPath && len(v.former.ActiveSessions(v.Now())) == 0:
		return v.leave(words.Key("sign_out.done_everywhere"))
	default:
		v.tell(words.Key("page.session_ended"))
		return v.redirect(v.linkIn(flow{App: v.Flow.App}, signInPath)) // whoever signs in next may not be the form's person
	}
	if v.Flow.Step = ""; strings.HasPrefix(v.form, confirmPath) {
		return v.goTo(signInPath)
	}
	return v.redirect(v.Detour(signInPath))
}

func (v *visit) showFailure(err error) error {
	v.NoteRefusal(v.w, v.r, err)
	status, retry := web.Status(err), ""
	if status >= http.StatusTooManyRequests {
		if retry = v.PathPrefix + v.r.URL.RequestURI(); v.r.Method == http.MethodPost {
			retry = v.PathPrefix + v.form + "?" + v.r.URL.RawQuery
		}
	}
	return render(v, status, "failure", struct{ Reason, Retry string }{v.word(err), retry})
}

func (v *visit) word(err error) string {
	reason, isExact := web.Word(err, v.Lang)
	better, found := advice[commands.CodeOf(err)]
	_, changedNothing := errors.AsType[notBegun](err)
	switch isFault := web.Status(err) >= http.StatusInternalServerError; {
	case errors.Is(err, user.ErrNoneKept):
		reason = v.Lang.Say(words.Key("refusal.none_kept"))
	case errors.Is(err, user.ErrClosed): // the specification has the API call it blocked
		reason = v.Lang.Say(words.Key("refusal.closed"))
	case errors.Is(err, sms.ErrNotTaken) && v.form == phonePath:
		reason = v.Lang.Say(words.Key("refusal.no_sms"))
	case errors.Is(err, sms.ErrNotTaken):
		reason = v.Lang.Say(words.Key("refusal.no_sms_to_sign_in"))
	case isExact:
	case isFault && (changedNothing || v.r.Method != http.MethodPost):
		reason = v.Lang.Say(words.Key("refusal.fault"))
	case isFault:
		reason = v.Lang.Say(words.Key("refusal.in_doubt"))
	case found:
		reason = v.Lang.Say(better)
	}
	if temporary, ends := errors.AsType[fault.Temporary](err); ends {
		return reason + ". " + v.Lang.Say(afterWait(temporary.Wait))
	}
	return reason + "."
}

func afterWait(wait time.Duration) words.Text {
	switch seconds := web.WholeSeconds(wait); {
	case seconds <= 90:
		return words.Key("page.wait_seconds").Counting(seconds)
	case seconds <= 90*60:
		return words.Key("page.wait_minutes").Counting((seconds + 59) / 60)
	default:
		return words.Key("page.wait_hours").Counting((seconds + 3599) / 3600)
	}
}
