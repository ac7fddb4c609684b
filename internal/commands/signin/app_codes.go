package signin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// AppCodes makes authorization codes. What a code stands for has no bound, so it waits in Postgres, and the code is short.
type AppCodes struct {
	DB   *database.DB
	Keys *keyring.Keyring
}

// authorized is what a code stands for.
type authorized struct {
	user.AppCode
	User  id.User
	Nonce string
	From  events.Device
}

// shortCode is what the app gets, sealed. It has the only key to its row, so a row that outlives its minute tells nothing.
type shortCode struct {
	User   id.User
	Family id.Family
	Key    []byte
}

const rowPurpose = "authorized"

// purpose makes a code open only for the same app, redirect URI and challenge.
func (a Authorization) purpose() string {
	return fmt.Sprintf("app-code %q", []string{string(a.App), string(a.Registration), clients.Canonical(a.RedirectURI), a.Challenge})
}

func (c AppCodes) issue(ctx context.Context, asked Authorization, given authorized, now time.Time) (secret.Text, error) {
	code := shortCode{given.User, given.Family, seal.NewKey()}
	box, err := seal.NewBox(code.Key)
	if err != nil {
		return "", err
	}
	row, _ := seal.Wrap(box, rowPurpose, given) // its texts were checked, and always encode
	if _, err := c.DB.Exec(ctx, `with swept as (delete from app_codes
			where family in (select family from app_codes where expires_at < $4 for update skip locked))
		insert into app_codes values ($1, $2, $3)`, given.Family, given.Ticket.ExpiresAt, row, now); err != nil {
		return "", err
	}
	text, err := seal.WrapText(c.Keys.Tickets(), asked.purpose(), code)
	return secret.Text(text), err
}

// open returns only the user and the family of a code whose row is gone. That gives no session, but still ends the one that it gave.
func (c AppCodes) open(ctx context.Context, shown Exchange) (authorized, error) {
	asked := Authorization{App: events.App(shown.App.ID), Registration: shown.App.Registration, RedirectURI: shown.RedirectURI}
	if shown.Verifier != "" { // with a code that has no challenge, this means that someone has taken the challenge out of the request
		asked.Challenge = oidc.NewSHACodeChallenge(shown.Verifier.Reveal())
	}
	code, genuine := seal.UnwrapText[shortCode](c.Keys.Tickets(), asked.purpose(), shown.Code.Reveal())
	box, err := seal.NewBox(code.Key)
	if !genuine || err != nil {
		return authorized{}, fault.RefreshInvalid
	}
	var row []byte
	err = c.DB.QueryRow(ctx, `select sealed from app_codes where family = $1`, code.Family).Scan(&row)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return authorized{}, err
	}
	given, _ := seal.Unwrap[authorized](box, rowPurpose, row)
	given.User, given.Family = code.User, code.Family
	return given, nil
}
