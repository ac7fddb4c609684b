package relay

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/sealedrows"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// StreamStatus is what a receiver has asked of its stream.
type StreamStatus string

// A paused stream keeps its signals for later, and a disabled one keeps none.
const (
	StreamEnabled  StreamStatus = "enabled"
	StreamPaused   StreamStatus = "paused"
	StreamDisabled StreamStatus = "disabled"
)

// StreamStatuses lists every StreamStatus.
var StreamStatuses = []StreamStatus{StreamEnabled, StreamPaused, StreamDisabled}

// Stream is a client's subscription to Shared Signals.
type Stream struct {
	ID     id.SignalStream `json:"id"`
	Client string          `json:"client"`
	// Requested is nil if it takes every type of signal.
	Requested []string `json:"requested"`
	// PushURL is empty if the client polls. Authorization is the header that it wants with each push.
	PushURL       string       `json:"pushUrl,omitempty"`
	Authorization string       `json:"authorization,omitempty"`
	Description   string       `json:"description,omitempty"`
	Status        StreamStatus `json:"status"`
	Reason        string       `json:"reason,omitempty"`
}

// Delivered returns the types of signal that it gets.
func (s *Stream) Delivered() []string {
	return slices.DeleteFunc(slices.Clone(SignalTypes), func(kind string) bool { return !s.takes(kind) })
}

func (s *Stream) takes(kind string) bool {
	return s.Requested == nil || slices.Contains(s.Requested, kind)
}

func streamName(client string, stream id.SignalStream) string {
	return streamNames + client + "/" + stream.String()
}

func (s *Stream) name() string { return streamName(s.Client, s.ID) }

func (s *Stream) width() int {
	if s.Status == StreamPaused || s.PushURL == "" {
		return 0
	}
	return usualWidth
}

func (s *Stream) lettersOf(e events.Stored) (all []letter) {
	for _, signal := range signalsOf(e) {
		if s.Status != StreamDisabled && s.takes(signal.Type) {
			which := signal.Type + signal.Facts.Credential
			if signal.Type == SessionRevokedSignal && signal.Session.IsZero() && !signal.User.IsZero() {
				which += "all"
			}
			signal.ID, signal.Cause = derivedID(e.ID, s.name()+which), e.ID
			l := s.letterOf(signal)
			if signal.Type == AccountEnabledSignal {
				signal.ID, signal.Type = derivedID(signal.ID, "amends"), AccountDisabledSignal
				l.amends = new(s.letterOf(signal))
			}
			all = append(all, l)
		}
	}
	return all
}

func (s *Stream) withoutEvent(probe id.Event, state string) letter {
	if s.Status == StreamDisabled {
		return letter{}
	}
	return s.letterOf(token.Signal{ID: probe, Cause: probe, Type: VerificationSignal, Stream: s.ID, Facts: token.SignalFacts{State: state}})
}

func (s *Stream) letterOf(signal token.Signal) letter {
	urgent := signal.Type == SessionRevokedSignal || disables(signal)
	return letter{id: signal.ID, signal: signal, urgent: urgent, send: func(ctx context.Context, f *forwarding, _ bool) error {
		header := http.Header{"Content-Type": {"application/secevent+jwt"}, "Accept": {"application/json"}}
		if s.Authorization != "" {
			header.Set("Authorization", s.Authorization)
		}
		signed, err := f.Tokens.IssueSignal(ctx, s.Client, signal)
		if err != nil {
			return err
		}
		return post(ctx, s.PushURL, header, []byte(signed), refusesSignal)
	}}
}

func disables(signal token.Signal) bool {
	return signal.Type == AccountDisabledSignal || signal.Type == AccountPurgedSignal
}

// refusesSignal follows RFC 8935. Keys and credentials can be renewed, and a 400 without an error may be a proxy's.
func refusesSignal(a answer) bool {
	temporary := []string{"", "invalid_key", "authentication_failed", "access_denied"}
	return a.status == http.StatusBadRequest && !slices.Contains(temporary, a.Code)
}

// Streams returns the streams that a client has made.
func (r Receivers) Streams(ctx context.Context, client string) ([]*Stream, error) {
	all, err := r.named(ctx, streamNames+client+"/")
	streams := make([]*Stream, len(all))
	for i, one := range all {
		streams[i] = one.Stream
	}
	return streams, err
}

// Stream fails with fault.NotFound unless the client has it.
func (r Receivers) Stream(ctx context.Context, client string, stream id.SignalStream) (*Stream, error) {
	row, err := r.load(ctx, streamName(client, stream))
	return row.Value.Stream, err
}

// StreamsPerClient is how many one client may have.
const StreamsPerClient = 10

// ErrTooManyStreams means that a client has StreamsPerClient already.
var ErrTooManyStreams = errors.New("too many streams")

// AddStream starts one, with the events that the relay reads from now on.
func (r Receivers) AddStream(ctx context.Context, s *Stream) error {
	var commit pgx.Batch
	row := r.underNewest(receiverRow{ID: s.name(), Value: registered{Stream: s}})
	commit.Queue(`select from clients where id = $1 for no key update`, s.Client) // so that parallel requests count each other's
	commit.Queue(`insert into receivers select $1, $2, $3 where (select count(*) from receivers where client = $4) < $5 returning id`,
		row.ID, row.Under, r.table().Seal(row), s.Client, StreamsPerClient).QueryRow(func(added pgx.Row) error { return added.Scan(nil) })
	err := r.DB.InBatch(ctx, &commit)
	if errors.Is(err, pgx.ErrNoRows) {
		return ErrTooManyStreams
	}
	return err
}

// ChangeStream stores what change makes of a stream, unless that fails.
func (r Receivers) ChangeStream(ctx context.Context, client string, stream id.SignalStream, change func(*Stream) error) (*Stream, error) {
	row, err := r.load(ctx, streamName(client, stream))
	if err != nil {
		return nil, err
	}
	if err := change(row.Value.Stream); err != nil {
		return nil, err
	}
	if err = r.table().Replace(ctx, r.underNewest(row)); errors.Is(err, sealedrows.ErrChanged) {
		return nil, fault.ConcurrencyConflict
	} else if err == nil && row.Value.Stream.Status == StreamDisabled {
		_, err = r.DB.Exec(ctx, `delete from deliveries where receiver = $1`, row.ID)
	} else if err == nil {
		err = r.retryNow(ctx, row.ID)
	}
	return row.Value.Stream, err
}

// RemoveStream also drops what waits in it.
func (r Receivers) RemoveStream(ctx context.Context, client string, stream id.SignalStream) error {
	return r.remove(ctx, streamName(client, stream))
}

// RemoveStreamsBeyond removes those that a client could no longer make, since it has lost the scope or the push host.
func (r Receivers) RemoveStreamsBeyond(ctx context.Context, client clients.Client) (removed []id.SignalStream, _ error) {
	streams, err := r.Streams(ctx, client.ID)
	for _, s := range streams {
		if err == nil && (!clients.Grants(client.Scopes, clients.Signals) || s.PushURL != "" && !client.MayPushTo(s.PushURL)) {
			removed, err = append(removed, s.ID), r.RemoveStream(ctx, client.ID, s.ID)
		}
	}
	return removed, err
}

// Verify queues a signal that echoes a state.
func (r Receivers) Verify(ctx context.Context, s *Stream, state string) error {
	_, err := r.addProbe(ctx, s.name(), state)
	return err
}
