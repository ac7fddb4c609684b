package process

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	. "pin.internal/identity/test/apitest"
)

// person uses one account through any replica, and remembers what was acknowledged.
type person struct {
	t        *testing.T
	phone    string
	random   *rand.Rand
	replicas []*Client
	admin    Header
	answers  *answerCounts

	userID   string
	signedIn []string
	revoked  []Device
}

type answerCounts struct{ all, failed, slowest atomic.Int64 }

// send lets only the contract's answers through: those expected, its failures, and none from a dead replica.
func (p *person) send(request func(*Client) *Response, on *Client, expected ...string) *Response {
	began := time.Now()
	answer := request(on)
	p.answers.all.Add(1)
	switch outcome := answer.Outcome(); {
	case slices.Contains(expected, outcome):
	case outcome == "0":
		p.answers.failed.Add(1)
		time.Sleep(10 * time.Millisecond) // a client's back-off
	case outcome == "UNAVAILABLE" || outcome == "INTERNAL" && expected[0] == "204":
		p.answers.failed.Add(1)
		p.answers.slowest.Store(max(p.answers.slowest.Load(), int64(time.Since(began))))
		time.Sleep(10 * time.Millisecond)
	default:
		p.t.Errorf("%s; want one of %v", answer, expected)
	}
	return answer
}

func (p *person) anyReplica() *Client { return p.replicas[p.random.IntN(len(p.replicas))] }

func (p *person) visit() {
	const invalid, exhausted = "IDENTITY_CONFIRMATION_INVALID", "IDENTITY_CONFIRMATION_EXHAUSTED"
	ticket := p.send(func(c *Client) *Response { return c.AskForCode(p.phone) }, p.anyReplica(), "200")
	if ticket.Status != 200 {
		return
	}
	code, tries := p.anyReplica().CodeOf(p.phone, ticket), 2
	if p.random.IntN(4) == 0 {
		code, tries = code.Wrong(), 7
	}
	confirms := AtOnce(tries, func(i int) *Response {
		return p.send(func(c *Client) *Response { return c.Confirm(code.Form()) }, p.replicas[i%len(p.replicas)], "200", invalid, exhausted)
	})
	if tally := Tally(confirms); tally["200"] > 1 || tally[invalid] > 4 {
		p.t.Errorf("one code got %v", tally)
	}
	if i := slices.IndexFunc(confirms, func(r *Response) bool { return r.Status == 200 }); i >= 0 {
		p.useAndEnd(confirms[i].Device(p.phone))
	}
}

func (p *person) useAndEnd(d Device) {
	p.userID, p.signedIn = d.UserID, append(p.signedIn, d.SessionID)
	if answer := p.send(func(c *Client) *Response { return c.TryRefresh(d) }, p.anyReplica(), "200"); answer.Status == 200 {
		d = answer.Device(p.phone)
	}
	var ended *Response
	if p.random.IntN(2) == 0 {
		ended = p.send(func(c *Client) *Response { return c.SignOut(d, "") }, p.anyReplica(), "204")
	} else {
		body := `{"followRotation": true, "sessionId": "` + d.SessionID + `"}`
		ended = p.send(func(c *Client) *Response { return c.Revoke(d.UserID, body, p.admin) }, p.anyReplica(), "200")
	}
	if ended.Status/100 == 2 {
		p.revoked = append(p.revoked, d)
	}
}
