// Package demo plays an invented week, with a phishing wave in it, through the real API.
package demo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/platform/id"
)

type device struct {
	phone, platform, address, agent, id string
	tokens
}

type tokens struct {
	access, refresh string
}

// stage remembers the first error and then does nothing, so that the story reads as one.
type stage struct {
	ctx   context.Context
	url   string
	admin *apiclient.Client
	clock *Clock
	err   error
}

func (s *stage) wait(d time.Duration) { s.clock.behind.Add(-int64(d)) }

type answer struct {
	ID                          id.User `json:"id"`
	Code                        string  `json:"code"`
	SignInConfirmationRequestID string  `json:"signInConfirmationRequestId"`
	AccessToken                 struct {
		Token string `json:"token"`
	} `json:"accessToken"`
}

type form map[string]string

func (s *stage) call(d *device, method, path string, body form, wantStatus int) (got answer) {
	if s.err == nil {
		got, s.err = s.send(d, method, path, body, wantStatus)
	}
	return got
}

func (s *stage) send(d *device, method, path string, body form, wantStatus int) (got answer, _ error) {
	encoded := []byte{}
	if body != nil {
		encoded, _ = json.Marshal(body) // strings always encode
	}
	request, err := http.NewRequestWithContext(s.ctx, method, s.url+path, bytes.NewReader(encoded))
	if err != nil {
		return got, err
	}
	request.Header = http.Header{
		"User-Agent": {d.agent}, "X-Client-Platform": {d.platform}, "X-Forwarded-For": {d.address}, "X-Device-Id": {d.id},
		"Authorization": {"Bearer " + d.access}, "Cookie": {"pin:refresh=" + d.refresh},
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return got, err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&got); err != nil && !errors.Is(err, io.EOF) || response.StatusCode != wantStatus {
		return got, fmt.Errorf("the demo's %s %s got %s %s", method, request.URL.Path, response.Status, got.Code)
	}
	if got.AccessToken.Token != "" {
		cookie, _, _ := strings.Cut(response.Header.Get("Set-Cookie"), ";")
		d.tokens = tokens{got.AccessToken.Token, cmp.Or(strings.TrimPrefix(cookie, "pin:refresh="), d.refresh)}
	}
	return got, nil
}

func (s *stage) signIn(d *device, name string) id.User {
	request := s.call(d, http.MethodPost, "/api/investors/auth/request-sign-in", form{"phoneNumber": d.phone}, http.StatusOK)
	sms := s.call(d, http.MethodGet, "/dev/sms?phoneNumber="+url.QueryEscape(d.phone), nil, http.StatusOK)
	s.wait(25 * time.Second)
	s.call(d, http.MethodPost, "/api/investors/auth/confirm-sign-in", form{
		"phoneNumber": d.phone, "firstName": name,
		"signInConfirmationRequestId": request.SignInConfirmationRequestID, "confirmationCode": sms.Code,
	}, http.StatusOK)
	return s.call(d, http.MethodGet, "/api/investors/me", nil, http.StatusOK).ID
}

func (s *stage) tryPin(d *device, pin string, wantStatus int) {
	s.call(d, http.MethodPost, "/api/investors/auth/confirm-sign-in", form{"phoneNumber": d.phone, "pinCode": pin}, wantStatus)
}

func (s *stage) setPin(d *device, pin string) {
	s.call(d, http.MethodPut, "/api/investors/me/pin-code", form{"pinCode": pin}, http.StatusNoContent)
}

func (s *stage) setEmail(d *device, email string) {
	s.call(d, http.MethodPatch, "/api/investors/me", form{"email": email}, http.StatusOK)
}

func (s *stage) refresh(d *device, wantStatus int) {
	s.call(d, http.MethodPost, "/api/v1/auth/refresh", nil, wantStatus)
}

func (s *stage) signOut(d *device) {
	s.refresh(d, http.StatusOK)
	s.call(d, http.MethodPost, "/api/v1/auth/sign-out", nil, http.StatusNoContent)
}

func (s *stage) revoke(user id.User, reason string) {
	if s.err == nil {
		s.err = apiclient.Change(s.ctx, s.admin, "/users/"+user.String()+"/sessions/revoke", form{"reason": reason})
	}
}
