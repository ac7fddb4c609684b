package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/test/apitest"
)

// bound compares the refresh of a device that has a key with that of one that has none, on the same accounts.
// Signing each DPoP proof takes from the same cores, as a phone's would not.
func (r *rig) bound(ctx context.Context) error {
	keys, tokens := make([]*deviceKey, *active), make([]string, *active)
	if _, err := each(ctx, *active, func(i int) error {
		keys[i] = newDeviceKey()
		got, err := r.signInFrom(caller{r.accounts[i].from, keys[i]}, r.accounts[i].phone)
		tokens[i] = got.RefreshToken
		return err
	}); err != nil {
		return err
	}
	return r.compareWithRefresh(ctx, "bound refresh", func(i int) error {
		var got answer
		err := callFrom(caller{r.accounts[i].from, keys[i]}, http.MethodPost, r.url+apitest.RefreshPath, "",
			`{"refreshToken":"`+tokens[i]+`"}`, &got)
		tokens[i] = got.RefreshToken
		return err
	})
}

// deviceKey encodes its header once, to leave the cores to the service.
type deviceKey struct {
	private *ecdsa.PrivateKey
	header  string
}

var encode = base64.RawURLEncoding.EncodeToString

func newDeviceKey() *deviceKey {
	key := apitest.NewKey()
	header, _, _ := strings.Cut(key.Proof("", "", ""), ".")
	return &deviceKey{key.Private.(*ecdsa.PrivateKey), header}
}

func (k *deviceKey) proof(method, url string) string {
	text := k.header + "." + encode(fmt.Appendf(nil, `{"jti":%q,"htm":%q,"htu":%q,"iat":%d}`, rand.Text(), method, url, time.Now().Unix()))
	signature, _ := jwt.SigningMethodES256.Sign(text, k.private) // the service would refuse an empty one
	return text + "." + encode(signature)
}

// compareWithRefresh runs another refresh in turns with the API's plain one. Neither changes its address.
func (r *rig) compareWithRefresh(ctx context.Context, name string, refresh func(account int) error) error {
	const turns = 4
	defer func(usual int) { r.moving = usual }(r.moving)
	r.moving = 0
	var rates [2]float64
	for turn := range 2 * turns {
		which := (turn + 1) / 2 % 2 // plain, other, other, plain, so that a drift counts against both
		load, err := r.cycle(ctx, name, *active, []func(int) error{r.refreshOne, refresh}[which])
		if err != nil {
			return err
		}
		rates[which] += load.rate() / turns
	}
	say(name, "%.0f/s = %.2f of the API's %.0f/s", rates[1], rates[1]/rates[0], rates[0])
	return nil
}
