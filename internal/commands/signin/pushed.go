package signin

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/keys/shortlived"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

const (
	// PushedPrefix begins each request_uri that the service gives.
	PushedPrefix = "urn:ietf:params:oauth:request_uri:"
	// PushedLife is how long a browser has to bring a pushed request, and pushedSignInLife how long it then has to sign in.
	PushedLife       = time.Minute
	pushedSignInLife = time.Hour
)

// ErrPushedRequest means that a request_uri is wrong, used, expired or another app's.
var ErrPushedRequest = fmt.Errorf("%w: the pushed request no longer works", fault.Validation)

// Pushed is what a request_uri holds.
type Pushed struct {
	Key shortlived.Key
	At  time.Time
}

func pushedPurpose(app clients.Client) string {
	return fmt.Sprintf("pushed %q %q", app.ID, app.Registration)
}

// Push keeps the parameters of an app's authorization request, as RFC 9126 says, and returns their request_uri.
func (s Sessions) Push(ctx context.Context, app clients.Client, parameters url.Values) (string, error) {
	now := s.Now()
	key, err := shortlived.Put(ctx, s.ShortLived, parameters, now.Add(PushedLife))
	if err != nil {
		return "", err
	}
	text, err := seal.WrapText(s.Keys.Tickets(), pushedPurpose(app), Pushed{key, now})
	return PushedPrefix + text, err
}

// OpenPushed does not use a request up, since a browser may load a link ahead of the person, or load it again.
func (s Sessions) OpenPushed(ctx context.Context, app clients.Client, uri string) (*Pushed, url.Values, error) {
	pushed, genuine := seal.UnwrapText[Pushed](s.Keys.Tickets(), pushedPurpose(app), strings.TrimPrefix(uri, PushedPrefix))
	if !genuine || s.Now().Sub(pushed.At) >= PushedLife {
		return nil, nil, ErrPushedRequest
	}
	parameters, found, err := shortlived.Get[url.Values](ctx, s.ShortLived, pushed.Key)
	if err == nil && !found {
		err = ErrPushedRequest
	}
	return &pushed, parameters, err
}

// spendPushed lets a request sign in one browser, however many have opened it. That one may have lost its code, and come again.
func (s Sessions) spendPushed(ctx context.Context, pushed Pushed, browser id.Family) error {
	until := pushed.At.Add(pushedSignInLife)
	isGood, err := s.ShortLived.Spend(ctx, "pushed "+string(pushed.Key), browser.String(), until)
	if err != nil {
		return err
	} else if !isGood || !s.Now().Before(until) {
		return ErrPushedRequest
	}
	return s.ShortLived.Remove(ctx, pushed.Key)
}
