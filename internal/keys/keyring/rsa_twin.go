package keyring

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/go-jose/go-jose/v4"
	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/keys/seal"
)

const rsaBits, twinSuffix = 2048, "-rsa"

// RSAKey signs ID tokens, since stock clients expect RS256.
type RSAKey struct {
	ID      string
	Private *rsa.PrivateKey
}

// RSATwin returns the RSA key that goes with a signing key. It is sealed under that one, so it is replaced and withdrawn with it.
// It is made when it is first needed, which keeps its cost out of the start.
func (k *Keyring) RSATwin(ctx context.Context, of SigningKey) (RSAKey, error) {
	if known, found := k.twins.Load(of.ID); found {
		return known.(RSAKey), nil
	}
	k.twinning.Lock()
	defer k.twinning.Unlock()
	material, err := of.Private.Bytes()
	if err != nil {
		return RSAKey{}, err
	}
	box, err := twinBox(material)
	if err != nil {
		return RSAKey{}, err
	}
	sealed, err := k.findOrMakeTwin(ctx, of.ID, box)
	if err != nil {
		return RSAKey{}, err
	}
	plain, err := box.Open(sealed, of.ID)
	if err != nil {
		return RSAKey{}, fmt.Errorf("the RSA key of %s was changed: run `identity keys rotate`: %w", of.ID, err)
	}
	twin := RSAKey{ID: of.ID + twinSuffix}
	if twin.Private, err = x509.ParsePKCS1PrivateKey(plain); err == nil {
		k.twins.Store(of.ID, twin)
	}
	return twin, err
}

func twinBox(material []byte) (*seal.Box, error) {
	return seal.NewBox(seal.MAC(material).Derive("rsa-twin"))
}

func (k *Keyring) findOrMakeTwin(ctx context.Context, keyID string, box *seal.Box) (sealed []byte, err error) {
	if err = k.db.QueryRow(ctx, `select sealed from rsa_twins where id = $1`, keyID).Scan(&sealed); !errors.Is(err, pgx.ErrNoRows) {
		return sealed, err
	}
	private, err := rsa.GenerateKey(rand.Reader, rsaBits)
	if err != nil {
		return nil, err
	}
	err = k.db.QueryRow(ctx, `with orphans as (delete from rsa_twins where id <> $1 and id not in (select id from keyring))
		insert into rsa_twins as old values ($1, $2) on conflict (id) do update set sealed = old.sealed returning sealed`,
		keyID, box.Seal(x509.MarshalPKCS1PrivateKey(private), keyID)).Scan(&sealed)
	return sealed, err
}

// PublicKeys returns each published key and its twin.
func (k *Keyring) PublicKeys(ctx context.Context) (all []jose.JSONWebKey, _ error) {
	for _, key := range k.Published() {
		twin, err := k.RSATwin(ctx, key)
		if err != nil {
			return nil, err
		}
		all = append(all, jose.JSONWebKey{Key: &key.Private.PublicKey, KeyID: key.ID, Algorithm: string(jose.ES256), Use: "sig"},
			jose.JSONWebKey{Key: &twin.Private.PublicKey, KeyID: twin.ID, Algorithm: string(jose.RS256), Use: "sig"})
	}
	return all, nil
}
