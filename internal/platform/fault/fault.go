// Package fault names the refusals that callers see. Any other error is internal.
package fault

import (
	"strings"
	"time"
)

// Code is a refusal, spelt as in the API.
type Code string

// The API's error codes.
const (
	Validation               Code = "ValidationError"
	SignInFailed             Code = "IDENTITY_SIGN_IN_FAILED"
	ConfirmationInvalid      Code = "IDENTITY_CONFIRMATION_INVALID"
	ConfirmationExpired      Code = "IDENTITY_CONFIRMATION_EXPIRED"
	ConfirmationExhausted    Code = "IDENTITY_CONFIRMATION_EXHAUSTED"
	TwoFactorRequired        Code = "IDENTITY_TWO_FACTOR_REQUIRED"
	UserBlocked              Code = "IDENTITY_USER_BLOCKED"
	UserLockedOut            Code = "IDENTITY_USER_LOCKED_OUT"
	RefreshInvalid           Code = "IDENTITY_REFRESH_INVALID"
	ReauthenticationRequired Code = "IDENTITY_REAUTHENTICATION_REQUIRED"
	UserNotFound             Code = "IDENTITY_USER_NOT_FOUND"
	SessionNotFound          Code = "IDENTITY_SESSION_NOT_FOUND"
	PhoneTaken               Code = "IDENTITY_PHONE_TAKEN"
	PhoneUnreachable         Code = "IDENTITY_PHONE_UNREACHABLE"
	SecondFactorRequired     Code = "IDENTITY_SECOND_FACTOR_REQUIRED"
	StrongFactorNeeded       Code = "IDENTITY_STRONG_FACTOR_NEEDED"
	PasskeyLimit             Code = "IDENTITY_PASSKEY_LIMIT"
	LegalHold                Code = "IDENTITY_LEGAL_HOLD"
	OnProbation              Code = "IDENTITY_ON_PROBATION"
	SourceDenied             Code = "IDENTITY_SOURCE_DENIED"
	DPoPInvalid              Code = "IDENTITY_DPOP_INVALID"
	DPoPNonceRequired        Code = "IDENTITY_DPOP_NONCE_REQUIRED"
	UndoIncomplete           Code = "IDENTITY_UNDO_INCOMPLETE"
	ApprovalRequired         Code = "IDENTITY_APPROVAL_REQUIRED"
	ApprovalClosed           Code = "IDENTITY_APPROVAL_CLOSED"
	ApprovalSpent            Code = "IDENTITY_APPROVAL_SPENT"
	ApprovalMismatch         Code = "IDENTITY_APPROVAL_MISMATCH"
	ApprovalUnwanted         Code = "IDENTITY_APPROVAL_UNWANTED"
	AccountChanged           Code = "IDENTITY_ACCOUNT_CHANGED"
	RequestClosed            Code = "IDENTITY_REQUEST_CLOSED"
	ConcurrencyConflict      Code = "CONCURRENCY_CONFLICT"
	IdempotencyKeyReused     Code = "IDEMPOTENCY_KEY_REUSED"
	CursorExpired            Code = "CURSOR_EXPIRED"
	Unauthorized             Code = "UNAUTHORIZED"
	Forbidden                Code = "FORBIDDEN"
	NotFound                 Code = "NOT_FOUND"
	MethodNotAllowed         Code = "METHOD_NOT_ALLOWED"
	BodyTooLarge             Code = "PAYLOAD_TOO_LARGE"
	RateLimited              Code = "RATE_LIMITED"
	Unavailable              Code = "UNAVAILABLE"
	Internal                 Code = "INTERNAL"
)

func (c Code) Error() string { return string(c) }

// Words spells the code for a sentence, such as "user locked out".
func (c Code) Words() string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(string(c), "IDENTITY_"), "_", " "))
}

// RetryAfter adds how long the refusal will last.
func (c Code) RetryAfter(wait time.Duration) error { return Temporary{c, wait} }

// Temporary is a refusal that ends by itself.
type Temporary struct {
	Code Code
	Wait time.Duration
}

func (t Temporary) Error() string { return string(t.Code) }
func (t Temporary) Unwrap() error { return t.Code }
