package events

import "net/netip"

// Device is where a request came from.
type Device struct {
	ID        string `json:"id,omitempty"`
	IPAddress string `json:"ipAddress,omitempty"`
	UserAgent string `json:"userAgent,omitempty"`
}

// Network is the /24 around an IPv4 address, or the /64 around an IPv6 one. A subscriber's address may change within it.
type Network string

// Network is empty for a device without an address.
func (d Device) Network() Network {
	address, err := netip.ParseAddr(d.IPAddress)
	if err != nil {
		return ""
	}
	return Network(NetworkOf(address).String())
}

// NetworkOf returns the Network around an address.
func NetworkOf(address netip.Addr) netip.Prefix {
	if address.Is4() {
		return netip.PrefixFrom(address, 24).Masked()
	}
	return netip.PrefixFrom(address, 64).Masked()
}

// located is an event that has the device of its request as a field.
type located interface{ device() Personal[Device] }

func (e *CodeRequested) device() Personal[Device]  { return e.Device }
func (e *SignInFailed) device() Personal[Device]   { return e.Device }
func (e *SignInRefused) device() Personal[Device]  { return e.Device }
func (e *UserSignedIn) device() Personal[Device]   { return e.Device }
func (e *SessionRotated) device() Personal[Device] { return e.Device }

func (e *NamedInFinding) device() (none Personal[Device]) {
	if e.By == ClientSource {
		return none
	}
	return e.Device
}

// Origin returns where the request that caused an event came from. It is zero for a
// refresh from the same place as before, and for the events to which format 1 gave none.
func (s Stored) Origin() Personal[Device] {
	if event, ok := s.Event.(located); ok {
		return event.device()
	}
	if revoked, ok := s.Event.(*SessionRevoked); ok && s.From.IsZero() {
		return revoked.Presenter
	}
	return s.From
}
