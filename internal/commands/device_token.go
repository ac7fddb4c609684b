package commands

import (
	"crypto/rand"
	"slices"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// Visitor is whoever tries to sign in.
type Visitor struct {
	Attempt user.Attempt
	// DeviceTokens are all that they hold. A browser may hold those of several accounts.
	DeviceTokens []secret.Text
}

// A device token is random, and the account keeps only its digest. So not even the service's keys can forge one.
func deviceOf(token secret.Text) id.KnownDevice { return id.Digest([]byte(token)) }

// arrive completes the attempt, with a token for the case that the device is new.
func (v Visitor) arrive() Visitor {
	for _, token := range v.DeviceTokens {
		v.Attempt.Shown = append(v.Attempt.Shown, deviceOf(token))
	}
	fresh := secret.Text(rand.Text())
	v.Attempt.Family, v.Attempt.NewDevice, v.DeviceTokens = id.NewFamily(), deviceOf(fresh), append(slices.Clip(v.DeviceTokens), fresh)
	return v
}

func (v Visitor) tokenOf(device id.KnownDevice) secret.Text {
	return v.DeviceTokens[slices.IndexFunc(v.DeviceTokens, func(token secret.Text) bool { return deviceOf(token) == device })]
}
