package httpapi

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/trace"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/fault"
)

var refusals = map[fault.Code]struct {
	status int
	detail text
}{
	fault.Validation:               {400, text{"Ошибка валидации запроса", "The request is not valid"}},
	fault.SignInFailed:             {400, text{"Неверные данные входа", "Wrong sign-in details"}},
	fault.ConfirmationInvalid:      {400, text{"Неверный код подтверждения", "Wrong confirmation code"}},
	fault.ConfirmationExpired:      {400, text{"Код истёк, запросите новый", "The code has expired; request a new one"}},
	fault.ConfirmationExhausted:    {400, text{"Превышено число попыток", "Too many attempts"}},
	fault.TwoFactorRequired:        {400, text{"Требуется подтверждение СМС-кодом", "Confirmation by SMS code is required"}},
	fault.UserBlocked:              {400, text{"Учётная запись заблокирована", "The account is blocked"}},
	fault.UserLockedOut:            {400, text{"Вход временно заблокирован", "Sign-in is locked for a while"}},
	fault.Unauthorized:             {401, text{"Требуется авторизация", "A valid access token is required"}},
	fault.RefreshInvalid:           {401, text{"Сессия завершена, войдите заново", "The session has ended; sign in again"}},
	fault.Forbidden:                {403, text{"Доступ запрещён", "Access is denied"}},
	fault.ReauthenticationRequired: {403, text{"Для этого действия войдите заново", "Sign in again to do this"}},
	fault.UserNotFound:             {404, text{"Пользователь не найден", "User not found"}},
	fault.SessionNotFound:          {404, text{"Сессия не найдена", "Session not found"}},
	fault.NotFound:                 {404, text{"Не найдено", "Not found"}},
	fault.MethodNotAllowed:         {405, text{"Метод не поддерживается", "The method is not allowed"}},
	fault.PhoneTaken:               {409, text{"Номер телефона уже занят", "The phone number is taken"}},
	fault.ConcurrencyConflict:      {409, text{"Повторите операцию", "Try the operation again"}},
	fault.BodyTooLarge:             {413, text{"Тело запроса больше 64 КиБ", "The body is larger than 64 KiB"}},
	fault.RateLimited:              {429, text{"Слишком много запросов, повторите позже", "Too many requests; try again later"}},
	fault.Internal:                 {500, text{"Внутренняя ошибка", "Internal error"}},
	fault.Unavailable:              {503, text{"Сервис временно недоступен", "The service is unavailable for now"}},

	fault.IdempotencyKeyReused: {422, text{
		"Idempotency-Key уже использован для другого запроса", "The Idempotency-Key was used for another request",
	}},
}

// problem is an RFC 9457 body.
type problem struct {
	Title   string              `json:"title"`
	Status  int                 `json:"status"`
	Code    fault.Code          `json:"code"`
	Detail  string              `json:"detail"`
	TraceID string              `json:"traceId"`
	Errors  map[string][]string `json:"errors,omitempty"`
}

// writeProblem tells the caller an error's code. Its text goes only to the log.
func (a *API) writeProblem(w http.ResponseWriter, r *http.Request, err error) {
	code := commands.CodeOf(err)
	refusal := refusals[code]
	body := problem{
		Title: http.StatusText(refusal.status), Status: refusal.status, Code: code, Detail: refusal.detail.forCaller(r),
		TraceID: trace.SpanContextFromContext(r.Context()).TraceID().String(),
	}
	if fields, invalid := errors.AsType[findings](err); invalid {
		body.Errors = map[string][]string{}
		for field, message := range fields {
			body.Errors[field] = []string{message.forCaller(r)}
		}
	}
	if refusal.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	a.noteRefusal(w, r, err)
	_ = writeJSON(w, refusal.status, "application/problem+json", body) // strings and numbers always encode
}

// noteRefusal says when to come back, and logs what was the service's own fault.
func (a *API) noteRefusal(w http.ResponseWriter, r *http.Request, err error) {
	code := commands.CodeOf(err)
	if temporary, known := errors.AsType[fault.Temporary](err); known {
		w.Header().Set("Retry-After", strconv.Itoa(wholeSeconds(temporary.Wait)))
	} else if code == fault.Unavailable {
		w.Header().Set("Retry-After", "1")
	}
	if refusals[code].status >= http.StatusInternalServerError {
		a.Log.ErrorContext(r.Context(), "request failed", "code", code, "error", err)
	}
}

func wholeSeconds(d time.Duration) int { return int((d + time.Second - 1) / time.Second) }
