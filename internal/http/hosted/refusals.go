package hosted

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/user"
)

var (
	errUnknownApp = web.Explained{Code: fault.Validation, Detail: web.Say(
		"Приложение, которое прислало вас сюда, не зарегистрировано с этим адресом возврата. Вернитесь в него и сообщите его поддержке "+
			"(client_id, redirect_uri)",
		"The app that sent you here is not registered with that return address. Go back to it, and tell its support "+
			"(client_id, redirect_uri)",
	)}
	errStaleLink = web.Explained{Code: fault.Validation, Detail: web.Say(
		"Эта ссылка устарела или повреждена. Вернитесь в приложение и начните заново",
		"This link is out of date or broken. Go back to the app, and start again",
	)}
	errForeignForm = web.Explained{Code: fault.Forbidden, Detail: web.Say(
		"Эту форму отправил другой сайт, и мы её не приняли. Откройте страницу заново",
		"Another site sent this form, so we did not take it. Open the page again",
	)}
	errPasskey = web.Explained{Code: fault.SignInFailed, Detail: web.Say(
		"Этот ключ доступа не подошёл. Попробуйте ещё раз или выберите другой способ",
		"That passkey did not work. Try again, or use another way",
	)}
	tookTooLong = web.Say("Прошло слишком много времени. Начните заново.", "That took too long. Please start again.")
)

// advice replaces those of the API's messages that do not say what to do next.
//
//nolint:exhaustive // the others do, or no page meets them
var advice = map[fault.Code]web.Text{
	fault.SignInFailed: web.Say("Не подходит. Проверьте номер и попробуйте ещё раз или выберите другой способ",
		"That is not right. Check the number and try again, or use another way"),
	fault.ConfirmationInvalid: web.Say("Код не подходит. Проверьте его и введите ещё раз",
		"That code is not right. Check it and try again"),
	fault.ConfirmationExhausted: web.Say("Слишком много неверных попыток. Запросите новый код",
		"There were too many wrong tries. Ask for a new code"),
	fault.TwoFactorRequired: web.Say("Сейчас здесь нужен код из СМС. Запросите его ниже",
		"This needs a code by SMS now. Ask for one below"),
	fault.SecondFactorRequired: web.Say("Нужен ключ доступа, аутентификатор или резервный код. Выберите один из них",
		"This needs a passkey, your authenticator app or a recovery code. Use one of those"),
	fault.UserBlocked: web.Say("Аккаунт заблокирован. Обратитесь в поддержку", "This account is blocked. Contact support"),
	fault.UserLockedOut: web.Say("Слишком много неверных попыток, и вход на время закрыт. Ключ доступа по-прежнему работает",
		"There were too many wrong tries, so sign-in is locked for a while. A passkey still works"),
	fault.RateLimited: web.Say("Слишком много запросов", "That was asked too often"),
	fault.PhoneUnreachable: web.Say("На этот номер не удаётся отправить СМС. Проверьте его или выберите другой способ",
		"We cannot send an SMS to this number. Check it, or use another way"),
	fault.PhoneTaken: web.Say("Этот номер принадлежит другому аккаунту. Укажите другой или обратитесь в поддержку",
		"That number belongs to another account. Use another, or contact support"),
	fault.OnProbation: web.Say("Это устройство новое и пока не может этого сделать. Ниже сказано, как это изменить",
		"This device is new, and cannot do this yet. See below for what ends that"),
	fault.StrongFactorNeeded: web.Say("Усиленному входу нужен ключ доступа или аутентификатор. Сначала добавьте его",
		"Strong sign-in needs a passkey or an authenticator app. Add one first"),
	fault.PasskeyLimit:    web.Say("Ключей доступа слишком много. Сначала удалите один", "There are too many passkeys. Remove one first"),
	fault.NotFound:        gone,
	fault.SessionNotFound: gone,
	fault.Internal:        outage,
	fault.Unavailable:     outage,
}

var (
	gone   = web.Say("Этого уже нет. Посмотрите список ещё раз", "That is no longer there. Look at the list again")
	outage = web.Say("У нас сбой, и мы не знаем, выполнен ли этот шаг. Проверьте и, если нужно, повторите",
		"We have a fault, and cannot tell whether this step was taken. Check, and try again if need be")
)

// asPasskeys words a refusal of one, which the API would put down to a code or a setting.
func asPasskeys(err error) error {
	if errors.Is(err, fault.SignInFailed) || errors.Is(err, fault.ConfirmationExpired) || errors.Is(err, passkey.ErrUnreadable) {
		return errPasskey
	}
	return err
}

// refuse leads to the page that can help, or else back to the form with the reason.
func (v *visit) refuse(err error) error {
	status, _ := web.Word(err)
	switch {
	case errors.Is(err, fault.Unauthorized), errors.Is(err, fault.RefreshInvalid):
		v.held = signin.Grant{}
		if v.r.Method == http.MethodPost {
			v.tell(web.Say("Сессия завершена, и ничего не изменилось. Войдите снова.",
				"Your session has ended, so nothing was changed. Sign in again."))
		}
		if strings.HasPrefix(v.form, confirmPath) || v.form == accountPath {
			return v.goTo(signInPath)
		}
		return v.redirect(v.Detour(signInPath))
	case errors.Is(err, fault.ReauthenticationRequired) && !errors.Is(err, user.ErrNoneKept):
		if v.r.Method == http.MethodPost {
			v.tell(web.Say("Пока ничего не изменилось. Подтвердите вход и повторите.",
				"Nothing has changed yet. Confirm, and then try again."))
		}
		return v.redirect(v.Detour(confirmPath))
	case v.r.Method != http.MethodPost || status >= http.StatusInternalServerError || errors.Is(err, errForeignForm):
		return v.showFailure(err)
	}
	keep(v, flashCookie, flash{Refusal: v.word(err), Typed: fmt.Sprintf("%.*s", user.MaxEmail, v.Flash.Typed)}, flashLife)
	return v.goTo(v.form)
}

func (v *visit) showFailure(err error) error {
	v.NoteRefusal(v.w, v.r, err)
	status, _ := web.Word(err)
	retry := ""
	if status >= http.StatusTooManyRequests {
		if retry = v.PathPrefix + v.r.URL.RequestURI(); v.r.Method == http.MethodPost {
			retry = v.PathPrefix + v.form + "?" + v.r.URL.RawQuery
		}
	}
	return render(v, status, "failure", struct{ Reason, Retry string }{v.word(err), retry})
}

func (v *visit) word(err error) string {
	_, text := web.Word(err)
	_, isExact := errors.AsType[web.Explained](err)
	if better, found := advice[commands.CodeOf(err)]; found && !isExact {
		text = better
	}
	if errors.Is(err, user.ErrNoneKept) {
		text = web.Say("Отметьте хотя бы один ключ доступа или аутентификатор", "Tick at least one passkey, or the authenticator app")
	}
	sentences := text.In(v.Lang) + "."
	if temporary, ends := errors.AsType[fault.Temporary](err); ends {
		sentences += " " + afterWait(temporary.Wait).In(v.Lang)
	}
	return sentences
}

func afterWait(wait time.Duration) web.Text {
	switch seconds := web.WholeSeconds(wait); {
	case seconds <= 90:
		return web.Say("Повторите через %d с.", "Try again in %d s.").With(seconds)
	case seconds <= 90*60:
		return web.Say("Повторите через %d мин.", "Try again in %d min.").With((seconds + 59) / 60)
	default:
		return web.Say("Повторите через %d ч.", "Try again in %d h.").With((seconds + 3599) / 3600)
	}
}
