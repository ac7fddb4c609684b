package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"

	"pin.internal/identity/internal/auth/dpop"
)

// waitingCopies bounds what a flood of copied tokens can queue. The rest go unreported.
const waitingCopies = 64

// passedKey holds the token whose holder Middleware has checked.
type passedKey struct{}

// VerifyRequest is Verify for the token in a request's Authorization header. If the token is bound to a key,
// the request must have a DPoP proof by that key. That works once, so only a request that Middleware has passed can be checked again.
func (g *Gateway) VerifyRequest(r *http.Request) (Identity, error) {
	token := dpop.TokenOf(r.Header)
	claims, err := g.liveClaims(r.Context(), token)
	if err != nil {
		return Identity{}, err
	}
	if r.Context().Value(passedKey{}) != token { // Require may stand inside Middleware
		err = g.proofs.CheckHolder(r.Header, g.targetOf(r), claims.Binding.Key)
	}
	if refusal, _ := errors.AsType[dpop.Refusal](err); refusal.Kind == dpop.WithoutKey {
		g.noteCopy(r)
	}
	if err != nil {
		return Identity{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return identityOf(claims), nil
}

// targetOf takes the path as it arrived, since a router may have stripped a prefix from the URL.
func (g *Gateway) targetOf(r *http.Request) dpop.Target {
	target := dpop.Target{Method: r.Method, Bases: dpop.BasesAt(r.Host), Path: r.RequestURI}
	if !strings.HasPrefix(target.Path, "/") {
		target.Path = r.URL.EscapedPath()
	}
	if g.config.PublicURL != "" {
		target.Bases = []string{g.config.PublicURL}
	}
	return target
}

func (g *Gateway) noteCopy(r *http.Request) {
	peer, _, _ := net.SplitHostPort(r.RemoteAddr)
	select {
	case g.copies <- http.Header{
		"Authorization": {"Bearer " + dpop.TokenOf(r.Header)}, "User-Agent": {r.UserAgent()}, "X-Device-Id": {r.Header.Get("X-Device-Id")},
		"X-Forwarded-For": append(slices.Clone(r.Header.Values("X-Forwarded-For")), peer),
	}:
	default:
	}
}

// reportCopies shows each copied token to forward-auth, as a proxy would. The service refuses it too, and puts that on record.
func (g *Gateway) reportCopies(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case header := <-g.copies:
			_, _ = get[struct{}](ctx, g.config.HTTPClient, g.config.URL+"/api/internal/v1/forward-auth", header, callTimeout)
		}
	}
}
