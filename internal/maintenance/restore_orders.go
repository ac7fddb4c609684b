package maintenance

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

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
	// Only the last word on a denial, a webhook or a stream says what is left.
	left := map[string]Leftover{}
	for i, o := range orders {
		about, leftover, repeat := s.planOrder(ctx, by, o, orders[:i], orders[i+1:])
		if left[about] = leftover; repeat == nil || by.DryRun {
			continue
		}
		err := repeat()
		isShut := errors.Is(err, fault.NotFound) || errors.Is(err, relay.ErrNoWebhook) || errors.Is(err, relay.ErrDamagedReceiver)
		if err != nil && !isShut {
			return nil, err
		}
	}
	for _, about := range slices.Sorted(maps.Keys(left)) {
		if left[about].Need != "" {
			leftovers = append(leftovers, left[about])
		}
	}
	return leftovers, nil
}

func (s Restorer) planOrder(
	ctx context.Context, by admin.Restoring, o recovery.Order, earlier, later []recovery.Order,
) (about string, _ Leftover, repeat func() error) {
	var stream id.SignalStream
	_ = stream.UnmarshalText([]byte(o.Parameters["stream"])) // it is zero in the other orders
	denial, webhook := o.Parameters[events.DenialID], o.Parameters["webhook"]
	isThisDenial := func(other recovery.Order) bool { return other.Parameters[events.DenialID] == denial }
	switch o.Operation { //nolint:exhaustive // the record holds no other orders
	case events.AddDenial:
		if slices.ContainsFunc(later, func(l recovery.Order) bool { return isThisDenial(l) && l.Operation == events.RemoveDenial }) {
			return denial, Leftover{}, nil
		}
		return denial, Leftover{}, func() error {
			return s.Journal.Audit(ctx, events.Actor{Kind: events.Operator, ID: by.Operator}, &events.AdminAccessed{
				Operation: o.Operation, Parameters: o.Parameters, Sought: events.Private(o.Source), Comment: events.Private(by.Reason),
			})
		}
	case events.RemoveDenial:
		if slices.ContainsFunc(earlier, isThisDenial) {
			return denial, Leftover{}, nil
		}
		return denial, Leftover{Need: "the denial " + denial + " was lifted, and is back: remove it if that still holds"}, nil
	case events.AddWebhook:
		return "webhook/" + webhook, Leftover{Need: "the webhook " + webhook + " is lost: add it again, and replay it"}, nil
	case events.RotateWebhook:
		need := "the secret of the webhook " + webhook + " is lost: run `identity webhooks rotate`, or `add` if it is gone"
		return "webhook/" + webhook, Leftover{Need: need}, func() error {
			_, err := s.Receivers.RotateWebhook(ctx, webhook, 0)
			return err
		}
	case events.RemoveWebhook:
		return "webhook/" + webhook, Leftover{}, func() error {
			_, err := s.Receivers.RemoveWebhook(ctx, webhook)
			return err
		}
	case events.AddStream, events.ChangeStream:
		need := "its stream " + stream.String() + " is lost, or as it was before a change, and may be paused: have its owner check it"
		return stream.String(), Leftover{Client: o.By, Need: need}, func() error {
			_, err := s.Receivers.ChangeStream(ctx, o.By, stream, func(stored *relay.Stream) error {
				hasMoved := clients.OriginOf(stored.PushURL) != o.Parameters["pushTo"] && stored.PushURL != ""
				wasStopped := isLast(o, later) && o.Parameters["status"] != string(relay.StreamEnabled)
				if stored.Status == relay.StreamEnabled && (hasMoved || wasStopped) {
					stored.Status, stored.Reason = relay.StreamPaused, "A restore has lost a change of this stream"
				}
				return nil
			})
			return err
		}
	case events.RemoveStream:
		return stream.String(), Leftover{}, func() error { return s.Receivers.RemoveStream(ctx, o.By, stream) }
	default:
		about, need := o.Parameters["client"], "an update is only partly repeated: run `clients update` again. "+
			"If it could not work with that part, it is removed: add it again, and have it end all its sessions"
		if _, is := o.Parameters["backchannel"]; is {
			about, need = about+"/logouts", "a change of its back channel is lost, so it may get no logouts: "+
				"have it end all its sessions, and run `clients update` again, or `add` if it is gone"
		}
		return about, Leftover{Client: o.Parameters["client"], Need: need}, func() error { return s.narrowClient(ctx, o.Parameters) }
	}
}

func isLast(o recovery.Order, later []recovery.Order) bool {
	return !slices.ContainsFunc(later, func(l recovery.Order) bool { return l.Parameters["stream"] == o.Parameters["stream"] })
}

// narrowClient takes away what an update took away. A client that is left with nothing that it could work with is removed.
func (s Restorer) narrowClient(ctx context.Context, update events.Parameters) error {
	client, err := s.Clients.Update(ctx, update["client"], func(p *clients.Powers) {
		if given, is := update["scopes"]; is {
			p.NarrowScopes(clients.ParseScopes(given))
		}
		for flag, values := range map[string]*[]string{
			"audiences": &p.Audiences, "redirectUris": &p.RedirectURIs, "logoutUris": &p.LogoutURIs, "pushHosts": &p.PushHosts,
		} {
			if given, is := update[flag]; is {
				*values = slices.DeleteFunc(*values, func(value string) bool { return !slices.Contains(strings.Fields(given), value) })
			}
		}
		if cmp.Or(update["backchannel"], clients.OriginOf(p.BackchannelURI)) != clients.OriginOf(p.BackchannelURI) {
			p.BackchannelURI = ""
		}
	})
	switch {
	case errors.Is(err, clients.ErrNotFound) || errors.Is(err, clients.ErrDamaged):
		return nil
	case errors.Is(err, clients.ErrUnworkable):
		return s.Clients.Remove(ctx, update["client"])
	case err == nil:
		_, err = s.Receivers.RemoveStreamsBeyond(ctx, client)
	}
	return err
}
