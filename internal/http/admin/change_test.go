package admin

import (
	"testing"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/wire"
)

func TestAnActionThatOneMayDoAloneOpensNoOtherOnItsRoute(t *testing.T) {
	alone, approved, forClients := admin.Action{Alone: staff.Help}, admin.Action{Request: wire.Erase}, admin.Action{}
	for _, c := range []struct {
		actions []admin.Action
		want    staff.Power
	}{
		{[]admin.Action{alone}, staff.Help},
		{[]admin.Action{forClients}, noStaff},
		{[]admin.Action{alone, forClients}, noStaff},
		{[]admin.Action{alone, approved}, twoPeople},
		{[]admin.Action{approved, alone}, twoPeople},
	} {
		if got := powerFor(c.actions); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.actions, got, c.want)
		}
	}
}

func TestEachActionsRouteTakesAChange(t *testing.T) {
	for _, action := range admin.Actions {
		if routesOfChange[action.Route].Route != action.Route {
			t.Errorf("%s needs x-go-input: wire.Change in openapi.yaml", action.Route.Path)
		}
	}
}
