package main

import (
	"context"
	"errors"
	"net/http"

	"pin.internal/identity/test/apitest"
)

var authenticator = apitest.Passkey{Domain: "bench.test", Origin: "https://bench.test"}

func (a answer) options() []byte { return []byte(`{"publicKey":` + string(a.PublicKey) + `}`) }

// passkey times both requests of a sign-in on a known device, and the signing, which shares the service's cores.
func (r *rig) passkey(ctx context.Context) error {
	if err := r.restart(ctx, "--probation=0"); err != nil { // else a new device could not add its passkey
		return err
	}
	keys, devices := make([]apitest.Passkey, *active), make([]string, *active)
	if _, err := each(ctx, *active, func(i int) error {
		var got answer
		keys[i] = authenticator
		token, err := r.signIn(r.accounts[i].phone)
		return errors.Join(err, call(http.MethodPost, r.url+apitest.MePath+"/passkeys/options", token, "", &got),
			call(http.MethodPost, r.url+apitest.MePath+"/passkeys", token, keys[i].Create(got.options()), nil))
	}); err != nil {
		return err
	}
	load, err := r.cycle(ctx, "passkey", *active, func(i int) error {
		var got answer
		err := errors.Join(call(http.MethodPost, r.url+apitest.PasskeyPath+"/options", "", "", &got),
			call(http.MethodPost, r.url+apitest.PasskeyPath, "", `{"deviceToken":"`+devices[i]+`",`+keys[i].Sign(got.options())[1:], &got))
		devices[i] = got.DeviceToken
		return err
	})
	if err == nil {
		r.sayRate("passkey challenge and sign-in", load)
	}
	return err
}
