package admin

import (
	"slices"
	"strings"

	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

// The seconds for which a denial may last.
const shortestDenial, longestDenial = 60, 366 * 24 * 60 * 60

func readSource(c *web.Call, given wire.Source) defence.Source {
	address, device := strings.TrimSpace(given.IPAddress), strings.Trim(given.DeviceID, " \t\r\n")
	c.Invalid.Check((address == "") != (device == ""), web.BodyField, words.Key("staff.not_one_source"))
	c.Invalid.MaxLength("deviceId", device, web.MaxClientID)
	if address == "" {
		return defence.Source{DeviceID: device}
	}
	source, err := defence.ParseNetwork(address)
	c.Invalid.Check(err == nil, "ipAddress", words.Key("staff.not_a_network"))
	return source
}

type denial struct {
	denialInput
	source defence.Source
	after  id.Denial
}

func denialOf(c *web.Call, in denialInput) denial {
	return denial{denialInput: in, source: readSource(c, wire.Source{IPAddress: in.IPAddress, DeviceID: in.DeviceID})}
}

// noteSource puts a source into the audit as personal data, which parameters are not.
func noteSource(c *web.Call, source defence.Source) {
	c.Access.Sought, c.Access.Parameters = events.Private(source.String()), events.Parameters{events.DeniedBy: string(source.Kind())}
}

func (a *API) previewDenial(c *web.Call, in denial) (wire.Reach, error) {
	noteSource(c, in.source)
	wanted := c.Allow(replayTime)
	reach, err := a.ReadModels.Reach(wanted, in.source)
	if err == nil && c.Admin.Desk != nil {
		reach.NeedsApproval, err = a.Requests.DenialNeedsApproval(wanted, c.Admin, in.source)
	}
	return reach, err
}

func (a *API) addDenial(c *web.Call, in denial) (*wire.Denial, error) {
	c.Allow(replayTime)
	added, replayed, err := a.Requests.Deny(c.Ctx, changeOf(c, in.IdempotencyKey, in.Reason), in.source, in.Seconds)
	c.MarkReplay(replayed && err == nil)
	return added, err
}

func denialQueryOf(c *web.Call, in denialInput) denial {
	q := denial{denialInput: in}
	if in.IPAddress != "" || in.DeviceID != "" {
		q = denialOf(c, in)
	}
	c.Invalid.OptionalGUID("cursor", in.Cursor, &q.after)
	return q
}

func (a *API) listDenials(c *web.Call, q denial) (wire.Page[wire.Denial], error) {
	c.Access.Parameters = nil // they may hold an address, which must be erasable
	denials, err := a.ReadModels.Denials(c.Ctx, q.after)
	if q.source != (defence.Source{}) {
		noteSource(c, q.source)
		denials = slices.DeleteFunc(denials, func(d wire.Denial) bool { return !projections.SourceOf(d.Source).Overlaps(q.source) })
	}
	return web.PageOf(denials, q.Limit, func(d wire.Denial) string { return d.ID.String() }), err
}

func checkRemoval(c *web.Call, in denialInput) denialInput {
	checkReason(c, "reason", in.Reason)
	return in
}

func (a *API) removeDenial(c *web.Call, in denialInput) (*wire.Denial, error) {
	return a.Defences.RemoveDenial(c.Ctx, changeOf(c, in.IdempotencyKey, in.Reason), in.DenialID)
}
