package signals

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/internal/words"
)

const (
	maxText      = 512
	maxHeader    = 4096
	maxRequested = 50
)

var (
	tooManyStreams = words.Key("staff.too_many_streams").WithNumber("limit", relay.StreamsPerClient)
	tooManyTypes   = words.Key("staff.too_many_types").WithNumber("limit", maxRequested)
	hostNotAllowed = words.Key("staff.host_not_allowed")
	notTheSame     = words.Key("staff.not_the_same")
)

type delivery struct {
	Method        string `json:"method"`
	URL           string `json:"endpoint_url"`
	Authorization string `json:"authorization_header,omitempty"`
}

// configuration is both the request and the answer. A field that is nil was left out.
type configuration struct {
	ID          string          `json:"stream_id"`
	Issuer      string          `json:"iss"`
	Audience    json.RawMessage `json:"aud"`
	Supported   []string        `json:"events_supported"`
	Delivered   []string        `json:"events_delivered"`
	Requested   []string        `json:"events_requested,omitzero"`
	Delivery    *delivery       `json:"delivery"`
	Description *string         `json:"description,omitempty"`
}

func (a *API) configurationOf(s *relay.Stream) configuration {
	audience, _ := json.Marshal([]string{s.Client}) // strings always encode
	c := configuration{
		ID: s.ID.String(), Issuer: a.Tokens.Issuer, Audience: audience, Supported: relay.SignalTypes, Delivered: s.Delivered(),
		Requested: s.Requested, Delivery: &delivery{byPush, s.PushURL, s.Authorization},
	}
	if s.PushURL == "" {
		c.Delivery = &delivery{Method: byPoll, URL: a.urlOf(pollPath + c.ID)}
	}
	if s.Description != "" {
		c.Description = &s.Description
	}
	return c
}

// apply takes over the fields that a receiver may set.
func (a *API) apply(ctx context.Context, f web.FieldErrors, form configuration, s *relay.Stream) error {
	if form.Requested != nil {
		f.Check(len(form.Requested) <= maxRequested, "events_requested", tooManyTypes)
		s.Requested = web.MapAll(form.Requested, func(t string) string { return f.Line("events_requested", t, maxText) })
	}
	if form.Description != nil {
		s.Description = f.Line("description", *form.Description, maxText)
	}
	if form.Delivery == nil {
		return f.Err()
	}
	f.Check(form.Delivery.Method != "", "delivery.method", web.Required)
	if s.PushURL, s.Authorization = "", ""; web.OneOf(f, "delivery.method", form.Delivery.Method, []string{byPush, byPoll}) != byPush {
		return f.Err()
	}
	client, err := a.Clients.Find(ctx, s.Client)
	s.PushURL = f.Line("delivery.endpoint_url", form.Delivery.URL, maxHeader)
	s.Authorization = f.Line("delivery.authorization_header", form.Delivery.Authorization, maxHeader)
	f.Check(client.MayPushTo(s.PushURL), "delivery.endpoint_url", words.WithList(hostNotAllowed, "hosts", client.PushHosts))
	return cmp.Or(err, f.Err())
}

// audit must succeed before a change.
func (a *API) audit(ctx context.Context, operation events.Operation, s *relay.Stream) error {
	return a.Audit.ByMachine(ctx, s.Client, events.AdminAccessed{Operation: operation, Parameters: parametersOf(s)})
}

// parametersOf keeps only the host of a URL, as the rest may be a secret.
func parametersOf(s *relay.Stream) events.Parameters {
	parameters := events.Parameters{"stream": s.ID.String(), "status": string(s.Status), "pushTo": clients.OriginOf(s.PushURL)}
	maps.DeleteFunc(parameters, func(_, value string) bool { return value == "" })
	return parameters
}

