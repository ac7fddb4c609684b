// Code generated from api/openapi.yaml by `go test ./api -update`. DO NOT EDIT.

package account

import (
	"encoding/json"
	"github.com/gorilla/mux"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/wire"
)

var getProfileRoute = web.Operation[web.NoInput]{Route: wire.GetProfileRoute, Read: func(c *web.Call) (in web.NoInput, err error) {
	return in, err
}}

var updateProfileRoute = web.Operation[updateProfileInput]{Route: wire.UpdateProfileRoute, Read: func(c *web.Call) (in updateProfileInput, err error) {
	var body struct {
		FirstName   string `json:"firstName"`
		Email       string `json:"email"`
		PhoneNumber string `json:"phoneNumber"`
	}
	err = web.Decode(c.R, &body)
	in.FirstName = body.FirstName
	in.Email = body.Email
	in.PhoneNumber = body.PhoneNumber
	return in, err
}}

type updateProfileInput struct {
	FirstName   string
	Email       string
	PhoneNumber string
}

var closeAccountRoute = web.Operation[web.NoInput]{Route: wire.CloseAccountRoute, Read: func(c *web.Call) (in web.NoInput, err error) {
	return in, err
}}

var requestPhoneChangeRoute = web.Operation[requestPhoneChangeInput]{Route: wire.RequestPhoneChangeRoute, Read: func(c *web.Call) (in requestPhoneChangeInput, err error) {
	var body struct {
		PhoneNumber string `json:"phoneNumber"`
	}
	err = web.Decode(c.R, &body)
	in.PhoneNumber = c.Invalid.Phone(body.PhoneNumber, c.Country)
	return in, err
}}

type requestPhoneChangeInput struct {
	PhoneNumber phone.Number
}

var confirmPhoneChangeRoute = web.Operation[confirmPhoneChangeInput]{Route: wire.ConfirmPhoneChangeRoute, Read: func(c *web.Call) (in confirmPhoneChangeInput, err error) {
	var body struct {
		SignInConfirmationRequestID string      `json:"signInConfirmationRequestId"`
		ConfirmationCode            secret.Text `json:"confirmationCode"`
	}
	err = web.Decode(c.R, &body)
	c.Invalid.Require("signInConfirmationRequestId", body.SignInConfirmationRequestID)
	in.SignInConfirmationRequestID = body.SignInConfirmationRequestID
	c.Invalid.Check(body.ConfirmationCode != "", "confirmationCode", web.Required)
	in.ConfirmationCode = body.ConfirmationCode
	return in, err
}}

type confirmPhoneChangeInput struct {
	SignInConfirmationRequestID string
	ConfirmationCode            secret.Text
}

var removeEmailRoute = web.Operation[web.NoInput]{Route: wire.RemoveEmailRoute, Read: func(c *web.Call) (in web.NoInput, err error) {
	return in, err
}}

var askToConfirmEmailRoute = web.Operation[web.NoInput]{Route: wire.AskToConfirmEmailRoute, Read: func(c *web.Call) (in web.NoInput, err error) {
	return in, err
}}

var setPinCodeRoute = web.Operation[setPinCodeInput]{Route: wire.SetPinCodeRoute, Read: func(c *web.Call) (in setPinCodeInput, err error) {
	var body struct {
		PinCode secret.Text `json:"pinCode"`
	}
	err = web.Decode(c.R, &body)
	in.PinCode = c.Invalid.NewPinCode(body.PinCode)
	return in, err
}}

type setPinCodeInput struct {
	PinCode secret.Text
}

var setPasswordRoute = web.Operation[setPasswordInput]{Route: wire.SetPasswordRoute, Read: func(c *web.Call) (in setPasswordInput, err error) {
	var body struct {
		Password secret.Text `json:"password"`
	}
	err = web.Decode(c.R, &body)
	in.Password = c.Invalid.NewPassword(body.Password)
	return in, err
}}

type setPasswordInput struct {
	Password secret.Text
}

var setTwoFactorRoute = web.Operation[setTwoFactorInput]{Route: wire.SetTwoFactorRoute, Read: func(c *web.Call) (in setTwoFactorInput, err error) {
	var body struct {
		Enabled *bool `json:"enabled"`
	}
	err = web.Decode(c.R, &body)
	c.Invalid.Check(body.Enabled != nil, "enabled", web.Required)
	in.Enabled = body.Enabled != nil && *body.Enabled
	return in, err
}}

type setTwoFactorInput struct {
	Enabled bool
}

var offerTotpRoute = web.Operation[web.NoInput]{Route: wire.OfferTOTPRoute, Read: func(c *web.Call) (in web.NoInput, err error) {
	return in, err
}}

