// Package sample is the sample app of `identity dev`, with a pretend portfolio. It is an ordinary app: it signs people in through
// OpenID Connect with a stock library, binds its tokens to a key, checks each request with the gateway, and spends an approval
// for each withdrawal.
package sample

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/zitadel/oidc/v3/pkg/client/rp"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/text/language"

	"pin.internal/identity/gateway"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/http/apiclient"
)

// ClientID is the name that the app is registered under.
const ClientID = "sample-app"

const signedOutPath, approvedPath = "/signed-out", "/approved"

const policy = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"

// App is the sample on its own loopback port.
type App struct {
	net.Listener
}

// Listen takes the port two above the API's, so that the address outlives a restart, or any if that one is in use.
func Listen(api net.Addr) (App, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", api.(*net.TCPAddr).Port+2))
	if err != nil {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	return App{listener}, err
}

// URL is where browsers reach it.
func (a App) URL() string { return fmt.Sprint("http://localhost:", a.Addr().(*net.TCPAddr).Port) }

// Powers are what it must be registered with. Its tokens need the gateway's audience.
func (a App) Powers(audience string) clients.Powers {
	return clients.Powers{
		RedirectURIs: []string{a.URL() + "/callback", a.URL() + approvedPath}, LogoutURIs: []string{a.URL() + signedOutPath},
		Scopes: []clients.Scope{clients.SessionsRead, clients.Approvals}, Audiences: []string{audience}, DisplayName: "Sample portfolio",
	}
}

// Config is what the app needs.
type Config struct {
	Service gateway.Config
	Admin   *apiclient.Client
	// Dir is where it keeps its data.
	Dir string
	// Brand is the operator's, and Language the one for a browser that asks for none of the app's.
	Brand    string
	Language language.Tag
}

type site struct {
	Config
	url      string
	key      dpopKey
	provider rp.RelyingParty
	guard    *gateway.Gateway
	texts    *i18n.Bundle
	locks    sync.Map
	sessions table[session]
	// redeemed has the key of the session that each sign-in has led to.
	redeemed table[string]
	// waiting is by the state of the request for an approval, and approved has the id of the one that she has given.
	waiting  table[waitingWithdrawal]
	approved table[string]
	bank     bank
}

// Serve runs until ctx ends.
func (a App) Serve(ctx context.Context, config Config) (err error) {
	service, in := config.Service, func(name string) string { return filepath.Join(config.Dir, name) }
	s := &site{
		Config: config, url: a.URL(), sessions: table[session](in("sessions")), redeemed: table[string](in("sign-ins")),
		waiting: table[waitingWithdrawal](in("waiting")), approved: table[string](in("approved")),
		bank: bank{withdrawals: table[[]withdrawal](in("withdrawals"))},
	}
	if s.texts, err = loadTexts(); err != nil {
		return err
	}
	if s.key, err = loadKey(table[*jose.JSONWebKey](in("keys"))); err != nil {
		return err
	}
	if s.guard, err = gateway.Start(ctx, service); err != nil {
		return err
	}
	s.bank.guard = s.guard
	select {
	case <-s.guard.Ready(): // until then it would refuse everyone who was signed in before a restart
	case <-ctx.Done():
		return nil
	}
	s.provider, err = rp.NewRelyingPartyOIDC(context.WithoutCancel(ctx), service.URL, ClientID, service.ClientSecret, s.url+"/callback",
		[]string{oidc.ScopeOpenID, oidc.ScopeProfile, oidc.ScopePhone}, rp.WithAuthStyle(oauth2.AuthStyleInHeader),
		rp.WithHTTPClient(&http.Client{Transport: s.key, Timeout: 30 * time.Second}))
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /assets/{file}", http.FileServerFS(assets))
	for route, h := range map[string]handler{
		"GET /{$}": s.asUser(s.showPortfolio), "POST /withdrawals": s.asUser(s.withdraw), "POST /revoke": s.asUser(s.revoke),
		"GET /sign-in": s.beginSignIn, "GET /callback": s.finishSignIn, "GET /language/{tag}": chooseLanguage,
		"POST /sign-out": s.signOut, "GET " + signedOutPath: s.finishSignOut, "GET " + approvedPath: s.finishWithdrawal,
	} {
		routes.Handle(route, s.explaining(h))
	}

	server := &http.Server{Handler: s.onLocalhost(new(http.CrossOriginProtection).Handler(routes)), ReadHeaderTimeout: 5 * time.Second}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(a); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// onLocalhost sends on whoever typed 127.0.0.1, and gives nothing to a site that has pointed its own name here.
func (s *site) onLocalhost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if host, _, _ := net.SplitHostPort(r.Host); host != "localhost" {
			http.Redirect(w, r, s.url, http.StatusSeeOther)
			return
		}
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

type handler func(http.ResponseWriter, *http.Request) error

func (s *site) explaining(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status, shown := http.StatusOK, page{}
		switch err := h(w, r); {
		case err == nil:
			return
		case errors.Is(err, errOtherPerson):
			_ = goHome(w, r) // it cannot fail
			return
		case errors.Is(err, errLeaving):
			shown.Leaving = true
		case errors.Is(err, gateway.ErrOutcomeUnknown):
			s.Service.Log.WarnContext(r.Context(), "the sample's bank cannot spend an approval", "error", err)
			status, shown.Notice.ID = http.StatusBadGateway, "Unfinished"
		case errors.Is(err, errLate):
			shown.Notice.ID = "Late"
		case errors.Is(err, errSignedOut) && r.Method == http.MethodGet:
		case errors.Is(err, errSignedOut), errors.Is(err, gateway.ErrRevoked):
			shown.Notice.ID = "SessionEnded"
		default:
			s.Service.Log.WarnContext(r.Context(), "a request to the sample app failed", "error", err)
			status, shown.Notice.ID = http.StatusBadGateway, "OutOfReach"
		}
		_ = s.show(w, r, status, shown) // it fails only if the browser has gone
	}
}
