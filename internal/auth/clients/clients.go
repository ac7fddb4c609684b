// Package clients is the register of the machines and apps that may call the service.
// It caches nothing, so a change holds on every replica at once. Only a refresh may go by what was read within Memory.
package clients

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
)

// AdminSystem is the only client that may hold the admin scope.
const AdminSystem = "pin-admin-system"

// Console is the client that the ledger names for staff who have signed in themselves.
const Console = "pin-console"

// Memory is for how long a replica may refresh an app's sessions without looking the app up again.
const Memory = time.Second

// Errors of the register.
var (
	ErrExists   = errors.New("a client of that name exists")
	ErrNotFound = errors.New("no client has that name")
	ErrSigns    = errors.New("it signs with its keys, so it has no secret: replace those with jwks-file")
	ErrDamaged  = errors.New("the client's row was not written by this service: remove the client, and add it again")
)

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// CheckName refuses what cannot name a client or a webhook.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%q: a name is up to 64 letters, digits, dots, dashes and underscores", name)
	}
	return nil
}

// Client is a registered machine or app.
type Client struct {
	ID string `json:"clientId"`
	Powers
	Registration events.Registration `json:"-"`
	CreatedAt    time.Time           `json:"createdAt"`
	// OverlapUntil is when the secret before the present one stops working.
	OverlapUntil *time.Time `json:"overlapUntil,omitempty"`
	// SecretID names the secret or the key that the client showed.
	SecretID string `json:"-"`
}

// Register keeps clients in Postgres. Secrets are random, so a keyed hash is enough for them.
type Register struct {
	DB   *database.DB
	Keys *keyring.Keyring
	Now  func() time.Time
}

// Add registers a client and returns its secret, which cannot be read again.
func (r Register) Add(ctx context.Context, name string, powers Powers) (secret.Text, error) {
	return r.AddWith(ctx, name, powers, "")
}

// AddWith is Add with a secret that has passed secret.CheckChosen, if the operator has chosen one.
func (r Register) AddWith(ctx context.Context, name string, powers Powers, chosen secret.Text) (secret.Text, error) {
	if err := powers.Check(name); err != nil {
		return "", err
	}
	password, under := cmp.Or(chosen, newSecret()), r.table().Newest()
	added, err := r.table().Insert(ctx, row{ID: name, Under: under, Value: stored{
		Powers: powers, Registration: newRegistration(), CreatedAt: r.Now().UTC(),
		Secret: hashed{rand.Text(), r.mac(name, password, under)},
	}})
	if err == nil && !added {
		return "", fmt.Errorf("%s: %w", name, ErrExists)
	}
	return password, err
}

// ErrUnworkable means that an update would leave a client with settings that do not fit together.
var ErrUnworkable = errors.New("nothing was changed")

// Update stores what change makes of a client's powers. Its sessions stay, and so does its secret, unless it is given keys.
func (r Register) Update(ctx context.Context, name string, change func(*Powers)) (Client, error) {
	c, err := r.load(ctx, name)
	if err != nil {
		return Client{}, fmt.Errorf("%s: %w", name, err)
	}
	was, is := c.Value.Powers, &c.Value.Powers
	switch change(is); {
	case reflect.DeepEqual(was, *is):
		return r.clientOf(c), nil
	case was.Public && !is.Public:
		return Client{}, fmt.Errorf("%s: it is public: to give it a secret, remove it and add it again", name)
	case is.Public != was.Public: // its refresh tokens would work without the secret that they were given under
		return Client{}, fmt.Errorf("%s: it has a secret that its sessions rest on: to make it public, remove it and add it again", name)
	case was.IsApp() != is.IsApp(): // its scopes would pass between people's tokens and its own
		return Client{}, fmt.Errorf("%w: %s cannot change between an app and a machine: remove it and add it again", ErrUnworkable, name)
	}
	if err := is.Check(name); err != nil {
		return Client{}, fmt.Errorf("%w: %w", ErrUnworkable, err)
	}
	if err := c.Value.noteKeys(was.Keys); err != nil {
		return Client{}, err
	}
	if c = r.underNewest(c); is.Signs() && !was.Signs() { // or the secret would be back if the keys were taken away
		if err := c.Value.replace(r.mac(name, newSecret(), c.Under), false, r.Now(), 0); err != nil {
			return Client{}, err
		}
	}
	return r.clientOf(c), r.table().Replace(ctx, c)
}

// Rotate gives a client a new secret. The old one and its tokens stop working once the overlap ends, and any before it at once.
func (r Register) Rotate(ctx context.Context, name string, overlap time.Duration) (secret.Text, error) {
	password := newSecret()
	_, err := r.replaceSecret(ctx, name, password, false, overlap)
	return password, err
}

