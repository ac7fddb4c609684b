package keyring

import (
	"cmp"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/x509"

	"github.com/jackc/pgx/v5"
)

// An app may keep an ID token long after its key has retired, and then send it to sign someone out.
// So the public half of each key is kept, for nothing but that.

func formerLabel(kid string) string { return "former-key/" + kid }

// keepPublicHalves comes before each change that may delete a signing key.
func (k *Keyring) keepPublicHalves(ctx context.Context, tx pgx.Tx, stored []storedKey) error {
	halves := map[string]crypto.PublicKey{}
	for _, key := range stored {
		if key.purpose != signing {
			continue
		}
		private, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), key.material)
		box, boxErr := twinBox(key.material)
		var sealed []byte
		readErr := tx.QueryRow(ctx, `select (select sealed from rsa_twins where id = $1)`, key.id).Scan(&sealed)
		if err := cmp.Or(err, boxErr, readErr); err != nil {
			return err
		}
		halves[key.id] = private.Public()
		plain, _ := box.Open(sealed, key.id) // a twin that is missing or damaged must not stop a rotation
		if twin, err := x509.ParsePKCS1PrivateKey(plain); err == nil {
			halves[key.id+twinSuffix] = twin.Public()
		}
	}
	for kid, half := range halves {
		encoded, _ := x509.MarshalPKIXPublicKey(half) // both kinds encode
		if _, err := tx.Exec(ctx, `insert into former_keys values ($1, $2) on conflict do nothing`,
			[]byte(kid), k.Service().Seal(encoded, formerLabel(kid))); err != nil {
			return err
		}
	}
	return nil
}

// PublicKeyOfAnyAge returns nil for a key that was never this service's. One that is deleted may have leaked.
func (k *Keyring) PublicKeyOfAnyAge(ctx context.Context, kid string) (_ crypto.PublicKey, deleted bool, _ error) {
	for _, key := range *k.signing.Load() {
		switch kid {
		case key.ID:
			return key.Private.Public(), false, nil
		case key.ID + twinSuffix:
			twin, err := k.RSATwin(ctx, key)
			if err != nil {
				return nil, false, err
			}
			return twin.Private.Public(), false, nil
		}
	}
	var sealed []byte
	err := k.db.QueryRow(ctx, `select (select sealed from former_keys where id = $1)`, []byte(kid)).Scan(&sealed)
	encoded, _ := k.Service().Open(sealed, formerLabel(kid)) // what this service did not write does not parse
	half, _ := x509.ParsePKIXPublicKey(encoded)
	return half, true, err
}
