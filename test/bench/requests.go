package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
)

func (r *rig) refreshOne(i int) error {
	var got answer
	a := &r.accounts[i]
	a.roam(r.moving)
	err := callFrom(caller{Device: a.from}, http.MethodPost, r.url+"/api/v1/auth/refresh", "", `{"refreshToken":"`+a.refresh+`"}`, &got)
	a.refresh = got.RefreshToken
	return err
}

func (r *rig) signIn(phone string) (accessToken string, _ error) {
	got, err := r.signInFrom(caller{Device: phoneOf(0)}, phone)
	return got.AccessToken.Token, err
}

func (r *rig) signInFrom(from caller, phone string) (got answer, err error) {
	body := `{"phoneNumber":"` + phone + `"}`
	if err := callFrom(from, http.MethodPost, r.url+"/api/investors/auth/request-sign-in", "", body, &got); err != nil {
		return got, err
	}
	code, _ := r.codes.Load(phone)
	err = callFrom(from, http.MethodPost, r.url+"/api/investors/auth/confirm-sign-in", "", fmt.Sprintf(
		`{"phoneNumber":%q,"signInConfirmationRequestId":%q,"confirmationCode":%q}`, phone, got.SignInConfirmationRequestID, code), &got)
	return got, err
}

func (r *rig) refresh(ctx context.Context) error {
	if _, err := each(ctx, *active, r.refreshOne); err != nil { // fills the cache
		return err
	}
	var (
		load  sample
		lags  [2]sample
		group errgroup.Group
	)
	group.Go(func() (err error) {
		load, err = r.cycle(ctx, "refresh", *active, r.refreshOne)
		return err
	})
	for i, name := range []subscription.Name{subscription.Projector, subscription.Relay} {
		group.Go(func() (err error) {
			lags[i], err = probe(ctx, 100*time.Millisecond, func() (time.Duration, error) {
				return timed(func() error { return r.awaitReader(ctx, name) })
			})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	r.sayRate("refresh", load)
	say("  projector behind the log", "%s", lags[0].latency())
	say("  relay behind the log", "%s", lags[1].latency())
	return nil
}

func (r *rig) uncached(ctx context.Context) error {
	if err := r.restartWith(ctx, 100); err != nil {
		return err
	}
	load, err := r.cycle(ctx, "uncached", *users, r.refreshOne)
	if err == nil {
		r.sayRate("refresh, users beyond the cache", load)
	}
	return err
}

func (r *rig) signInAndOut(ctx context.Context) error {
	if _, err := each(ctx, *active, r.refreshOne); err != nil { // fills the cache
		return err
	}
	before, _ := r.tableSizes(ctx)
	signIns, signOuts, err := r.signInsAndOuts(ctx)
	if err == nil {
		r.sayRate("SMS request and confirm", signIns)
		r.sayRate("sign-out", signOuts)
		after, _ := r.tableSizes(ctx) // a failure shows as a figure that makes no sense
		sayGrowth("  stored for both", before, after, len(signIns.times))
	}
	return err
}

func (r *rig) signInsAndOuts(ctx context.Context) (signIns, signOuts sample, err error) {
	var (
		mu     sync.Mutex
		tokens []string
	)
	if signIns, err = r.cycle(ctx, "sign-in", *active, func(i int) error {
		got, err := r.signInFrom(caller{Device: r.accounts[i].from}, r.accounts[i].phone)
		mu.Lock()
		defer mu.Unlock()
		tokens = append(tokens, got.AccessToken.Token)
		return err
	}); err != nil {
		return signIns, signOuts, err
	}
	if err := r.awaitReaders(ctx); err != nil {
		return signIns, signOuts, err
	}
	signOuts, err = r.measure(ctx, "sign-out", func() (sample, error) {
		return each(ctx, len(tokens), func(i int) error { return call(http.MethodPost, r.url+"/api/v1/auth/sign-out", tokens[i], "", nil) })
	})
	return signIns, signOuts, err
}

func (r *rig) password(ctx context.Context) error {
	const people, password = 2 * connections, "correct horse battery"
	if _, err := each(ctx, people, func(i int) error {
		token, err := r.signIn(fmt.Sprintf("+7913%07d", i))
		return errors.Join(err, call(http.MethodPut, r.url+"/api/investors/me/password", token, `{"password":"`+password+`"}`, nil))
	}); err != nil {
		return err
	}
	// Bare hashing runs before and after, to even out a machine whose speed drifts.
	cores := runtime.GOMAXPROCS(0)
	hashBare := func() (sample, error) {
		return drive(ctx, cores, cores, true, func(int) error {
			argon2.IDKey([]byte(password), make([]byte, 16), 2, 19*1024, 1, 32)
			return nil
		})
	}
	before, beforeErr := hashBare()
	load, err := r.cycle(ctx, "password", people, func(i int) error {
		return call(http.MethodPost, r.url+"/api/investors/auth/confirm-sign-in", "",
			fmt.Sprintf(`{"phoneNumber":"+7913%07d","password":%q}`, i, password), nil)
	})
	after, afterErr := hashBare()
	if err := errors.Join(beforeErr, err, afterErr); err != nil {
		return err
	}
	bare := (before.rate() + after.rate()) / 2
	say("password", "%.0f/s = %.0f%% of bare Argon2id's %.0f/s, %s, peak %d MiB", load.rate(), 100*load.rate()/bare, bare, load.latency(),
		r.memory("VmHWM"))
	return nil
}

var client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 512}}

type answer struct {
	SignInConfirmationRequestID string
	RefreshToken, DeviceToken   string
	AppRefreshToken             string `json:"refresh_token"`
	PublicKey                   json.RawMessage
	AccessToken                 struct{ Token string }
	OAuthToken                  string `json:"access_token"`
	AuthRequestID               string `json:"auth_req_id"`
	Items                       []struct {
		ID             string
		PasskeyOptions json.RawMessage
	}
}

// call fails on any answer but a success, so no error is ever counted as work.
func call(method, url, bearer, body string, into *answer) error {
	return callFrom(caller{Device: phoneOf(0)}, method, url, bearer, body, into)
}

// status is that of an answer which is no success.
type status int

func (s status) Error() string { return http.StatusText(int(s)) }

// caller is a device, with its key if it has one.
type caller struct {
	events.Device
	key *deviceKey
}

func callFrom(from caller, method, url, bearer, body string, into *answer) error {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("X-Client-Platform", "android")
	request.Header.Set("User-Agent", from.UserAgent)
	request.Header.Set("X-Device-Id", from.ID)
	request.Header.Set("X-Forwarded-For", from.IPAddress)
	if strings.Contains(url, "/oauth/") {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if from.key != nil {
		request.Header.Set("DPoP", from.key.proof(method, url))
	}
	if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+bearer)
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode/100 != 2 {
		return fmt.Errorf("%s: %w %s", url, status(response.StatusCode), text)
	}
	if into == nil {
		return nil
	}
	return json.Unmarshal(text, into)
}
