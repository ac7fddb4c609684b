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
var ErrBadAddress = errors.New("not an IP address, a /24 or a /64")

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
	}
	return Term{}, ErrBadAddress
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
		var now checkpoint
		if err := m.queries[sightingsModel].QueryRow(ctx, selectCheckpoint, sightingsModel.name).Scan(&now.at, &now.key); err != nil ||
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

func (i searchIndex) hash(t Term) bytea {
	const size = 16
	if t.Value == "" {
		return nil
	}
	return i.key.Sum([]byte(t.Kind), []byte(t.Value))[:size]
}