func (a *API) addStream(w http.ResponseWriter, r *http.Request, client string) error {
	var form configuration
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	ctx, f, s := r.Context(), web.FieldErrors{}, &relay.Stream{ID: id.SignalStream(uuid.New()), Client: client, Status: relay.StreamEnabled}
	others, err := a.Relay.Receivers.Streams(ctx, client)
	f.Check(len(others) < relay.StreamsPerClient, web.BodyField, tooManyStreams)
	if err := cmp.Or(err, a.apply(ctx, f, form, s)); err != nil {
		return err
	}
	if err = a.audit(ctx, events.AddStream, s); err == nil {
		err = a.Relay.Receivers.AddStream(ctx, s)
	}
	if errors.Is(err, relay.ErrTooManyStreams) { // a parallel request has got in first
		refused := events.AdminAccessed{Operation: events.AddStream, Parameters: parametersOf(s), Refusal: fault.Validation}
		_ = a.Audit.ByMachine(ctx, client, refused) // the attempt is on record already
		return web.FieldErrors{web.BodyField: tooManyStreams}
	} else if err != nil {
		return err
	}
	return web.WriteJSON(w, http.StatusCreated, "application/json", a.configurationOf(s))
}

func (a *API) readStreams(w http.ResponseWriter, r *http.Request, client string) error {
	if query := r.URL.Query(); query.Has("stream_id") {
		s, err := a.stream(r.Context(), client, query.Get("stream_id"))
		if err != nil {
			return err
		}
		return web.OK(w, a.configurationOf(s))
	}
	all, err := a.Relay.Receivers.Streams(r.Context(), client)
	if err != nil {
		return err
	}
	return web.OK(w, web.MapAll(all, a.configurationOf))
}

// change audits and stores what edit makes of a stream.
func (a *API) change(ctx context.Context, client, named string, edit func(*relay.Stream) error) (*relay.Stream, error) {
	stream, err := streamID(named)
	if err != nil {
		return nil, err
	}
	return a.Relay.Receivers.ChangeStream(ctx, client, stream, func(s *relay.Stream) error {
		if err := edit(s); err != nil {
			return err
		}
		return a.audit(ctx, events.ChangeStream, s)
	})
}

// changeStream keeps what a PATCH leaves out, and clears what a PUT does.
func (a *API) changeStream(w http.ResponseWriter, r *http.Request, client string) error {
	var form configuration
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	s, err := a.change(r.Context(), client, form.ID, func(s *relay.Stream) error {
		f := form.differences(a.configurationOf(s), client)
		if r.Method == http.MethodPut {
			s.Requested, s.PushURL, s.Authorization, s.Description = nil, "", "", ""
		}
		return a.apply(r.Context(), f, form, s)
	})
	if err != nil {
		return err
	}
	return web.OK(w, a.configurationOf(s))
}

// differences finds the service's own fields that a request repeats wrongly.
func (c configuration) differences(from configuration, client string) web.FieldErrors {
	same := func(given, own []string) bool {
		return given == nil || slices.Equal(slices.Sorted(slices.Values(given)), slices.Sorted(slices.Values(own)))
	}
	f, audience := web.FieldErrors{}, []string{client}
	f.Check(c.Issuer == "" || c.Issuer == from.Issuer, "iss", notTheSame)
	f.Check(c.Audience == nil || string(c.Audience) == `"`+client+`"` ||
		json.Unmarshal(c.Audience, &audience) == nil && same(audience, []string{client}), "aud", notTheSame)
	f.Check(same(c.Supported, from.Supported), "events_supported", notTheSame)
	f.Check(same(c.Delivered, from.Delivered), "events_delivered", notTheSame)
	return f
}

func (a *API) removeStream(w http.ResponseWriter, r *http.Request, client string) error {
	s, err := a.stream(r.Context(), client, r.URL.Query().Get("stream_id"))
	if err == nil {
		err = a.audit(r.Context(), events.RemoveStream, s)
	}
	if err != nil {
		return err
	}
	return web.NoContent(w, a.Relay.Receivers.RemoveStream(r.Context(), client, s.ID))
}
