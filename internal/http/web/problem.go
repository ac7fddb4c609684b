package web

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/trace"

	"pin.internal/identity/internal/auth/dpop"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

// refusals is the one mapping of errors to HTTP. The linter checks that it has every code.
var refusals = map[fault.Code]struct {
	status int
	detail words.Text
}{
	fault.Validation:               {400, words.Key("error.validation")},
	fault.SignInFailed:             {400, words.Key("error.sign_in_failed")},
	fault.ConfirmationInvalid:      {400, words.Key("error.confirmation_invalid")},
	fault.ConfirmationExpired:      {400, words.Key("error.confirmation_expired")},
	fault.ConfirmationExhausted:    {400, words.Key("error.confirmation_exhausted")},
	fault.TwoFactorRequired:        {400, words.Key("error.two_factor_required")},
	fault.SecondFactorRequired:     {400, words.Key("error.second_factor_required")},
	fault.UserBlocked:              {400, words.Key("error.user_blocked")},
	fault.UserLockedOut:            {400, words.Key("error.user_locked_out")},
	fault.PhoneUnreachable:         {400, words.Key("error.phone_unreachable")},
	fault.Unauthorized:             {401, words.Key("error.unauthorized")},
	fault.RefreshInvalid:           {401, words.Key("error.refresh_invalid")},
	fault.DPoPInvalid:              {401, words.Key("error.dpop")},
	fault.DPoPNonceRequired:        {401, words.Key("error.dpop")},
	fault.Forbidden:                {403, words.Key("error.forbidden")},
	fault.ReauthenticationRequired: {403, words.Key("error.reauthentication_required")},
	fault.OnProbation:              {403, words.Key("error.on_probation")},
	fault.SourceDenied:             {403, words.Key("error.source_denied")},
	fault.UserNotFound:             {404, words.Key("error.user_not_found")},
	fault.SessionNotFound:          {404, words.Key("error.session_not_found")},
	fault.NotFound:                 {404, words.Key("error.not_found")},
	fault.MethodNotAllowed:         {405, words.Key("error.method_not_allowed")},
	fault.PhoneTaken:               {409, words.Key("error.phone_taken")},
	fault.LegalHold:                {409, words.Key("staff.legal_hold")},
	fault.StrongFactorNeeded:       {409, words.Key("error.strong_factor_needed")},
	fault.PasskeyLimit:             {409, words.Key("error.passkey_limit")},
	fault.ApprovalClosed:           {409, words.Key("error.approval_closed")},
	fault.ApprovalSpent:            {409, words.Key("error.approval_spent")},
	fault.ApprovalMismatch:         {409, words.Key("staff.approval_mismatch")},
	fault.ApprovalUnwanted:         {429, words.Key("staff.approval_unwanted")},
	fault.ConcurrencyConflict:      {409, words.Key("error.concurrency_conflict")},
	fault.CursorExpired:            {410, words.Key("staff.cursor_expired")},
	fault.BodyTooLarge:             {413, words.Key("error.body_too_large")},
	fault.RateLimited:              {429, words.Key("error.rate_limited")},
	fault.Internal:                 {500, words.Key("error.internal")},
	fault.Unavailable:              {503, words.Key("error.unavailable")},

	fault.ApprovalRequired:     {403, words.Key("staff.approval_required")},
	fault.AccountChanged:       {409, words.Key("staff.account_changed")},
	fault.RequestClosed:        {409, words.Key("staff.request_closed")},
	fault.UndoIncomplete:       {409, words.Key("staff.undo_incomplete")},
	fault.IdempotencyKeyReused: {422, words.Key("staff.idempotency_key_reused")},
}

// Explained is a refusal with a more exact message than its code has.
type Explained struct {
	fault.Code
	Detail words.Text
}

func (e Explained) Unwrap() error { return e.Code }

