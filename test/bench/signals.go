package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/test/apitest"
)

const (
	receivers     = 10
	revokedNumber = "+79140000001"
)

// signals times a revocation until the last of the receivers has it, but for the one that hangs.
func (r *rig) signals(ctx context.Context) (err error) {
	ctx, stop := context.WithCancel(ctx)
	heard := make(chan string, receivers)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		if about := subjectOf(request); request.URL.Path == "/0" {
			hang(ctx, request)
		} else if about.Session.ID != "" { // the other signal is about all sessions
			heard <- about.Session.ID
		}
	}))
	defer server.Close()
	defer stop()
	urls := make([]string, receivers)
	for i := range urls {
		urls[i] = fmt.Sprint(server.URL, "/", i)
	}
	remove, err := r.addStreams(ctx, urls...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	admin, err := r.admin(ctx)
	if err != nil {
		return err
	}
	return r.idleAndUnderLoad(ctx, "receivers", func() (time.Duration, error) { return r.revokeUntilHeard(ctx, admin, heard, receivers-1) })
}

func (r *rig) addStreams(ctx context.Context, urls ...string) (remove func() error, err error) {
	_, err = r.stores.Clients.Add(ctx, "receiver", clients.Holding(clients.Signals))
	for _, url := range urls {
		err = errors.Join(err, r.stores.Receivers.AddStream(ctx, &relay.Stream{
			ID: id.SignalStream(uuid.New()), Client: "receiver", Status: relay.StreamEnabled, PushURL: url,
		}))
	}
	return func() error { return r.stores.Clients.Remove(ctx, "receiver") }, err
}

type subject struct {
	User    struct{ Sub string }
	Session struct{ ID string }
}

func subjectOf(request *http.Request) subject {
	var claims struct {
		jwt.RegisteredClaims
		Subject subject `json:"sub_id"`
	}
	body, _ := io.ReadAll(request.Body)
	_, _, _ = jwt.NewParser().ParseUnverified(string(body), &claims) // a blank subject fails the measurement
	return claims.Subject
}

func hang(ctx context.Context, request *http.Request) {
	select {
	case <-request.Context().Done():
	case <-ctx.Done():
	}
}

// revokeUntilHeard returns the time from a revoke's answer until its session's id has been heard so many times.
func (r *rig) revokeUntilHeard(ctx context.Context, admin *apiclient.Client, heard <-chan string, times int) (time.Duration, error) {
	token, err := r.signIn(revokedNumber)
	if err != nil {
		return 0, err
	}
	who := apitest.Claims(token)
	if err := apiclient.Change(ctx, admin, "/users/"+who.Subject+"/sessions/revoke", struct{}{}); err != nil {
		return 0, err
	}
	return timed(func() error {
		for range times {
			select {
			case session := <-heard:
				if session != who.FamilyID {
					return errors.New("a signal came twice, or for another session")
				}
			case <-time.After(10 * time.Second):
				return errors.New("a receiver never heard")
			}
		}
		return nil
	})
}
