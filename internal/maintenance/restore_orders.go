package maintenance

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/relay"
)

// repeatOrders repeats each lost order that shuts something, and leaves to a person each that opens something.
func (s Restorer) repeatOrders(ctx context.Context, by admin.Restoring, orders []recovery.Order) (leftovers []Leftover, _ error) {
	left := map[string]Leftover{} // only the last order about each subject says what is left
	for i, o := range orders {
		subject := subjectOf(o)
		isOther := func(other recovery.Order) bool { return subjectOf(other) != subject }
		earlier, later := slices.DeleteFunc(slices.Clone(orders[:i]), isOther), slices.DeleteFunc(slices.Clone(orders[i+1:]), isOther)
		leftover, repeat := s.planOrder(ctx, by, o, earlier, later)
		if left[subject] = leftover; repeat == nil || by.DryRun {
			continue
		}
		err := repeat()
		isShut := errors.Is(err, fault.NotFound) || errors.Is(err, relay.ErrNoWebhook) || errors.Is(err, relay.ErrDamagedReceiver)
		if err != nil && !isShut {
			return nil, err
		}
	}
	for _, subject := range slices.Sorted(maps.Keys(left)) {
		if left[subject].Need != "" {
			leftovers = append(leftovers, left[subject])
		}
	}
	return leftovers, nil
}

// subjectOf names what an order is about. An app's back channel and a webhook's settings count apart, as they leave other needs.
func subjectOf(o recovery.Order) string {
	switch e := o.Event.(type) {
	case *events.DenialAdded:
		return e.Denial.String()
	case *events.DenialRemoved:
		return e.Denial.String()
	case *events.ClientChanged:
		if e.Backchannel != "" {
			return e.Client + "/logouts"
		}
		return e.Client
	default:
		p := e.Access().Parameters
		if e.Access().Operation == events.UpdateWebhook {
			return "webhook/" + p["webhook"] + "/settings"
		}
		return cmp.Or(p["stream"], "webhook/"+p["webhook"])
	}
}

func is[E events.Audited](o recovery.Order) bool {
	_, ok := o.Event.(E)
	return ok
}

// planOrder returns what an order leaves to a person, and how to repeat it, if at all. The other orders are about the same subject.
func (s Restorer) planOrder(
	ctx context.Context, by admin.Restoring, o recovery.Order, earlier, later []recovery.Order,
) (_ Leftover, repeat func() error) {
	switch e := o.Event.(type) {
	case *events.DenialAdded:
		if slices.ContainsFunc(later, is[*events.DenialRemoved]) {
			return Leftover{}, nil
		}
		return Leftover{}, func() error {
			e.Comment = events.Private(by.Reason)
			return s.Journal.Audit(ctx, events.Actor{Kind: events.Operator, ID: by.Operator}, e)
		}
	case *events.DenialRemoved:
		if len(earlier) > 0 { // it was added in the lost time too, so the database never had it
			return Leftover{}, nil
		}
		return Leftover{Need: "the denial " + e.Denial.String() + " was lifted, and is back: remove it if that still holds"}, nil
	case *events.ClientChanged:
		need := "an update is only partly repeated: run `clients update` again. " +
			"If it could not work with that part, it is removed: add it again, and have it end all its sessions"
		if e.Backchannel != "" {
			need = "a change of its back channel is lost, so it may get no logouts: " +
				"have it end all its sessions, and run `clients update` again, or `add` if it is gone"
		}
		return Leftover{Client: e.Client, Need: need}, func() error { return s.narrowClient(ctx, e) }
	default:
		return s.planForReceiver(ctx, e.Access(), o.By, len(later) == 0)
	}
}