// mappedCode takes a code that the fault package does not declare for an internal error.
func mappedCode(err error) fault.Code {
	code := commands.CodeOf(err)
	if _, mapped := refusals[code]; !mapped {
		return fault.Internal
	}
	return code
}

// Explain returns an error's HTTP status and English message, for a route with an error format of its own.
func Explain(err error) (status int, detail string) {
	return Status(err), detailOf(explained(err), words.English())
}

// Status returns an error's HTTP status.
func Status(err error) int { return refusals[mappedCode(explained(err))].status }

// Word returns an error's one most exact message, for a page. isExact says that it has more to say than its code.
func Word(err error, in words.Language) (_ string, isExact bool) {
	err = explained(err)
	if fields, invalid := errors.AsType[FieldErrors](err); invalid {
		return in.Say(fields[slices.Min(slices.Collect(maps.Keys(fields)))]), true
	}
	_, isExact = errors.AsType[Explained](err)
	return detailOf(err, in), isExact
}

func detailOf(err error, in words.Language) string {
	if exact, ok := errors.AsType[Explained](err); ok {
		return in.Say(exact.Detail)
	}
	if probation, ok := errors.AsType[*user.Probation](err); ok {
		return explainProbation(probation, in)
	}
	if young, ok := errors.AsType[user.YoungFactor](err); ok {
		why := words.Key("error.young_factor")
		if young.All {
			why = words.Key("error.young_factors")
		}
		return in.Say(why.With("time", in.Time(young.Until)))
	}
	return in.Say(refusals[mappedCode(err)].detail)
}

// writeProblem tells the caller an error's code. Its text goes only to the log.
func (s *Server) writeProblem(w http.ResponseWriter, r *http.Request, err error) {
	err = explained(err)
	code, in := mappedCode(err), s.Language(r)
	refusal := refusals[code]
	body := wire.Problem{
		Title: http.StatusText(refusal.status), Status: refusal.status, Code: code, Detail: detailOf(err, in),
		TraceID: trace.SpanContextFromContext(r.Context()).TraceID().String(),
	}
	if due, ok := errors.AsType[signin.SecondFactorDue](err); ok {
		body.SecondFactorToken = due.Token.Reveal()
	}
	if probation, ok := errors.AsType[*user.Probation](err); ok {
		body.Probation = wire.ProbationOf(probation)
	}
	if incomplete, ok := errors.AsType[user.UndoIncomplete](err); ok {
		body.Remaining, body.Undone = incomplete.Remaining, incomplete.Undone
	}
	if fields, invalid := errors.AsType[FieldErrors](err); invalid {
		body.Errors = map[string][]string{}
		for field, message := range fields {
			body.Errors[field] = []string{in.Say(message)}
		}
	}
	if refusal.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", dpop.SchemeOf(r.Header))
	}
	s.NoteRefusal(w, r, err)
	_ = WriteJSON(w, refusal.status, "application/problem+json", body) // strings and numbers always encode
}

// NoteRefusal says when to come back or what to bring, and logs what was the service's own fault.
func (s *Server) NoteRefusal(w http.ResponseWriter, r *http.Request, err error) {
	code := mappedCode(err)
	if temporary, known := errors.AsType[fault.Temporary](err); known {
		w.Header().Set("Retry-After", strconv.Itoa(WholeSeconds(temporary.Wait)))
	} else if code == fault.Unavailable {
		w.Header().Set("Retry-After", "1")
	}
	if lack, is := errors.AsType[lackOfScope](err); is {
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`%s error="insufficient_scope", scope=%q`, dpop.SchemeOf(r.Header), lack.wanted))
	}
	if refusal, is := errors.AsType[dpop.Refusal](err); is {
		refusal.Challenge(w.Header())
	}
	if refusals[code].status >= http.StatusInternalServerError {
		s.Log.ErrorContext(r.Context(), "request failed", "code", code, "error", err)
	}
}

// WholeSeconds rounds up.
func WholeSeconds(d time.Duration) int { return int((d + time.Second - 1) / time.Second) }
