package machines

import (
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
)

// feed returns a page for a client.
type feed[Item any] func(*web.Call, projections.Poll) (projections.FeedPage[Item], error)

func (a *API) revokedFeed(c *web.Call, poll projections.Poll) (projections.FeedPage[wire.RevokedSession], error) {
	return a.ReadModels.RevokedFeed(c.Ctx, poll)
}

// auditedFeed follows the log. It shows people's addresses, so it shows nothing until its reader is on record.
func auditedFeed[Item any](a *API, operation events.Operation, itemOf func(events.Stored) (Item, bool)) feed[Item] {
	return func(c *web.Call, poll projections.Poll) (projections.FeedPage[Item], error) {
		page, err := projections.Follow(c.Ctx, a.ReadModels, poll, itemOf)
		if err != nil || len(page.Items) == 0 {
			return page, err
		}
		access := events.AdminAccessed{Operation: operation, Parameters: events.Parameters{"after": poll.After.Position.String()}}
		return page, a.Audit.Feed(c.Ctx, c.Client.ID, access)
	}
}

// longPoll serves a feed to the clients with its scope.
func longPoll[Item any](a *API, op web.Operation[feedInput], pageOf feed[Item]) web.Route {
	route := web.Handle(a.Server, web.Refined(op, pollOf), a.withScopeOf(op.Route), func(c *web.Call, in poll) (wire.Feed[Item], error) {
		page, err := pageOf(c, projections.Poll{After: in.after, Limit: in.Limit, Wait: c.Allow(in.Wait)})
		return wire.Feed[Item]{Items: web.NeverNull(page.Items), Cursor: page.Next.String(), HasMore: page.HasMore}, err
	})
	route.Urgent = true
	return route
}

type poll struct {
	feedInput
	after projections.Cursor
}

func pollOf(c *web.Call, in feedInput) poll { return poll{in, c.Invalid.Cursor(in.Cursor)} }
