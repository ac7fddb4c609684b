package admin

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/mux"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

const longestDenial = 366 * 24 * time.Hour

var (
	notOneSource = words.Key("staff.not_one_source")
	notANetwork  = words.Key("staff.not_a_network")
)

func readSource(f web.FieldErrors, form wire.Source) (source defence.Source) {
	address, device := strings.TrimSpace(form.IPAddress), strings.Trim(form.DeviceID, " \t\r\n")
	f.Check((address == "") != (device == ""), web.BodyField, notOneSource)
	f.MaxLength("deviceId", device, web.MaxClientID)
	if address == "" {
		return defence.Source{DeviceID: device}
	}
	source, err := defence.ParseNetwork(address)
	f.Check(err == nil, "ipAddress", notANetwork)
	return source
}

func readBan(f web.FieldErrors, form wire.Ban) (defence.Source, time.Duration) {
	return readSource(f, form.Source), f.Seconds("seconds", strconv.Itoa(form.Seconds), time.Minute, longestDenial, 0)
}

func (a *API) previewDenial(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form wire.Source
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.NoParameters(r)
	source := readSource(f, form)
	if err := f.Err(); err != nil {
		return err
	}
	ctx, wanted, cancel := web.WaitUpTo(w, r, replayTime)
	defer cancel()
	access := events.AdminAccessed{Operation: events.PreviewDenial, Sought: events.Private(source.String()),
		Parameters: events.Parameters{events.DeniedBy: string(source.Kind())}}
	return audited(ctx, a, w, by, access, func() (wire.Reach, error) {
		reach, err := a.ReadModels.Reach(wanted, source)
		if err == nil && by.Desk != nil {
			reach.NeedsApproval, err = a.Requests.DenialNeedsApproval(wanted, by, source)
		}
		return reach, err
	})
}

func (a *API) addDenial(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form wire.NewDenial
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.NoParameters(r)
	change := readChange(f, r, by, form.Reason)
	source, life := readBan(f, form.Ban)
	f.Check(strings.TrimSpace(form.Reason) != "", "reason", web.Required)
	if err := f.Err(); err != nil {
		return err
	}
	ctx, _, cancel := web.WaitUpTo(w, r, replayTime)
	defer cancel()
	denial, replayed, err := a.Requests.Deny(ctx, change, source, life)
	if err != nil {
		return err
	}
	if replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	return web.OK(w, denial)
}

func (a *API) listDenials(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var (
		source defence.Source
		after  id.Denial
	)
	f, access := web.FieldErrors{}, events.AdminAccessed{Operation: events.ListDenials}
	p := f.Parameters(r, "ipAddress", "deviceId", "limit", "cursor")
	if asked := (wire.Source{IPAddress: p["ipAddress"], DeviceID: p["deviceId"]}); asked != (wire.Source{}) {
		source = readSource(f, asked)
		access.Sought, access.Parameters = events.Private(source.String()), events.Parameters{events.DeniedBy: string(source.Kind())}
	}
	limit := f.Number("limit", p["limit"], 1, web.MaxPageSize, web.MaxPageSize)
	if f.OptionalGUID("cursor", p["cursor"], &after); f.Err() != nil {
		return f
	}
	return audited(r.Context(), a, w, by, access, func() (wire.Page[wire.Denial], error) {
		denials, err := a.ReadModels.Denials(r.Context(), after)
		if source != (defence.Source{}) {
			denials = slices.DeleteFunc(denials, func(d wire.Denial) bool { return !projections.SourceOf(d.Source).Overlaps(source) })
		}
		return web.PageOf(denials, limit, func(d wire.Denial) string { return d.ID.String() }), err
	})
}

func (a *API) removeDenial(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form struct {
		Reason string `json:"reason"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	var denial id.Denial
	f := web.FieldErrors{}
	f.NoParameters(r)
	f.RequiredGUID("denialId", mux.Vars(r)["denialId"], &denial)
	change := readChange(f, r, by, form.Reason)
	if err := f.Err(); err != nil {
		return err
	}
	removed, err := a.Defences.RemoveDenial(r.Context(), change, denial)
	if err != nil {
		return err
	}
	return web.OK(w, removed)
}