var confirmTotpRoute = web.Operation[confirmTotpInput]{Route: wire.ConfirmTOTPRoute, Read: func(c *web.Call) (in confirmTotpInput, err error) {
	var body struct {
		Code         secret.Text `json:"code"`
		KeepPasskeys []string    `json:"keepPasskeys"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.Invalid.Check(body.Code != "", "code", web.Required)
	in.Code = body.Code
	in.KeepPasskeys = body.KeepPasskeys
	return in, err
}}

type confirmTotpInput struct {
	Code         secret.Text
	KeepPasskeys []string
}

var setStrongSignInRoute = web.Operation[setStrongSignInInput]{Route: wire.SetStrongSignInRoute, Read: func(c *web.Call) (in setStrongSignInInput, err error) {
	var body struct {
		Enabled      *bool    `json:"enabled"`
		KeepPasskeys []string `json:"keepPasskeys"`
		KeepTOTP     bool     `json:"keepTotp"`
	}
	err = web.DecodeStrictly(c.R, &body)
	c.Invalid.Check(body.Enabled != nil, "enabled", web.Required)
	in.Enabled = body.Enabled != nil && *body.Enabled
	in.KeepPasskeys = body.KeepPasskeys
	in.KeepTOTP = body.KeepTOTP
	return in, err
}}

type setStrongSignInInput struct {
	Enabled      bool
	KeepPasskeys []string
	KeepTOTP     bool
}

var getPasskeyCreationOptionsRoute = web.Operation[web.NoInput]{Route: wire.GetPasskeyCreationOptionsRoute, Read: func(c *web.Call) (in web.NoInput, err error) {
	return in, err
}}

var addPasskeyRoute = web.Operation[passkeyInput]{Route: wire.AddPasskeyRoute, Read: func(c *web.Call) (in passkeyInput, err error) {
	var body struct {
		Credential json.RawMessage `json:"credential"`
		Name       string          `json:"name"`
	}
	err = web.Decode(c.R, &body)
	in.Credential = body.Credential
	in.Name = c.Invalid.Line("name", body.Name, 128)
	return in, err
}}

type passkeyInput struct {
	Credential json.RawMessage
	Name       string
	PasskeyID  string
}

var listPasskeysRoute = web.Operation[web.NoInput]{Route: wire.ListPasskeysRoute, Read: func(c *web.Call) (in web.NoInput, err error) {
	return in, err
}}

var renamePasskeyRoute = web.Operation[passkeyInput]{Route: wire.RenamePasskeyRoute, Read: func(c *web.Call) (in passkeyInput, err error) {
	var body struct {
		Name string `json:"name"`
	}
	err = web.Decode(c.R, &body)
	in.PasskeyID = mux.Vars(c.R)["passkeyId"]
	in.Name = c.Invalid.Line("name", body.Name, 128)
	c.Invalid.Require("name", in.Name)
	return in, err
}}

var removePasskeyRoute = web.Operation[passkeyInput]{Route: wire.RemovePasskeyRoute, Read: func(c *web.Call) (in passkeyInput, err error) {
	in.PasskeyID = mux.Vars(c.R)["passkeyId"]
	return in, err
}}

var listDevicesRoute = web.Operation[web.NoInput]{Route: wire.ListDevicesRoute, Read: func(c *web.Call) (in web.NoInput, err error) {
	return in, err
}}

var exportAccountRoute = web.Operation[web.NoInput]{Route: wire.ExportAccountRoute, Read: func(c *web.Call) (in web.NoInput, err error) {
	return in, err
}}

var endDeviceRoute = web.Operation[deviceInput]{Route: wire.EndDeviceRoute, Read: func(c *web.Call) (in deviceInput, err error) {
	c.Invalid.GUID("sessionId", mux.Vars(c.R)["sessionId"], &in.SessionID)
	return in, err
}}

type deviceInput struct {
	SessionID id.Session
}

var trustDeviceRoute = web.Operation[deviceInput]{Route: wire.TrustDeviceRoute, Read: func(c *web.Call) (in deviceInput, err error) {
	c.Invalid.GUID("sessionId", mux.Vars(c.R)["sessionId"], &in.SessionID)
	return in, err
}}

var disownDeviceRoute = web.Operation[deviceInput]{Route: wire.DisownDeviceRoute, Read: func(c *web.Call) (in deviceInput, err error) {
	c.Invalid.GUID("sessionId", mux.Vars(c.R)["sessionId"], &in.SessionID)
	return in, err
}}

var listApprovalsRoute = web.Operation[web.NoInput]{Route: wire.ListApprovalsRoute, Read: func(c *web.Call) (in web.NoInput, err error) {
	return in, err
}}

var giveApprovalRoute = web.Operation[giveApprovalInput]{Route: wire.GiveApprovalRoute, Read: func(c *web.Call) (in giveApprovalInput, err error) {
	var body struct {
		Credential json.RawMessage `json:"credential"`
		TOTPCode   secret.Text     `json:"totpCode"`
		PinCode    secret.Text     `json:"pinCode"`
		Password   secret.Text     `json:"password"`
	}
	err = web.DecodeStrictly(c.R, &body)
	in.ID = c.Invalid.ApprovalID(mux.Vars(c.R)["id"])
	in.Credential = body.Credential
	in.TOTPCode = body.TOTPCode
	in.PinCode = body.PinCode
	in.Password = body.Password
	return in, err
}}

type giveApprovalInput struct {
	ID         id.Approval
	Credential json.RawMessage
	TOTPCode   secret.Text
	PinCode    secret.Text
	Password   secret.Text
}

var declineApprovalRoute = web.Operation[declineApprovalInput]{Route: wire.DeclineApprovalRoute, Read: func(c *web.Call) (in declineApprovalInput, err error) {
	c.ReadQuery("unasked")
	in.ID = c.Invalid.ApprovalID(mux.Vars(c.R)["id"])
	in.Unasked = web.OneOf(c.Invalid, "unasked", c.Query["unasked"], []string{"true", "false"})
	return in, err
}}

type declineApprovalInput struct {
	ID      id.Approval
	Unasked string
}
