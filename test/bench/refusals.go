package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/phone"
)

const refusedUsers = 20_000

// refusals times a revocation until a receiver has it, which refuses the signals of many other users and hangs on one.
func (r *rig) refusals(ctx context.Context) (err error) {
	ctx, stop := context.WithCancel(ctx)
	var (
		healthy, hanging atomic.Value
		tries            atomic.Int64
		heard            = make(chan string, 1)
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		about := subjectOf(request)
		if about.Session.ID == "" { // it is about all sessions
			return
		}
		switch hanging.CompareAndSwap(nil, about.User.Sub); about.User.Sub {
		case healthy.Load():
			heard <- about.Session.ID
		case hanging.Load():
			hang(ctx, request)
		default:
			tries.Add(1)
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	defer server.Close()
	defer stop()
	remove, err := r.addStreams(ctx, server.URL)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	userID, err := r.stores.Vault.Enrol(ctx, revokedNumber)
	if healthy.Store(userID.String()); err != nil {
		return err
	}
	if err := errors.Join(r.revokeNewUsers(ctx, refusedUsers+1), r.awaitRefused(ctx)); err != nil {
		return err
	}
	admin, err := r.admin(ctx)
	if err != nil {
		return err
	}
	began, triesBefore := time.Now(), tries.Load()
	err = r.idleAndUnderLoad(ctx, "a refusing receiver", func() (time.Duration, error) { return r.revokeUntilHeard(ctx, admin, heard, 1) })
	say("  its refusals meanwhile", "%.0f/s, for %d users", float64(tries.Load()-triesBefore)/time.Since(began).Seconds(), refusedUsers)
	return err
}

func (r *rig) revokeNewUsers(ctx context.Context, n int) error {
	j := r.newJournal()
	_, err := each(ctx, n, func(i int) error {
		number := phone.Number(fmt.Sprintf("+7916%07d", i))
		userID, err := r.stores.Vault.Enrol(ctx, number)
		if err != nil {
			return err
		}
		signIn, sid := device(0, phoneOf(i))
		history := append([]events.Event{&events.UserRegistered{Phone: events.Private(number)}}, signIn...)
		revoked := &events.SessionRevoked{SessionID: sid, UserID: userID, Reason: events.UserLogout, By: userID}
		return appendTo(ctx, j, userID, append(history, revoked))
	})
	return err
}

func (r *rig) awaitRefused(ctx context.Context) error {
	return until(ctx, func() (done bool) {
		queued := r.db.QueryRow(ctx, `select count(*) > $1 from deliveries where starts_with(receiver, 'stream/')`, refusedUsers)
		return queued.Scan(&done) == nil && done
	})
}
