// Package defence holds the rules that look across accounts: the budgets for guesses and codes, the deny list, and what makes a finding.
package defence

import (
	"errors"
	"net/netip"
	"strings"

	"pin.internal/identity/internal/events"
)

// Source is where requests come from: a network, of one address or more, or else a device id.
type Source struct {
	Network  netip.Prefix
	DeviceID string
}

// ErrBadNetwork means that a text is no address, or a network so large that the accounts in it cannot be counted.
var ErrBadNetwork = errors.New("not an IP address, or a network no larger than /8, or /48 in IPv6")

// ParseNetwork reads an address or a network. An IPv6 address stands for its /64, which one subscriber has.
func ParseNetwork(text string) (Source, error) {
	network, err := netip.ParsePrefix(text)
	if address, notBare := netip.ParseAddr(strings.Trim(text, "[]")); notBare == nil {
		address = address.Unmap()
		network, err = address.Prefix(address.BitLen())
	}
	if address := network.Addr(); err != nil || address.Is4In6() || network.Bits() < around(address, 8, 48).Network.Bits() {
		return Source{}, ErrBadNetwork
	}
	return around(network.Addr(), network.Bits(), min(network.Bits(), 64)), nil
}

// ParseSource reads what String wrote.
func ParseSource(kind events.SourceKind, text string) (s Source) {
	if kind == events.DeviceSource {
		return Source{DeviceID: text}
	}
	s, _ = ParseNetwork(text) // the zero Source matches nothing
	return s
}

// Kind says which of the two it is.
func (s Source) Kind() events.SourceKind {
	if s.DeviceID != "" {
		return events.DeviceSource
	}
	return events.NetworkSource
}

// Overlaps reports whether two sources have anyone in common.
func (s Source) Overlaps(other Source) bool {
	return s.Network.Overlaps(other.Network) || s.DeviceID != "" && s.DeviceID == other.DeviceID
}

// Width is how many /24s, or in IPv6 /56s, it takes to cover the source. A device counts as one.
func (s Source) Width() int {
	if !s.Network.IsValid() {
		return 1
	}
	return 1 << max(0, around(s.Network.Addr(), 24, 56).Network.Bits()-s.Network.Bits())
}

func (s Source) String() string {
	switch {
	case !s.Network.IsValid():
		return s.DeviceID
	case s.Network.IsSingleIP():
		return s.Network.Addr().String()
	}
	return s.Network.String()
}

// SourceOf returns a device's source of one kind. It is zero if the device has none.
func SourceOf(kind events.SourceKind, from events.Device) Source {
	switch address := addressOf(from); {
	case kind == events.DeviceSource || kind == events.ClientSource:
		return Source{DeviceID: from.ID}
	case kind == events.NetworkSource && address.IsValid():
		return Source{Network: events.NetworkOf(address)}
	case kind == events.WideSource && address.Is6():
		return NetworkOf(from)
	}
	return Source{}
}

// NetworkOf returns all that one subscriber may have: a /24, or a /48.
func NetworkOf(from events.Device) Source { return around(addressOf(from), 24, 48) }

// around returns the network of an address with so many bits in IPv4, or in IPv6.
func around(address netip.Addr, bits4, bits6 int) Source {
	if address.Is4() {
		return Source{Network: netip.PrefixFrom(address, bits4).Masked()}
	}
	return Source{Network: netip.PrefixFrom(address, bits6).Masked()}
}

func addressOf(from events.Device) netip.Addr {
	address, _ := netip.ParseAddr(from.IPAddress) // all that are unknown count as one
	return address
}
