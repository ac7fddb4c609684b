// Package clients is the register of machines that may call the service.
// Nothing is cached, so a change holds on every replica at once.
package clients

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/database"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/seal"
)

// AdminSystem is the only client that may hold the admin scope.
const AdminSystem = "pin-admin-system"

// Errors of the register.
var (
	ErrExists   = errors.New("a client of that name exists")
	ErrNotFound = errors.New("no client has that name")
)

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// Client is a registered machine.
type Client struct {
	ID        string    `json:"clientId"`
	Scopes    []Scope   `json:"scopes"`
	CreatedAt time.Time `json:"createdAt"`
	// OverlapUntil is when the secret before the present one stops working.
	OverlapUntil *time.Time `json:"overlapUntil,omitempty"`
	// SecretID names the secret that the client showed.
	SecretID string `json:"-"`

	secretMAC, previousMAC []byte
	previousID             string
	under                  int // the generation of keys
}

// Register keeps clients in Postgres. Secrets are random, so a keyed hash is enough for them.
type Register struct {
	DB   *database.DB
	Keys *keyring.Keyring
	Now  func() time.Time
}

// Add registers a client and returns its secret, which cannot be read again.
func (r Register) Add(ctx context.Context, name string, scopes []Scope) (secret.Text, error) {
	if !validName.MatchString(name) {
		return "", fmt.Errorf("%q: a client's name is up to 64 letters, digits, dots, dashes and underscores", name)
	}
	if len(scopes) == 0 {
		return "", fmt.Errorf("a client needs a scope: the scopes are %v", Scopes)
	}
	for _, scope := range scopes {
		if !slices.Contains(Scopes, scope) {
			return "", fmt.Errorf("unknown scope %q: the scopes are %v", scope, Scopes)
		}
		if scope == Admin && name != AdminSystem {
			return "", fmt.Errorf("only the client %s may hold the scope %s", AdminSystem, Admin)
		}
	}
	password, under := newSecret(), r.Keys.All()[0].Number
	return password, r.changeOne(ctx, name, ErrExists, `insert into clients values ($1, $2, $3, $4, now(), $5) on conflict do nothing`,
		scopes, r.mac(name, password, under), rand.Text(), under)
}

// Rotate gives a client a new secret. The old one and its tokens stop working once the overlap ends, and any before it at once.
func (r Register) Rotate(ctx context.Context, name string, overlap time.Duration) (secret.Text, error) {
	password, under := newSecret(), r.Keys.All()[0].Number
	old, err := r.load(ctx, name)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", fmt.Errorf("%s: %w", name, ErrNotFound)
	} else if err != nil {
		return "", err
	}
	var until *time.Time
	if overlap > 0 && r.Keys.ForRows().Numbered(old.under) != nil {
		until = new(r.Now().Add(overlap))
	}
	return password, r.changeOne(ctx, name, errors.New("it was changed meanwhile"), `update clients
		set secret_mac = $2, secret_id = $3, key = $4, previous_mac = $5, previous_id = $6, previous_until = $7
		where id = $1 and secret_id = $6`,
		r.mac(name, password, under), rand.Text(), under, r.Keys.Rehash(old.secretMAC, old.under, under, secretsKey), old.SecretID, until)
}

// Rewrap puts every secret's hash under the newest generation of keys. The secrets stay.
func (r Register) Rewrap(ctx context.Context) error {
	all, err := r.List(ctx)
	newest := r.Keys.All()[0].Number
	for _, c := range all {
		if err == nil && r.Keys.ForRows().Numbered(c.under) != nil {
			_, err = r.DB.Exec(ctx, `update clients set secret_mac = $2, key = $3, previous_mac = $4 where secret_mac = $1`, c.secretMAC,
				r.Keys.Rehash(c.secretMAC, c.under, newest, secretsKey), newest, r.Keys.Rehash(c.previousMAC, c.under, newest, secretsKey))
		}
	}
	return err
}

// Remove deletes a client. Its tokens stop working.
func (r Register) Remove(ctx context.Context, name string) error {
	return r.changeOne(ctx, name, ErrNotFound, `delete from clients where id = $1`)
}

// List returns every client, by name.
func (r Register) List(ctx context.Context) ([]Client, error) {
	rows := r.DB.Query(ctx, selectClients+` order by id`)
	return pgx.CollectRows(rows, r.scanClient)
}

// Authenticate returns the client with this secret, or fault.Unauthorized.
func (r Register) Authenticate(ctx context.Context, name string, password secret.Text) (Client, error) {
	return r.find(ctx, name, func(c Client) bool { return hmac.Equal(c.secretMAC, r.mac(name, password, c.under)) })
}

// StillHolds fails with fault.Unauthorized if the client was removed or given another secret.
func (r Register) StillHolds(ctx context.Context, name, secretID string) error {
	_, err := r.find(ctx, name, func(c Client) bool { return c.SecretID == secretID })
	return err
}

func (r Register) find(ctx context.Context, name string, proven func(Client) bool) (Client, error) {
	if !validName.MatchString(name) {
		return Client{}, fault.Unauthorized
	}
	client, err := r.load(ctx, name)
	switch {
	case errors.Is(err, pgx.ErrNoRows) || err == nil && r.Keys.ForRows().Numbered(client.under) == nil:
	case err != nil || proven(client):
		return client, err
	case client.OverlapUntil != nil:
		if client.secretMAC, client.SecretID = client.previousMAC, client.previousID; proven(client) {
			return client, nil
		}
	}
	return Client{}, fault.Unauthorized
}

func (r Register) load(ctx context.Context, name string) (Client, error) {
	client, err := pgx.CollectOneRow(r.DB.Query(ctx, selectClients+` where id = $1`, name), r.scanClient)
	if err != nil {
		return client, err
	}
	return client, r.Keys.Learn(client.under)
}

func (r Register) changeOne(ctx context.Context, name string, ifNone error, statement string, args ...any) error {
	changed, err := r.DB.Exec(ctx, statement, append([]any{name}, args...)...)
	if err == nil && changed.RowsAffected() == 0 {
		return fmt.Errorf("%s: %w", name, ifNone)
	}
	return err
}

func (r Register) mac(name string, password secret.Text, under int) []byte {
	return r.Keys.Rehash(r.Keys.All().Numbered(1).ClientSecrets.Sum([]byte(name), []byte(password)), 1, under, secretsKey)
}

func secretsKey(g *keyring.Generation) seal.MAC { return g.ClientSecrets }

func newSecret() secret.Text { return secret.Text(rand.Text() + rand.Text()) }

const selectClients = `select id, scopes, created_at, secret_id, secret_mac, key, coalesce(previous_id, ''), previous_mac, previous_until
	from clients`

func (r Register) scanClient(row pgx.CollectableRow) (c Client, err error) {
	err = row.Scan(&c.ID, &c.Scopes, &c.CreatedAt, &c.SecretID, &c.secretMAC, &c.under, &c.previousID, &c.previousMAC, &c.OverlapUntil)
	if c.OverlapUntil != nil && !r.Now().Before(*c.OverlapUntil) {
		c.OverlapUntil = nil
	}
	return c, err
}
