package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const pin = "739154"

// pinOwner signs in by PIN on a device that her account knows.
type pinOwner struct {
	from               caller
	phone, deviceToken string
	accessToken        string
}

// enrolPinOwners has each set a PIN and use it once.
func (r *rig) enrolPinOwners(ctx context.Context) error {
	r.pinOwners = make([]pinOwner, 8*connections)
	_, err := each(ctx, len(r.pinOwners), func(i int) error {
		o := &r.pinOwners[i]
		o.from, o.phone = caller{Device: phoneOf(i)}, fmt.Sprintf("+7915%07d", i)
		got, err := r.signInFrom(o.from, o.phone)
		if o.deviceToken = got.DeviceToken; err != nil {
			return err
		}
		err = callFrom(o.from, http.MethodPut, r.url+"/api/investors/me/pin-code", got.AccessToken.Token, `{"pinCode":"`+pin+`"}`, nil)
		return cmp.Or(err, r.signInByPin(i))
	})
	return err
}

func (r *rig) signInByPin(i int) error {
	var got answer
	o := &r.pinOwners[i]
	err := callFrom(o.from, http.MethodPost, r.url+"/api/investors/auth/confirm-sign-in", "",
		fmt.Sprintf(`{"phoneNumber":%q,"pinCode":%q,"deviceToken":%q}`, o.phone, pin, o.deviceToken), &got)
	o.accessToken = got.AccessToken.Token
	return err
}

func (r *rig) stepUpByPin(i int) error {
	o := r.pinOwners[i]
	return callFrom(o.from, http.MethodPost, r.url+"/api/v1/auth/step-up", o.accessToken, `{"pinCode":"`+pin+`"}`, nil)
}

func (r *rig) pin(ctx context.Context) error {
	if err := r.enrolPinOwners(ctx); err != nil {
		return err
	}
	before, _ := r.tableSizes(ctx)
	signIns, err := r.cycle(ctx, "pin", len(r.pinOwners), r.signInByPin)
	if err != nil {
		return err
	}
	r.sayRate("PIN on a known device", signIns)
	after, _ := r.tableSizes(ctx) // a failure shows as a figure that makes no sense
	sayGrowth("  stored, with the old session's end", before, after, len(signIns.times))
	stepUps, err := r.cycle(ctx, "step-up", len(r.pinOwners), r.stepUpByPin)
	if err != nil {
		return err
	}
	r.sayRate("step-up by PIN", stepUps)
	return r.pinAmongStrangers(ctx)
}

// pinAmongStrangers begins once the queue for hashing is full, and fails if any owner is refused.
func (r *rig) pinAmongStrangers(ctx context.Context) error {
	const strangers, owners = 400, 8
	var (
		guessing sync.WaitGroup
		refused  atomic.Int64
	)
	flood, stop := context.WithCancel(ctx)
	defer guessing.Wait()
	defer stop()
	for i := range strangers {
		guessing.Go(func() {
			for flood.Err() == nil {
				err := call(http.MethodPost, r.url+"/api/investors/auth/confirm-sign-in", "",
					fmt.Sprintf(`{"phoneNumber":"+7916%07d","pinCode":%q}`, i, pin), nil)
				if errors.Is(err, status(http.StatusServiceUnavailable)) {
					refused.Add(1)
					time.Sleep(100 * time.Millisecond)
				}
			}
		})
	}
	if err := until(ctx, func() bool { return refused.Load() > 0 }); err != nil {
		return err
	}
	load, err := drive(ctx, owners, len(r.pinOwners), true, r.signInByPin)
	if err == nil {
		say("PIN while strangers fill the queue", "%.0f/s on %d connections, %s; %d strangers' guesses found it full",
			load.rate(), owners, load.latency(), refused.Load())
	}
	return err
}
