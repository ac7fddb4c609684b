package keyring

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"errors"
	"slices"
	"time"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/seal"
)

// Generation is one set of the working keys. What is stored under it names its number, and no name means the first.
type Generation struct {
	Number int
	Rotation

	RefreshTokens, Codes, PhoneIndex, SearchIndex, Chain, Fingerprints, ClientSecrets seal.MAC

	Vault *seal.Box
	// Exports and Checkpoints are apart from the signing keys, which are replaced more often.
	Exports     *ecdsa.PrivateKey
	Checkpoints ed25519.PrivateKey

	service, tickets, snapshots, recovery *seal.Box
}

// Rotation is how far a generation has replaced those before it.
type Rotation struct {
	InUseFrom time.Time `json:"inUseFrom,omitzero"`
	Stage     Stage     `json:"stage"`
	Emergency bool      `json:"emergency,omitzero"`
	// Cutoff is set once an emergency has withdrawn the earlier generations. Their events count only up to it.
	Cutoff *eventstore.Position `json:"cutoff,omitempty"`
}

// Stage is a step of a rotation.
type Stage string

// The stages, in order.
const (
	// Announced keys are accepted, so that every replica knows them before any uses them.
	Announced Stage = "announced"
	InUse     Stage = "in use"
	// Complete says that nothing which is stored needs an earlier generation, except to be verified.
	Complete Stage = "complete"
)

// purposes are the first generation's rows in the keyring. A later one derives them from one secret.
var purposes = []purpose{"refresh-tokens", "codes", "phone-index", "chain", "fingerprints", "client-secrets", "vault", "exports"}

func newGeneration(number int, key func(purpose) seal.MAC, r Rotation) (*Generation, error) {
	exports, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), key("exports"))
	box := func(material []byte) *seal.Box {
		b, bad := seal.NewBox(material)
		err = errors.Join(err, bad)
		return b
	}
	g := &Generation{
		Number: number, Rotation: r, RefreshTokens: key("refresh-tokens"), Codes: key("codes"), PhoneIndex: key("phone-index"),
		Chain: key("chain"), Fingerprints: key("fingerprints"), ClientSecrets: key("client-secrets"), Vault: box(key("vault")),
		Exports: exports, Checkpoints: ed25519.NewKeyFromSeed(key("exports").Derive("checkpoints")),
		SearchIndex: key("phone-index").Derive("search-index"), service: box(key("vault").Derive("service")),
		tickets: box(key("codes").Derive("tickets")), snapshots: box(key("vault").Derive("snapshots")),
		recovery: box(key("vault").Derive("recovery")),
	}
	return g, err
}

// Generations are in order, the newest first.
type Generations []*Generation

// All returns every generation. Old ones are kept, to verify and read what is old.
func (k *Keyring) All() Generations { return *k.generations.Load() }

// Current returns the generation to make things with.
func (k *Keyring) Current() *Generation {
	all := k.All()
	return all[slices.IndexFunc(all, func(g *Generation) bool { return g.Stage != Announced })]
}

// Accepted leaves out those that an emergency has withdrawn.
func (k *Keyring) Accepted() Generations {
	return k.All().backTo(func(g *Generation) bool { return g.Cutoff != nil })
}

// ForRows returns those that a row of the vault or of a client may be under. A withdrawn one counts until its rows are rewrapped.
func (k *Keyring) ForRows() Generations {
	return k.All().backTo(func(g *Generation) bool { return g.Cutoff != nil && g.Stage == Complete })
}

func (gs Generations) backTo(isLast func(*Generation) bool) Generations {
	if i := slices.IndexFunc(gs, isLast); i >= 0 {
		return gs[:i+1]
	}
	return gs
}

// Numbered returns nil for a number that is not among them.
func (gs Generations) Numbered(number int) *Generation {
	if i := slices.IndexFunc(gs, func(g *Generation) bool { return g.Number == number }); i >= 0 {
		return gs[i]
	}
	return nil
}

// Rehash brings a keyed hash from one generation up to another. Each hashes the one before, so the hashed value is not needed.
func (k *Keyring) Rehash(sum []byte, from, to int, key func(*Generation) seal.MAC) []byte {
	for _, g := range slices.Backward(k.All()) {
		if from < g.Number && g.Number <= to {
			sum = key(g).Sum(sum)
		}
	}
	return sum
}

// Service seals the personal data in events that is no user's.
func (k *Keyring) Service() *seal.Box {
	return k.box(k.All(), func(g *Generation) *seal.Box { return g.service })
}

// Queue seals what will become an event.
func (k *Keyring) Queue() *seal.Box {
	return k.box(k.Accepted(), func(g *Generation) *seal.Box { return g.service })
}

// Tickets seals what a caller holds for a few minutes.
func (k *Keyring) Tickets() *seal.Box {
	return k.box(k.Accepted(), func(g *Generation) *seal.Box { return g.tickets })
}

// Snapshots seals a second time. A user's own key is never replaced, so it alone must not be able to make their state.
func (k *Keyring) Snapshots() *seal.Box {
	return k.box(k.Accepted(), func(g *Generation) *seal.Box { return g.snapshots })
}

// Recovery seals the recovery record. It is of the first generation, which is the only one that every backup has.
func (k *Keyring) Recovery() *seal.Box { return k.All().Numbered(1).recovery }

// box seals with the current generation, and opens with any of some.
func (k *Keyring) box(opening Generations, of func(*Generation) *seal.Box) *seal.Box {
	current := k.Current()
	box := of(current)
	for _, g := range opening {
		if g != current {
			box = box.Or(of(g))
		}
	}
	return box
}

// ChainKey implements events.ChainKeys.
func (k *Keyring) ChainKey() (number int, _ seal.MAC) {
	current := k.Current()
	return current.Number, current.Chain
}

// ChainKeyAt implements events.ChainKeys.
func (k *Keyring) ChainKeyAt(number int, at eventstore.Position) (seal.MAC, error) {
	if err := k.Learn(number); err != nil {
		return nil, err
	}
	for _, g := range k.All() {
		if g.Number == number {
			return g.Chain, nil
		}
		if g.Cutoff != nil && (g.Cutoff.Before(at) || at == eventstore.Position{}) {
			break
		}
	}
	return nil, nil
}

// Fingerprints hashes a request to be recognised later: under the current key to store, and then under the others to compare.
func (k *Keyring) Fingerprints(parts ...[]byte) [][]byte {
	current := k.Current()
	sums := [][]byte{current.Fingerprints.Sum(parts...)}
	for _, g := range k.All() {
		if g != current {
			sums = append(sums, g.Fingerprints.Sum(parts...))
		}
	}
	return sums
}
