// Package apiclient calls the admin API for the command line.
package apiclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sethvargo/go-retry"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/outbound"
	"pin.internal/identity/internal/wire"
)

const (
	retries      = 4
	firstBackoff = 200 * time.Millisecond
	tokenTimeout = 10 * time.Second
)

// Config says where the service is and who calls it.
type Config struct {
	URL          string
	ClientID     string
	ClientSecret secret.Text
	Admin        id.User
}

// Client is safe for concurrent use.
type Client struct {
	config Config
	http   *http.Client
	tokens atomic.Pointer[oauth2.TokenSource]
}

// Connect checks the credentials by getting a token.
func Connect(ctx context.Context, config Config) (*Client, error) {
	config.URL = strings.TrimSuffix(config.URL, "/")
	c := &Client{config: config, http: &http.Client{Transport: outbound.Named(&http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 256, ResponseHeaderTimeout: 90 * time.Second,
	})}}
	c.forgetToken(ctx)
	if _, err := (*c.tokens.Load()).Token(); err != nil {
		return nil, fmt.Errorf("sign in to %s as %s: %w", config.URL, config.ClientID, err)
	}
	return c, nil
}

// Request is one call.
type Request struct {
	Method string
	Path   string // with its query
	Body   []byte
	Key    id.IdempotencyKey
}

// Open returns the body of a successful answer. It repeats a request that may
// yet succeed, which is safe because every change has an idempotency key.
func (c *Client) Open(ctx context.Context, request Request) (io.ReadCloser, error) {
	backoff := retry.WithMaxRetries(retries, retry.NewExponential(firstBackoff))
	return retry.DoValue(ctx, backoff, func(ctx context.Context) (io.ReadCloser, error) {
		body, err := c.openOnce(ctx, request)
		if errors.Is(err, fault.Unauthorized) {
			c.forgetToken(ctx) // its signing key may have been dropped
		}
		if !MayPass(err) {
			return nil, err
		}
		return body, retry.RetryableError(err)
	})
}

func (c *Client) openOnce(ctx context.Context, r Request) (io.ReadCloser, error) {
	token, err := (*c.tokens.Load()).Token()
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(r.Path, wire.FollowAuditEventsRoute.Path) { // the one path that is not under /api/admin/v1
		r.Path = wire.AdminPrefix + r.Path
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, c.config.URL+r.Path, bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	token.SetAuthHeader(request)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept-Language", "en")
	request.Header.Set("X-Admin-User-Id", c.config.Admin.String())
	if !r.Key.IsZero() {
		request.Header.Set("Idempotency-Key", r.Key.String())
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	problem := wire.Problem{Status: response.StatusCode, Detail: response.Status}
	_ = json.NewDecoder(response.Body).Decode(&problem) // a proxy's page leaves just the status
	return nil, problem
}

func (c *Client) forgetToken(ctx context.Context) {
	credentials := clientcredentials.Config{
		ClientID: c.config.ClientID, ClientSecret: c.config.ClientSecret.Reveal(),
		TokenURL: c.config.URL + "/oauth/token", AuthStyle: oauth2.AuthStyleInHeader,
	}
	ctx = context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, &http.Client{Transport: c.http.Transport, Timeout: tokenTimeout})
	c.tokens.Store(new(credentials.TokenSource(ctx)))
}