// planForReceiver is planOrder for a webhook, or for a client's signal stream.
func (s Restorer) planForReceiver(
	ctx context.Context, o events.AdminAccessed, client string, isLast bool,
) (_ Leftover, repeat func() error) {
	var stream id.SignalStream
	_ = stream.UnmarshalText([]byte(o.Parameters["stream"])) // it is zero for a webhook
	webhook := o.Parameters["webhook"]
	switch o.Operation {
	case events.AddWebhook:
		return Leftover{Need: "the webhook " + webhook + " is lost: add it again, and replay it"}, nil
	case events.UpdateWebhook:
		need := "a change of the webhook " + webhook + " is lost, so it may be paused: run `identity apply`, `webhooks resume` and `replay`"
		return Leftover{Need: need}, func() error { return s.narrowWebhook(ctx, o.Parameters) }
	case events.RotateWebhook:
		need := "the secret of the webhook " + webhook + " is lost: apply its file again, " +
			"or else run `identity webhooks rotate`, or `add` if it is gone"
		return Leftover{Need: need}, func() error {
			_, err := s.Receivers.RotateWebhook(ctx, webhook, 0)
			return err
		}
	case events.RemoveWebhook:
		return Leftover{}, func() error {
			_, err := s.Receivers.RemoveWebhook(ctx, webhook)
			return err
		}
	case events.AddStream, events.ChangeStream:
		need := "its stream " + stream.String() + " is lost, or as it was before a change, and may be paused: have its owner check it"
		return Leftover{Client: client, Need: need}, func() error {
			_, err := s.Receivers.ChangeStream(ctx, client, stream, func(stored *relay.Stream) error {
				hasMoved := clients.OriginOf(stored.PushURL) != o.Parameters["pushTo"] && stored.PushURL != ""
				wasStopped := isLast && o.Parameters["status"] != string(relay.StreamEnabled)
				if stored.Status == relay.StreamEnabled && (hasMoved || wasStopped) {
					stored.Status, stored.Reason = relay.StreamPaused, "A restore has lost a change of this stream"
				}
				return nil
			})
			return err
		}
	case events.RemoveStream:
		return Leftover{}, func() error { return s.Receivers.RemoveStream(ctx, client, stream) }
	}
	return Leftover{}, nil
}

// narrowClient takes away what an update took away. A client that is left with nothing that it could work with is removed.
func (s Restorer) narrowClient(ctx context.Context, update *events.ClientChanged) error {
	client, err := s.Clients.Update(ctx, update.Client, func(p *clients.Powers) {
		if update.Scopes != nil {
			p.NarrowScopes(clients.ParseScopes(strings.Join(update.Scopes, " ")))
		}
		keepOnly(&p.Audiences, update.Audiences)
		keepOnly(&p.RedirectURIs, update.RedirectURIs)
		keepOnly(&p.LogoutURIs, update.LogoutURIs)
		keepOnly(&p.PushHosts, update.PushHosts)
		keepOnly(&p.IDTokenClaims, update.IDTokenClaims)
		if update.Keys != nil && (p.Signs() || update.Keys[0] != "none") {
			if p.Keys = p.Keys.Only(update.Keys); !p.Signs() {
				p.Keys = clients.LostKeys()
			}
		}
		if p.FAPI = p.FAPI || update.FAPI == "true"; p.FAPI && p.IDTokenAlg != "" {
			p.IDTokenAlg = "ES256" // FAPI allows no other
		}
		if update.ACR == accesstoken.AAL2 {
			p.ACR = update.ACR
		}
		if idle, err := time.ParseDuration(update.SessionIdleTTL); err == nil {
			p.SessionIdleTTL = min(clients.Duration(idle), cmp.Or(p.SessionIdleTTL, clients.Duration(idle)))
		}
		if update.Backchannel != "" && update.Backchannel != clients.OriginOf(p.BackchannelURI) {
			p.BackchannelURI = ""
		}
	})
	switch {
	case isGone(err):
		return nil
	case errors.Is(err, clients.ErrUnworkable):
		return s.Clients.Remove(ctx, update.Client)
	case err == nil:
		_, err = s.Receivers.RemoveStreamsBeyond(ctx, client)
	}
	return err
}

// narrowWebhook stops what an update stopped. The record has only the origin of a new URL, so a webhook that has moved is paused.
func (s Restorer) narrowWebhook(ctx context.Context, update events.Parameters) error {
	_, err := s.Receivers.ChangeWebhook(ctx, update["webhook"], func(w *relay.Webhook) error {
		if w.Paused = w.Paused || update["pushTo"] != ""; update["topics"] != "" {
			keepOnly(&w.Topics, strings.Fields(update["topics"]))
		}
		return nil
	})
	return err
}

// keepOnly drops the values that an update did not give, if it gave any.
func keepOnly[Value ~string](values *[]Value, given []string) {
	if given != nil {
		*values = slices.DeleteFunc(slices.Clone(*values), func(value Value) bool { return !slices.Contains(given, string(value)) })
	}
}
