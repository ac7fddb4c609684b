package staff

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

const (
	sessionLife = time.Hour
	ticketLife  = 10 * time.Minute
	// tokenPrefix tells a session's token from a machine's. The three are also what each is sealed for.
	tokenPrefix, ticketPurpose, rowPurpose = "staff_", "staff-ticket", "staff-session"
)

// Session is one person's hour in the console.
type Session struct {
	ID     id.StaffSession `json:"id"`
	Person events.Person   `json:"person"`
	// FullName only helps to find them, since a provider may let people choose it.
	FullName string  `json:"fullName,omitempty"`
	Roles    []Role  `json:"roles,omitempty"`
	Powers   []Power `json:"powers"`
	// ClientID is the client that vouched for the person. If it has a SecretID, the session ends with that secret,
	// or once the client loses a scope that gave it a power.
	ClientID  string    `json:"clientId"`
	SecretID  string    `json:"secretId,omitempty"`
	StartedAt time.Time `json:"startedAt"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// Has reports whether the session has a power.
func (s Session) Has(power Power) bool { return slices.Contains(s.Powers, power) }

// Sessions keeps them in Postgres, so that ending one holds on every replica at once. Without the keys, no row can be made or used.
type Sessions struct {
	DB      *database.DB
	Keys    *keyring.Keyring
	Clients clients.Register
	Now     func() time.Time
}

// Invite returns a ticket that starts a session, once.
func (s Sessions) Invite(ctx context.Context, session Session) (ticket secret.Text, _ error) {
	session.ID, session.StartedAt = id.StaffSession(uuid.New()), s.Now().UTC()
	session.ExpiresAt = session.StartedAt.Add(sessionLife)
	sealed, err := seal.Wrap(s.Keys.Tickets(), rowPurpose, session)
	if err == nil {
		_, err = s.DB.Exec(ctx, `with expired as (delete from staff_sessions where expires_at < $4)
			insert into staff_sessions (id, expires_at, sealed) values ($1, $2, $3)`, session.ID, session.ExpiresAt, sealed, s.Now())
	}
	return s.name(ticketPurpose, session.ID), err
}

// Enter uses up a ticket, and returns the session with its token.
func (s Sessions) Enter(ctx context.Context, ticket secret.Text) (Session, secret.Text, error) {
	session, err := s.find(ctx, ticketPurpose, ticket,
		`update staff_sessions set entered = true where id = $1 and not entered returning sealed`)
	if err == nil && s.Now().Sub(session.StartedAt) >= ticketLife {
		_, err = s.End(ctx, session.ID)
		err = errors.Join(fault.Unauthorized, err)
	}
	return session, tokenPrefix + s.name(tokenPrefix, session.ID), err
}

// IsToken tells by its shape.
func IsToken(text secret.Text) bool { return strings.HasPrefix(text.Reveal(), tokenPrefix) }

// Find returns a token's session, or fault.Unauthorized.
func (s Sessions) Find(ctx context.Context, token secret.Text) (Session, error) {
	return s.find(ctx, tokenPrefix, token[len(tokenPrefix):], `select sealed from staff_sessions where id = $1`)
}

func (s Sessions) name(purpose string, session id.StaffSession) secret.Text {
	return secret.Text(base64.RawURLEncoding.EncodeToString(s.Keys.Tickets().Seal(session[:], purpose)))
}

func (s Sessions) find(ctx context.Context, purpose string, name secret.Text, query string) (Session, error) {
	sealed, _ := base64.RawURLEncoding.DecodeString(name.Reveal())
	named, forged := s.Keys.Tickets().Open(sealed, purpose)
	if forged != nil {
		return Session{}, fault.Unauthorized
	}
	sealed = nil
	if err := s.DB.QueryRow(ctx, query, id.StaffSession(named)).Scan(&sealed); err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Session{}, err
	}
	switch session, genuine := seal.Unwrap[Session](s.Keys.Tickets(), rowPurpose, sealed); {
	case !genuine || session.ID != id.StaffSession(named) || !s.Now().Before(session.ExpiresAt):
		return Session{}, fault.Unauthorized
	case session.SecretID != "":
		client, err := s.Clients.StillHolds(ctx, session.ClientID, session.SecretID)
		covered := PowersOfClient(client.Scopes)
		if err == nil && slices.ContainsFunc(session.Powers, func(p Power) bool { return !slices.Contains(covered, p) }) {
			err = fault.Unauthorized
		}
		return session, err
	default:
		return session, nil
	}
}

// List returns those that have not ended, unused links among them.
func (s Sessions) List(ctx context.Context) ([]Session, error) {
	rows, err := pgx.CollectRows(s.DB.Query(ctx, `select sealed from staff_sessions where expires_at > $1 order by expires_at`, s.Now()),
		pgx.RowTo[[]byte])
	all := []Session{}
	for _, sealed := range rows {
		if session, genuine := seal.Unwrap[Session](s.Keys.Tickets(), rowPurpose, sealed); genuine {
			session.SecretID = ""
			all = append(all, session)
		}
	}
	return all, err
}

// End returns whose session it was, or zero if there is none. It may be repeated.
func (s Sessions) End(ctx context.Context, session id.StaffSession) (id.User, error) {
	var sealed []byte
	err := s.DB.QueryRow(ctx, `with ended as (delete from staff_sessions where id = $1 returning sealed) select (table ended)`,
		session).Scan(&sealed)
	ended, _ := seal.Unwrap[Session](s.Keys.Tickets(), rowPurpose, sealed)
	return ended.Person.ID, err
}

// EndAll ends every session and link. It needs only the DB.
func (s Sessions) EndAll(ctx context.Context) error {
	_, err := s.DB.Exec(ctx, `delete from staff_sessions`)
	return err
}
