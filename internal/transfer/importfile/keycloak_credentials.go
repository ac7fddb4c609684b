package importfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"pin.internal/identity/internal/auth/onetime"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
)

// keycloakCredential holds two JSON objects as strings.
type keycloakCredential struct {
	Type                       string
	CreatedDate                int64
	SecretData, CredentialData string
	Temporary                  bool

	// Before version 8, it had these in their place.
	HashedSaltedValue, Salt, Algorithm string
	HashIterations, Digits, Period     int
}

// inTodaysLayout does what Keycloak does when it reads an older export.
func (c keycloakCredential) inTodaysLayout() keycloakCredential {
	if c.SecretData != "" || c.HashedSaltedValue == "" {
		return c
	}
	secrets, _ := json.Marshal(keycloakSecret{c.HashedSaltedValue, c.Salt}) // what does not encode is malformed below
	settings, _ := json.Marshal(struct {
		SubType, Algorithm             string
		HashIterations, Digits, Period int
	}{c.Type, cmp.Or(c.Algorithm, "pbkdf2"), c.HashIterations, c.Digits, c.Period})
	if c.SecretData, c.CredentialData = string(secrets), string(settings); c.Type == "totp" || c.Type == "hotp" {
		c.Type = "otp"
	}
	return c
}

type keycloakSecret struct{ Value, Salt string }

// carryCredentials fills in the password and the app.
func (u keycloakUser) carryCredentials(row *Row) error {
	var lost []error
	// Of several apps, the newest is the likeliest to be still in hand.
	slices.SortStableFunc(u.Credentials, func(a, b keycloakCredential) int { return cmp.Compare(b.CreatedDate, a.CreatedDate) })
	to := &row.User
	temporary := slices.ContainsFunc(u.RequiredActions, func(action string) bool { return bareName(action) == "updatepassword" })
	for _, c := range u.Credentials {
		var err error
		c, temporary = c.inTodaysLayout(), temporary || c.Temporary
		switch kind := strings.ToLower(c.Type); {
		case kind == "password-history" || kind == "password" && to.PasswordHash != "":
		case kind == "password":
			if to.PasswordHash, err = c.hash(); err != nil {
				return fmt.Errorf("password: %w", err)
			}
		case kind == "otp" && to.TOTP.Secret != "":
			lost = append(lost, errors.New("otp: only the newest authenticator app is carried over"))
		case kind == "otp":
			if to.TOTP, err = c.app(); err != nil {
				lost = append(lost, fmt.Errorf("otp: %w", err))
			}
		default:
			lost = append(lost, fmt.Errorf("%s: this kind of credential cannot be carried over", shown(kind)))
		}
	}
	switch hasApp, hasPassword := to.TOTP.Secret != "", to.PasswordHash != ""; {
	case !hasApp && len(lost) > 0:
		return lost[0]
	case !hasApp && u.TOTP:
		return errors.New("otp: the user has an authenticator app, but the file does not hold it")
	case !hasPassword && u.FederationLink != "":
		return errors.New("password: it is kept in LDAP or another store, not in the file")
	case !hasPassword && len(u.FederatedIdentities) > 0:
		return errors.New("federatedIdentities: they sign in through another provider, which an SMS would bypass")
	case hasPassword && temporary:
		return errors.New("password: it is temporary, and here it would last: have it changed, or delete it so that they sign in by SMS")
	}
	for _, err := range lost {
		row.Notes = append(row.Notes, err.Error())
	}
	return nil
}

func readCredential[Settings any](c keycloakCredential, settings *Settings) (s keycloakSecret, _ error) {
	if unmarshal([]byte(c.SecretData), &s) != nil || unmarshal([]byte(c.CredentialData), settings) != nil || s.Value == "" {
		return s, errors.New("its secretData or credentialData is missing or malformed")
	}
	return s, nil
}

func (c keycloakCredential) hash() (secret.Hash, error) {
	var settings struct {
		Algorithm            string
		HashIterations       int
		AdditionalParameters struct{ Type, Version, Memory, Parallelism [1]string }
	}
	s, err := readCredential(c, &settings)
	if err != nil {
		return "", err
	}
	saltAndDigest := strings.ReplaceAll("$"+s.Salt+"$"+s.Value, "=", "")
	switch algorithm, p := strings.ToLower(settings.Algorithm), settings.AdditionalParameters; algorithm {
	case "argon2":
		version := map[string]int{"1.0": 16, "1.3": 19}[p.Version[0]]
		return secret.Hash(fmt.Sprintf("$argon2%s$v=%d$m=%s,t=%d,p=%s%s",
			p.Type[0], version, p.Memory[0], settings.HashIterations, p.Parallelism[0], saltAndDigest)), nil
	case "pbkdf2", "pbkdf2-sha256", "pbkdf2-sha512":
		return secret.Hash(fmt.Sprintf("$%s$i=%d%s", algorithm, settings.HashIterations, saltAndDigest)), nil
	case "bcrypt": // from a plug-in
		return secret.Hash(s.Value), nil
	default:
		return "", fmt.Errorf("the algorithm %s is not supported", shown(algorithm))
	}
}

func (c keycloakCredential) app() (events.Authenticator, error) {
	var settings struct {
		SubType, Algorithm, SecretEncoding string
		Digits                             int
		Period                             int64
	}
	s, err := readCredential(c, &settings)
	switch {
	case err != nil:
		return events.Authenticator{}, err
	case !strings.EqualFold(settings.SubType, "totp"):
		return events.Authenticator{}, errors.New("codes that go by a counter (HOTP) are not supported, only those that go by time")
	case settings.SecretEncoding == "":
		s.Value = onetime.SecretOf([]byte(s.Value))
	case !strings.EqualFold(settings.SecretEncoding, "base32"):
		return events.Authenticator{}, errors.New("its secretEncoding is not BASE32")
	}
	algorithm := events.TOTPAlgorithm(strings.TrimPrefix(strings.ToUpper(settings.Algorithm), "HMAC"))
	return events.Authenticator{Secret: s.Value, Algorithm: algorithm, Digits: settings.Digits, Period: settings.Period}, nil
}
