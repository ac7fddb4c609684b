package gateway

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
)

func TestVerifyApprovalRefusesEachFlaw(t *testing.T) {
	s := startScripted(t, false)
	if _, err := s.VerifyApproval(t.Context(), ""); !errors.Is(err, ErrStale) {
		t.Errorf("before the first sync: %v", err)
	}
	s.answerPoll(http.StatusOK, feedPage{Cursor: "1"})
	verify := func(signer, kid, typ string, changes jwt.MapClaims) error {
		claims := jwt.MapClaims{
			"iss": issuer, "aud": "pin:approvals", "sub": guid, "nbf": epoch.Unix() + 5, "exp": epoch.Unix() + 1,
			"approval_id": "1", "authorization_details": []Act{{Type: Action, Text: "Close my account"}},
		}
		maps.Copy(claims, changes)
		_, err := s.VerifyApproval(t.Context(), s.sign(signer, map[string]any{"alg": "ES256", "typ": typ, "kid": kid}, claims))
		return err
	}
	const typ = "approval+jwt"
	s.published.Store(&[]string{"a", "b"})
	if err := verify("b", "b", typ, nil); err != nil {
		t.Errorf("a good token by a new key: %v", err)
	}
	flaws := map[string]error{
		"signature": verify("b", "a", typ, nil), "kid": verify("a", "c", typ, nil), "typ": verify("a", "a", "at+jwt", nil),
	}
	for _, change := range []jwt.MapClaims{
		{"iss": "https://other.test"}, {"aud": "pin"}, {"sub": ""}, {"exp": epoch.Unix()}, {"exp": nil}, {"nbf": epoch.Unix() + 6},
		{"approval_id": ""}, {"authorization_details": nil}, {"authorization_details": []Act{{}, {}}},
	} {
		flaws[fmt.Sprint(change)] = verify("a", "a", typ, change)
	}
	for flaw, err := range flaws {
		if !errors.Is(err, ErrInvalid) {
			t.Errorf("%s: got %v", flaw, err)
		}
	}
}

func TestSpendSendsNothingWithoutAnIDAUserAndAKey(t *testing.T) {
	id := strings.Repeat("a", 64)
	for _, spending := range []Spending{
		{ApprovalID: id + "/../other", UserID: guid, IdempotencyKey: "1"},
		{ApprovalID: id, IdempotencyKey: "1"},
		{ApprovalID: id, UserID: guid},
		{ApprovalID: id, UserID: guid, IdempotencyKey: " "},
	} {
		_, err := new(Gateway).Spend(t.Context(), spending)
		if refusal, _ := errors.AsType[Refusal](err); refusal.Code != "ValidationError" {
			t.Errorf("%+v: got %v", spending, err)
		}
	}
}

func TestOnlyTheServicesVerdictEndsASpending(t *testing.T) {
	for status, body := range map[int]string{
		200: `{}`, 403: `{"code": "FORBIDDEN"}`, 404: `<h1>Not found</h1>`,
		409: `{"code": "CONCURRENCY_CONFLICT"}`, 503: `{"code": "UNAVAILABLE"}`,
	} {
		answer := httptest.NewRecorder()
		answer.WriteHeader(status)
		fmt.Fprint(answer, body)
		if _, err := readSpent(answer.Result()); err == nil || errors.As(err, new(Refusal)) {
			t.Errorf("%d %s: got %v", status, body, err)
		}
	}
}
