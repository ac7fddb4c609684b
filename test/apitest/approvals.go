package apitest

import (
	"fmt"
	"slices"

	"pin.internal/identity/internal/wire"
)

// Payment returns the authorization_details of one to Anna.
func Payment(amount string) string {
	return `[{"type":"payment","amount":"` + amount + `","currency":"EUR",` +
		`"payee":{"name":"Anna Schmidt","account":"DE89 3704 0044 0532 0130 00"}}]`
}

// Asked is an approval that a client has asked for from its server.
type Asked struct {
	RequestID string `json:"auth_req_id"`
	ID        string `json:"approval_id"`
	ExpiresIn int    `json:"expires_in"`
}

// TryAsk is CIBA's first request.
func (c *Client) TryAsk(by RelyingParty, userID, details string, more ...string) *Response {
	return c.AsApp(by, "/oauth/bc-authorize", append([]string{"scope", "openid", "login_hint", userID, "authorization_details", details},
		more...)...)
}

// Ask wants it taken.
func (c *Client) Ask(by RelyingParty, userID, details string, more ...string) Asked {
	return As[Asked](c.TryAsk(by, userID, details, more...).Want(200))
}

// Poll waits for the answer for so many seconds.
func (c *Client) Poll(by RelyingParty, asked Asked, seconds int) *Response {
	form := Form("grant_type", "urn:openid:params:grant-type:ciba", "auth_req_id", asked.RequestID)
	return c.Do("POST", "/oauth/token", form.Encode(), FormType, Basic(by.ID, by.Secret), Header{"Prefer", fmt.Sprint("wait=", seconds)})
}

// Approvals returns those that wait on a device.
func (c *Client) Approvals(d Device) []wire.Approval {
	return As[wire.List[wire.Approval]](c.Do("GET", MePath+"/approvals", "", Bearer(d.Access)).Want(200)).Items
}

// TryGive sends one proof.
func (c *Client) TryGive(d Device, approval, proof string) *Response {
	return c.Post(d, "approvals/"+approval, proof)
}

// Signed returns a passkey's proof for an approval that waits on a device.
func (c *Client) Signed(d Device, approval string, p *Passkey) string {
	all := c.Approvals(d)
	return p.Sign(all[slices.IndexFunc(all, func(a wire.Approval) bool { return a.ID.String() == approval })].PasskeyOptions)
}

// Decline takes what follows the id, such as ?unasked=true.
func (c *Client) Decline(d Device, approval, query string) *Response {
	return c.Do("DELETE", MePath+"/approvals/"+approval+query, "", Bearer(d.Access))
}

// Spend takes a machine token.
func (c *Client) Spend(token, approval, details string, headers ...Header) *Response {
	return c.Do("POST", "/api/internal/v1/approvals/"+approval+"/spend", `{"authorizationDetails":`+details+`}`,
		append(headers, Bearer(token))...)
}
