package projections

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/seal"
)

// TermKind is what accounts can be searched and ranked by. Its value is a column of sightings.
type TermKind string

// The kinds of term. A network is the /24 or the /64 of an address.
const (
	Address  TermKind = "address"
	Network  TermKind = "network"
	DeviceID TermKind = "device"
	Email    TermKind = "email"
)

// Term is a value in the one spelling that the index knows. Without a value it matches nothing.
type Term struct {
	Kind  TermKind
	Value string
}

// ErrBadAddress means that a text is neither an address nor a network that the index knows.
var ErrBadAddress = errors.New("not an IP address, a /24, a /64 or a /48")

// AddressTerm reads an address, or its network.
func AddressTerm(text string) (Term, error) {
	host, bits, isNetwork := strings.Cut(text, "/")
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	address = address.Unmap().WithZone("")
	switch {
	case err != nil:
	case !isNetwork || bits == strconv.Itoa(address.BitLen()):
		return Term{Address, address.String()}, nil
	case bits == strconv.Itoa(events.NetworkOf(address).Bits()):
		return Term{Network, events.NetworkOf(address).String()}, nil
	case bits == "48" && address.Is6():
		return Term{Network, netip.PrefixFrom(address, 48).Masked().String()}, nil
	}
	return Term{Kind: Network}, ErrBadAddress
}

// EmailTerm ignores letter case, and how a keyboard composed the letters.
func EmailTerm(email string) Term { return Term{Email, norm.NFC.String(strings.ToLower(email))} }

func termOf(device events.Device, kind TermKind) Term {
	address, err := netip.ParseAddr(device.IPAddress)
	switch {
	case kind == DeviceID:
		return Term{kind, device.ID}
	case kind == Address && err == nil:
		return Term{kind, address.String()}
	case kind == Network && err == nil:
		return Term{kind, events.NetworkOf(address).String()}
	}
	return Term{Kind: kind}
}

// termsWithin spells a source as the index knows it: as its /24s or /64s or, if it is smaller than one, as its addresses.
func termsWithin(source defence.Source) (terms []Term) {
	first := source.Network.Addr()
	if !first.IsValid() {
		return []Term{{DeviceID, source.DeviceID}}
	}
	kind, bits := Network, events.NetworkOf(first).Bits()
	if source.Network.Bits() > bits {
		kind, bits = Address, first.BitLen()
	}
	for n := range 1 << (bits - source.Network.Bits()) {
		raw := first.AsSlice()
		raw[bits/8-2], raw[bits/8-1] = raw[bits/8-2]|byte(n>>8), raw[bits/8-1]|byte(n)
		address, _ := netip.AddrFromSlice(raw)
		terms = append(terms, termOf(events.Device{IPAddress: address.String()}, kind))
	}
	return terms
}

// parts returns the term or, if it is a /48, its /64s.
func (t Term) parts() []Term {
	if network, err := netip.ParsePrefix(t.Value); t.Kind == Network && err == nil {
		return termsWithin(defence.Source{Network: network})
	}
	return []Term{t}
}

// searchIndex turns terms into keyed hashes, so that a copy of the tables shows none.
type searchIndex struct{ key seal.MAC }

func (m *ReadModels) indexUnder(generation int) (searchIndex, error) {
	err := m.keys.Learn(generation)
	if keys := m.keys.All().Numbered(generation); keys != nil {
		return searchIndex{keys.SearchIndex}, nil
	}
	return searchIndex{}, errors.Join(err, fmt.Errorf("a read model is under key generation %d, which does not exist", generation))
}

// underOneKey runs queries on the hashes of sightingsModel, and again if a rebuild has put those under other keys meanwhile.
func underOneKey[Answer any](ctx context.Context, m *ReadModels, ask func(searchIndex) (Answer, error)) (answer Answer, _ error) {
	for used := 0; ; {
		var now bookmark
		if err := m.queries[sightingsModel].QueryRow(ctx, selectBookmark, sightingsModel.name).Scan(&now.at, &now.key); err != nil ||
			now.key == used {
			return answer, err
		}
		index, err := m.indexUnder(now.key)
		if used = now.key; err == nil {
			answer, err = ask(index)
		}
		if err != nil {
			return answer, err
		}
	}
}

// hashesOf returns a term's hash under each generation, since a rebuild may change a table's at any moment.
func (m *ReadModels) hashesOf(t Term) (hashes [][]byte) {
	for _, keys := range slices.Backward(m.keys.All()) {
		hashes = append(hashes, searchIndex{keys.SearchIndex}.hash(t))
	}
	return hashes
}

func (i searchIndex) hash(t Term) []byte {
	const size = 16
	if t.Value == "" {
		return nil
	}
	return i.key.Sum([]byte(t.Kind), []byte(t.Value))[:size]
}

// hashedTerms is some terms of one kind, as the tables hold them. Addresses must be of one network.
type hashedTerms struct {
	sightings [][]byte
	// An address change matches if it has one of the networks, and one of the addresses unless those are nil.
	networks, addresses [][]byte
}

func (i searchIndex) hashAll(terms []Term) (h hashedTerms) {
	for _, term := range terms {
		hash := i.hash(term)
		switch h.sightings = append(h.sightings, hash); {
		case hash == nil:
		case term.Kind == Network:
			h.networks = append(h.networks, hash[:networkSize])
		case term.Kind == Address:
			network, address := i.placeOf(events.Device{IPAddress: term.Value})
			h.networks, h.addresses = [][]byte{network}, append(h.addresses, address)
		}
	}
	return h
}
