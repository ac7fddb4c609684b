// Code generated from api/openapi.yaml by `go test ./api -update`. DO NOT EDIT.

package public

import (
	"encoding/json"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/wire"
)

var requestSignInRoute = web.Operation[signInInput]{Route: wire.RequestSignInRoute, Read: func(c *web.Call) (in signInInput, err error) {
	var body struct {
		PhoneNumber string      `json:"phoneNumber"`
		DeviceToken secret.Text `json:"deviceToken"`
	}
	err = web.Decode(c.R, &body)
	in.PhoneNumber = c.Invalid.Phone(body.PhoneNumber, c.Country)
	in.DeviceToken = body.DeviceToken
	return in, err
}}

type signInInput struct {
	PhoneNumber                 phone.Number
	DeviceToken                 secret.Text
	PinCode                     secret.Text
	Password                    secret.Text
	SignInConfirmationRequestID string
	ConfirmationCode            secret.Text
	FirstName                   string
	ReferrerURL                 string
	SecondFactorToken           secret.Text
	TOTPCode                    secret.Text
	RecoveryCode                secret.Text
	Credential                  json.RawMessage
}

var confirmSignInRoute = web.Operation[signInInput]{Route: wire.ConfirmSignInRoute, Read: func(c *web.Call) (in signInInput, err error) {
	var body struct {
		PhoneNumber                 string      `json:"phoneNumber"`
		DeviceToken                 secret.Text `json:"deviceToken"`
		PinCode                     secret.Text `json:"pinCode"`
		Password                    secret.Text `json:"password"`
		SignInConfirmationRequestID string      `json:"signInConfirmationRequestId"`
		ConfirmationCode            secret.Text `json:"confirmationCode"`
		FirstName                   string      `json:"firstName"`
		ReferrerURL                 string      `json:"referrerUrl"`
	}
	err = web.Decode(c.R, &body)
	in.PhoneNumber = c.Invalid.Phone(body.PhoneNumber, c.Country)
	in.DeviceToken = body.DeviceToken
	in.PinCode = body.PinCode
	in.Password = body.Password
	in.SignInConfirmationRequestID = body.SignInConfirmationRequestID
	in.ConfirmationCode = body.ConfirmationCode
	in.FirstName = c.Invalid.Line("firstName", body.FirstName, 128)
	in.ReferrerURL = c.Invalid.Line("referrerUrl", body.ReferrerURL, 64)
	return in, err
}}

var verifySignInPasswordRoute = web.Operation[signInInput]{Route: wire.VerifySignInPasswordRoute, Read: func(c *web.Call) (in signInInput, err error) {
	var body struct {
		PhoneNumber string      `json:"phoneNumber"`
		Password    secret.Text `json:"password"`
		DeviceToken secret.Text `json:"deviceToken"`
	}
	err = web.Decode(c.R, &body)
	in.PhoneNumber = c.Invalid.Phone(body.PhoneNumber, c.Country)
	c.Invalid.Check(body.Password != "", "password", web.Required)
	in.Password = body.Password
	in.DeviceToken = body.DeviceToken
	return in, err
}}

var confirmSecondFactorRoute = web.Operation[signInInput]{Route: wire.ConfirmSecondFactorRoute, Read: func(c *web.Call) (in signInInput, err error) {
	var body struct {
		SecondFactorToken secret.Text `json:"secondFactorToken"`
		TOTPCode          secret.Text `json:"totpCode"`
		RecoveryCode      secret.Text `json:"recoveryCode"`
		DeviceToken       secret.Text `json:"deviceToken"`
	}
	err = web.Decode(c.R, &body)
	c.Invalid.Check(body.SecondFactorToken != "", "secondFactorToken", web.Required)
	in.SecondFactorToken = body.SecondFactorToken
	in.TOTPCode = body.TOTPCode
	in.RecoveryCode = body.RecoveryCode
	in.DeviceToken = body.DeviceToken
	return in, err
}}

var getPasskeyRequestOptionsRoute = web.Operation[web.NoInput]{Route: wire.GetPasskeyRequestOptionsRoute, Read: func(c *web.Call) (in web.NoInput, err error) {
	return in, err
}}

var signInByPasskeyRoute = web.Operation[signInInput]{Route: wire.SignInByPasskeyRoute, Read: func(c *web.Call) (in signInInput, err error) {
	var body struct {
		Credential  json.RawMessage `json:"credential"`
		DeviceToken secret.Text     `json:"deviceToken"`
	}
	err = web.Decode(c.R, &body)
	in.Credential = body.Credential
	in.DeviceToken = body.DeviceToken
	return in, err
}}

var stepUpRoute = web.Operation[signInInput]{Route: wire.StepUpRoute, Read: func(c *web.Call) (in signInInput, err error) {
	var body struct {
		Credential                  json.RawMessage `json:"credential"`
		TOTPCode                    secret.Text     `json:"totpCode"`
		RecoveryCode                secret.Text     `json:"recoveryCode"`
		PinCode                     secret.Text     `json:"pinCode"`
		Password                    secret.Text     `json:"password"`
		SignInConfirmationRequestID string          `json:"signInConfirmationRequestId"`
		ConfirmationCode            secret.Text     `json:"confirmationCode"`
	}
	err = web.DecodeStrictly(c.R, &body)
	in.Credential = body.Credential
	in.TOTPCode = body.TOTPCode
	in.RecoveryCode = body.RecoveryCode
	in.PinCode = body.PinCode
	in.Password = body.Password
	in.SignInConfirmationRequestID = body.SignInConfirmationRequestID
	in.ConfirmationCode = body.ConfirmationCode
	return in, err
}}

var refreshRoute = web.Operation[refreshInput]{Route: wire.RefreshRoute, Read: func(c *web.Call) (in refreshInput, err error) {
	var body struct {
		RefreshToken secret.Text `json:"refreshToken"`
	}
	err = web.Decode(c.R, &body)
	in.RefreshToken = body.RefreshToken
	return in, err
}}

type refreshInput struct {
	RefreshToken secret.Text
}

var signOutRoute = web.Operation[signOutInput]{Route: wire.SignOutRoute, Read: func(c *web.Call) (in signOutInput, err error) {
	var body struct {
		AllDevices   web.OptionalBool `json:"allDevices"`
		RefreshToken secret.Text      `json:"refreshToken"`
	}
	err = web.Decode(c.R, &body)
	in.AllDevices = bool(body.AllDevices)
	in.RefreshToken = body.RefreshToken
	return in, err
}}

type signOutInput struct {
	AllDevices   bool
	RefreshToken secret.Text
}
