package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

// broker asks, polls and spends on the rig's replica. Its customers answer on another.
type broker struct{ url, ownersURL, credentials, token string }

type customer struct {
	id    id.User
	token string
	key   apitest.Passkey
}

var payment = apitest.Payment("1250.50")

// approvals times an owner's answer on its way to a client that waits on another replica, and weighs an account that has given many.
func (r *rig) approvals(ctx context.Context) error {
	const waiting, rounds = 200, 5
	password, err := r.stores.Clients.Add(ctx, "broker", clients.Holding(clients.Approvals))
	if err != nil {
		return err
	}
	other, err := r.secondReplica(ctx)
	defer other.stop()
	if err != nil {
		return err
	}
	var got answer
	b := broker{url: r.url, ownersURL: other.url, credentials: "client_id=broker&client_secret=" + password.Reveal()}
	if err := call(http.MethodPost, r.url+"/oauth/token", "", b.credentials+"&grant_type=client_credentials", &got); err != nil {
		return err
	}
	b.token = got.OAuthToken
	customers := make([]customer, waiting+1)
	enrol := func(i int) error { return r.enrol(&customers[i], fmt.Sprintf("+7916%07d", i)) }
	if _, err := each(ctx, len(customers), enrol); err != nil {
		return err
	}

	// Each owner answers within four seconds, and is asked again at once, so that nearly all of the polls are open at any time.
	heard := sample{times: make([]time.Duration, waiting*rounds)}
	all, err := drive(ctx, waiting, len(heard.times), false, func(i int) (err error) {
		heard.times[i], err = b.pay(&customers[i%waiting], time.Second+rand.N(3*time.Second))
		return err
	})
	if err != nil {
		return err
	}
	say("approval to its waiting client", "%s, max %s, of %d, at %.0f/s with %d waiting", heard.latency(), heard.percentile(100),
		len(heard.times), all.rate(), waiting)
	return r.weighState(ctx, b, &customers[waiting])
}

// secondReplica shares the first one's settings, except its addresses.
func (r *rig) secondReplica(ctx context.Context) (*rig, error) {
	api, apiErr := machine.FreePort()
	ops, opsErr := machine.FreePort()
	listen, opsListen := fmt.Sprint("127.0.0.1:", api), fmt.Sprint("127.0.0.1:", ops)
	other := &rig{dir: r.dir, db: r.db, env: r.env, url: "http://" + listen, opsURL: "http://" + opsListen}
	if err := errors.Join(apiErr, opsErr); err != nil {
		return other, err
	}
	return other, other.restart(ctx, "--listen", listen, "--ops-listen", opsListen)
}

// enrol makes a new account, since its first device is trusted, and adds a passkey.
func (r *rig) enrol(c *customer, phone string) (err error) {
	if c.token, err = r.signIn(phone); err != nil {
		return err
	}
	var got answer
	c.key = authenticator
	return errors.Join(c.id.UnmarshalText([]byte(apitest.Claims(c.token).Subject)),
		call(http.MethodPost, r.url+apitest.MePath+"/passkeys/options", c.token, "", &got),
		call(http.MethodPost, r.url+apitest.MePath+"/passkeys", c.token, c.key.Create(got.options()), nil))
}

// pay has one approval asked for, given and spent. It returns the time from just before her answer is sent until the client has its token.
func (b broker) pay(c *customer, thinks time.Duration) (time.Duration, error) {
	var (
		asked, shown answer
		poll         errgroup.Group
		heardAt      time.Time
	)
	form := apitest.Form("scope", "openid", "login_hint", c.id.String(), "authorization_details", payment).Encode()
	err := errors.Join(call(http.MethodPost, b.url+"/oauth/bc-authorize", "", b.credentials+"&"+form, &asked),
		call(http.MethodGet, b.ownersURL+apitest.MePath+"/approvals", c.token, "", &shown))
	if err != nil || len(shown.Items) != 1 {
		return 0, errors.Join(err, fmt.Errorf("%d approvals wait", len(shown.Items)))
	}
	poll.Go(func() error {
		defer func() { heardAt = time.Now() }()
		form := apitest.Form("grant_type", "urn:openid:params:grant-type:ciba", "auth_req_id", asked.AuthRequestID).Encode()
		return call(http.MethodPost, b.url+"/oauth/token", "", b.credentials+"&"+form, nil)
	})
	time.Sleep(thinks)
	approval := "/approvals/" + shown.Items[0].ID
	proof, sentAt := c.key.Sign(shown.Items[0].PasskeyOptions), time.Now()
	if err := errors.Join(call(http.MethodPost, b.ownersURL+apitest.MePath+approval, c.token, proof, nil), poll.Wait()); err != nil {
		return 0, err
	}
	err = call(http.MethodPost, b.url+"/api/internal/v1"+approval+"/spend", b.token, `{"authorizationDetails":`+payment+`}`, nil)
	return heardAt.Sub(sentAt), err
}

// weighState measures what a snapshot holds, before it is sealed.
func (r *rig) weighState(ctx context.Context, b broker, c *customer) error {
	var given int
	for _, goal := range []int{0, 10, 100, 1000} {
		for ; given < goal; given++ {
			if _, err := b.pay(c, 0); err != nil {
				return err
			}
		}
		u, _, err := r.newJournal().Read(ctx, journal.Request{User: c.id})
		if err != nil {
			return err
		}
		state, err := u.Base()
		if err != nil {
			return err
		}
		say(fmt.Sprint("  state after ", given, " approvals"), "%d bytes", len(state))
	}
	return nil
}
