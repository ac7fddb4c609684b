package throttle

import (
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
)

func TestANetworkThatFillsItsLineDelaysAnotherByOneRound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const flood, other = "203.0.113.0/24", "198.18.0.0/24"
		gate, entered := NewFairGate(1, 3), make(chan string)
		for _, network := range []string{flood, flood, flood, flood, flood, other} {
			go func() {
				if leave, err := gate.Enter(WithNetwork(t.Context(), netip.MustParsePrefix(network))); err == nil {
					defer leave()
					entered <- network
				}
			}()
			synctest.Wait()
		}
		var order []string
		for ; gate.Pending() > 0; synctest.Wait() {
			order = append(order, <-entered)
		}
		if !slices.Equal(order, []string{flood, other, flood, flood, flood}) || len(gate.lines) > 0 {
			t.Errorf("got %v, and %d lines are left", order, len(gate.lines))
		}
	})
}
