package main

import (
	"context"
	"errors"
	"fmt"

	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/test/apitest"
)

const floodConnections = 3000

// flood times an admin's revoke while the user's own token floods the service, with the default limits on.
func (r *rig) flood(ctx context.Context) error {
	if err := r.restart(ctx, "--rate-limits=on"); err != nil {
		return err
	}
	admin, err := r.admin(ctx)
	if err != nil {
		return err
	}
	var revokes sample
	for round := range 10 {
		token, err := r.signIn(fmt.Sprintf("+7915000000%d", round))
		if err != nil {
			return err
		}
		flood := apitest.StartFlood(ctx, floodConnections, r.url, token)
		underWay := until(ctx, func() bool { return flood.Answers.Load() > 2*floodConnections })
		took, err := timed(func() error {
			path := "/users/" + apitest.Claims(token).Subject + "/sessions/revoke"
			err := apiclient.Change(ctx, admin, path, struct{}{})
			return err
		})
		flood.Stop()
		if err := errors.Join(underWay, err); err != nil {
			return err
		}
		revokes.times = append(revokes.times, took)
	}
	say("revoke of a flooded account", "p50 %s, slowest %s, of %d", revokes.percentile(50), revokes.percentile(100), len(revokes.times))
	return nil
}