// SetSecret is Rotate to a given secret, unless the client has that one already.
func (r Register) SetSecret(ctx context.Context, name string, password secret.Text, overlap time.Duration) (changed bool, _ error) {
	return r.replaceSecret(ctx, name, password, true, overlap)
}

func (r Register) replaceSecret(
	ctx context.Context, name string, password secret.Text, isChosen bool, overlap time.Duration,
) (changed bool, _ error) {
	c, err := r.load(ctx, name)
	if err != nil {
		return false, fmt.Errorf("%s: %w", name, err)
	}
	c = r.underNewest(c)
	v, mac := &c.Value, r.mac(name, password, c.Under)
	switch {
	case v.Public:
		return false, fmt.Errorf("%s is public, so it has no secret", name)
	case v.Signs():
		return false, fmt.Errorf("%s: %w", name, ErrSigns)
	case hmac.Equal(v.Secret.MAC, mac):
		return false, nil
	}
	if err := v.replace(mac, isChosen, r.Now(), overlap); err != nil {
		return false, fmt.Errorf("%s: %w", name, err)
	}
	return true, r.table().Replace(ctx, c)
}

func (v *stored) replace(mac []byte, isChosen bool, now time.Time, overlap time.Duration) error {
	if err := v.Admit(mac, isChosen, v.Previous.MAC, now.Before(v.PreviousUntil)); err != nil {
		return err
	}
	v.Previous, v.PreviousUntil, v.Secret = v.Secret, time.Time{}, hashed{rand.Text(), mac}
	if overlap > 0 {
		v.PreviousUntil = now.UTC().Add(overlap)
	}
	return nil
}

// Rewrap puts every client under the newest generation of keys. The secrets stay.
func (r Register) Rewrap(ctx context.Context) error { return r.table().Rewrap(ctx, r.underNewest) }

// Remove deletes a client, and with it its streams of signals. A machine's tokens stop working, and an app can refresh none.
// It leaves an app's sessions for the caller to revoke.
func (r Register) Remove(ctx context.Context, name string) error {
	removed, err := r.DB.Exec(ctx, `delete from clients where id = $1`, name)
	if err == nil && removed.RowsAffected() == 0 {
		return fmt.Errorf("%s: %w", name, ErrNotFound)
	}
	return err
}

// List returns every client, by name. One whose row was changed has no scope.
func (r Register) List(ctx context.Context) ([]Client, error) {
	all, err := r.table().Load(ctx, `true`)
	listed := make([]Client, len(all))
	for i, c := range all {
		listed[i] = r.clientOf(c)
	}
	return listed, err
}

// Authenticate returns the client with this secret, or fault.Unauthorized.
func (r Register) Authenticate(ctx context.Context, name string, password secret.Text) (Client, error) {
	return r.find(ctx, name, func(h hashed, under int) bool { return hmac.Equal(h.MAC, r.mac(name, password, under)) })
}

// Find returns a client whose name is all that is known, or fault.Unauthorized.
func (r Register) Find(ctx context.Context, name string) (Client, error) {
	return r.find(ctx, name, func(hashed, int) bool { return true })
}

// StillHolds returns a client as it is now, or fault.Unauthorized if it was removed or has lost that secret or key.
func (r Register) StillHolds(ctx context.Context, name, secretID string) (Client, error) {
	secretID, key, isKey := strings.Cut(secretID, ".")
	client, err := r.find(ctx, name, func(h hashed, _ int) bool { return h.ID == secretID })
	if err == nil && isKey && !slices.Contains(client.Keys.Thumbprints(), key) {
		return Client{}, fault.Unauthorized
	}
	return client, err
}

func (r Register) find(ctx context.Context, name string, shown func(_ hashed, under int) bool) (Client, error) {
	if !validName.MatchString(name) {
		return Client{}, fault.Unauthorized
	}
	c, err := r.load(ctx, name)
	switch client := r.clientOf(c); {
	case errors.Is(err, ErrNotFound), errors.Is(err, ErrDamaged):
	case err != nil || shown(c.Value.Secret, c.Under):
		return client, err
	case client.OverlapUntil != nil && shown(c.Value.Previous, c.Under):
		client.SecretID = c.Value.Previous.ID
		return client, nil
	}
	return Client{}, fault.Unauthorized
}

func (r Register) mac(name string, password secret.Text, under int) []byte {
	return r.Keys.Rehash(r.Keys.All().Numbered(1).ClientSecrets.Sum([]byte(name), []byte(password)), 1, under, secretsKey)
}

func secretsKey(g *keyring.Generation) seal.MAC { return g.ClientSecrets }

func newRegistration() events.Registration { return events.Registration(rand.Text()[:12]) }

func newSecret() secret.Text { return secret.Text(rand.Text() + rand.Text()) }
