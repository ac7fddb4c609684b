package sample

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/zitadel/oidc/v3/pkg/client/rp"
	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/gateway"
)

const (
	sessionCookie = "sample_session"
	tryCookie     = "sample_try_"
	tryLife       = 30 * 60
	month         = 30 * 24 * 60 * 60
)

var (
	errSignedOut   = errors.New("nobody is signed in")
	errLate        = errors.New("a sign-in has outlasted its cookie")
	errLeaving     = errors.New("a sign-out is not finished")
	errOtherPerson = errors.New("the form was shown to someone else")
)

// session is a browser's. Its tokens stay on the server.
type session struct {
	UserID                   string
	Access, Refresh, IDToken string
	Name, Phone              string
	Notice                   notice
	// KeyID names the key that Access is bound to. It is empty for a bearer token.
	KeyID string
	// Leaving is the state of a sign-out from which the browser has not come back yet.
	Leaving string
}

func cookie(r *http.Request, name string) string {
	if c, err := r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

func setCookie(w http.ResponseWriter, name, value string, seconds int) {
	// Behind TLS, add Secure and the prefix __Host-.
	http.SetCookie(w, &http.Cookie{Name: name, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode})
}

// lock gives one request at a time its turn at a key. So two tabs never refresh at once, or redeem one code.
func (s *site) lock(key string) (unlock func()) {
	held, _ := s.locks.LoadOrStore(key, new(sync.Mutex))
	held.(*sync.Mutex).Lock()
	return held.(*sync.Mutex).Unlock
}

// withSession stores what use has made of a session, even if it fails. One without a UserID is removed.
func (s *site) withSession(key string, use func(*session) error) error {
	defer s.lock(key)()
	held, err := s.sessions.get(key)
	if err != nil {
		return err
	}
	if err = use(&held); held.UserID == "" {
		return errors.Join(err, s.sessions.remove(key))
	}
	return errors.Join(err, s.sessions.put(key, held))
}

// checkForm refuses one from a tab that was left open for someone else.
func checkForm(r *http.Request, held *session) error {
	if r.Method == http.MethodPost && held.UserID != "" && r.PostFormValue("user") != held.UserID {
		held.Notice = notice{ID: "OtherPerson"}
		return errOtherPerson
	}
	return nil
}

func (s *site) asUser(h func(http.ResponseWriter, *http.Request, *session, gateway.Identity) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		return s.withSession(cookie(r, sessionCookie), func(held *session) error {
			switch err := checkForm(r, held); {
			case held.UserID == "":
				return errSignedOut
			case held.Leaving != "":
				return errLeaving
			case err != nil:
				return err
			}
			who, err := s.identify(r.Context(), held)
			if errors.Is(err, gateway.ErrRevoked) {
				*held = session{}
			}
			if err != nil {
				return err
			}
			return h(w, r, held, who)
		})
	}
}

// identify asks the gateway at each request, which is how a revocation takes here at once.
func (s *site) identify(ctx context.Context, held *session) (gateway.Identity, error) {
	if held.KeyID != "" && held.KeyID != s.key.id { // that key is lost, and with another the tokens would be recorded as copies
		_ = rp.RevokeToken(ctx, s.provider, held.Refresh, "") // it needs no key. If it fails, the token only has to expire
		return gateway.Identity{}, gateway.ErrRevoked
	}
	who, err := s.verify(ctx, held)
	if !errors.Is(err, gateway.ErrInvalid) {
		return who, err
	}
	tokens, err := rp.RefreshTokens[*oidc.IDTokenClaims](context.WithoutCancel(ctx), s.provider, held.Refresh, "", "")
	if refusal, ok := errors.AsType[*oidc.Error](err); ok && refusal.ErrorType == oidc.InvalidGrant {
		return who, gateway.ErrRevoked
	} else if err != nil {
		return who, err
	}
	held.Access, held.Refresh, held.KeyID = tokens.AccessToken, tokens.RefreshToken, s.key.id
	return s.verify(ctx, held)
}

// verify shows the gateway the request that this app would send to an API of yours.
func (s *site) verify(ctx context.Context, held *session) (gateway.Identity, error) {
	call, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url+"/", nil)
	if err != nil {
		return gateway.Identity{}, err
	}
	call.Header.Set("Authorization", "Bearer "+held.Access)
	if held.KeyID != "" {
		call.Header.Set("Authorization", "DPoP "+held.Access)
		if err := s.key.sign(call, ""); err != nil {
			return gateway.Identity{}, err
		}
	}
	return s.guard.VerifyRequest(call)
}
