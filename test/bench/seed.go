package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/user"
)

type account struct {
	id             id.User
	phone, refresh string
	from           events.Device
}

// roam takes so many refreshes in a hundred to an address that is almost surely new, in one of a million networks.
func (a *account) roam(percent int) {
	if n := rand.Uint32(); rand.IntN(100) < percent {
		a.from.IPAddress = netip.AddrFrom4([4]byte{32 + byte(n>>28), byte(n >> 16), byte(n >> 8), byte(n)}).String()
	}
}

func (r *rig) newJournal() *journal.Journal { return r.stores.NewJournal(telemetry.NewMetrics(), 1000) }

// seed writes history straight to the log: ten events a user, one device signed out and one signed in.
func (r *rig) seed(ctx context.Context) error {
	j := r.newJournal()
	r.accounts = make([]account, *users)
	_, err := each(ctx, *users, func(i int) error {
		number := phone.Number(fmt.Sprintf("+7912%07d", i))
		userID, err := r.stores.Vault.Enrol(ctx, number)
		if err != nil {
			return err
		}
		ended, endedSID := device(3, phoneOf(i))
		current, sid := device(1, phoneOf(i))
		revoked := &events.SessionRevoked{SessionID: endedSID, UserID: userID, Reason: events.UserLogout, By: userID}
		r.accounts[i] = account{userID, number.E164(),
			token.Refresh(r.stores.Keys.Current().RefreshTokens, token.Bearer{User: userID, Session: sid}).Reveal(), phoneOf(i)}
		return appendTo(ctx, j, userID,
			slices.Concat([]events.Event{&events.UserRegistered{Phone: events.Private(number)}}, ended, []events.Event{revoked}, current))
	})
	if err != nil {
		return err
	}
	if err := r.awaitReaders(ctx); err != nil {
		return err
	}
	// The active users are spread over the whole of the history.
	rand.New(rand.NewPCG(1, 1)).Shuffle(*users, func(a, b int) { r.accounts[a], r.accounts[b] = r.accounts[b], r.accounts[a] })
	say("seeded", "%d users, %d events, %d of them active", *users, *users*10, *active)
	for _, statement := range []string{`vacuum analyze`, `checkpoint`} {
		if _, err := r.stores.DB.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// phoneOf gives each user a device of their own, and twenty users one address.
func phoneOf(i int) events.Device {
	n := i / 20
	return events.Device{
		ID: fmt.Sprintf("00000000-0000-4000-8000-%012d", i), IPAddress: fmt.Sprintf("10.%d.%d.%d", n>>11, n>>3&255, n&7),
		UserAgent: "PIN/4.2.0 (iPhone15,3; iOS 18.2; Scale/3.00)",
	}
}

func device(rotations int, from events.Device) (history []events.Event, newest id.Session) {
	request, expiry := id.NewCodeRequest(), time.Now().UTC().Add(24*time.Hour).Truncate(time.Microsecond)
	newest = id.SessionOf(id.NewFamily(), 0)
	history = []events.Event{
		&events.CodeRequested{RequestID: request, ExpiresAt: expiry, Hash: events.Private(events.CodeHash(strings.Repeat("0", 64))),
			Device: events.Private(from)},
		&events.UserSignedIn{SessionID: newest, Method: events.SMS, RequestID: request, ExpiresAt: expiry, Platform: events.IOS,
			Device: events.Private(from), Returning: true},
	}
	for range rotations {
		newest = id.Successor(newest)
		history = append(history, &events.SessionRotated{SessionID: newest, ExpiresAt: expiry})
	}
	return history, newest
}

func appendTo(ctx context.Context, j *journal.Journal, userID id.User, history []events.Event) error {
	request := journal.Request{User: userID, Actor: events.Actor{Kind: events.Anonymous}}
	_, err := j.Update(ctx, request, func(*user.User, time.Time) ([]events.Event, error) {
		return history, nil
	})
	return err
}

// refreshIn writes what a refresh does, without HTTP and without its token.
func (r *rig) refreshIn(ctx context.Context, j *journal.Journal, i int) error {
	ctx, span := tracer.Start(ctx, "refresh") // a real one's event has a trace
	defer span.End()
	a := &r.accounts[i]
	a.roam(r.moving)
	_, err := j.Update(ctx, commands.Anonymously(a.id), func(u *user.User, now time.Time) ([]events.Event, error) {
		sessions := u.ActiveSessions(now)
		last := sessions[len(sessions)-1]
		return u.Refresh(user.Presented{Session: last.ID, App: last.App, From: a.from}, endlessSessions, now)
	})
	return err
}

var (
	tracer          = sdktrace.NewTracerProvider(sdktrace.WithSampler(sdktrace.NeverSample())).Tracer("bench")
	endlessSessions = user.Policy{SessionIdleTTL: 1000 * 24 * time.Hour, SessionMaxTTL: 1000 * 24 * time.Hour}
)
