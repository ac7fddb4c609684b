package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"time"
)

const (
	callTimeout  = 6 * time.Second
	firstBackoff = 100 * time.Millisecond
	maxBackoff   = 2 * time.Second
)

// repeat runs step until ctx ends, pausing after a success and backing off after a failure.
func (g *Gateway) repeat(ctx context.Context, what string, pause time.Duration, step func(context.Context) error) {
	for backoff := firstBackoff; ctx.Err() == nil; {
		began, wait := time.Now(), pause
		err := step(ctx)
		if err == nil || time.Since(began) > maxBackoff {
			backoff = firstBackoff
		}
		if err != nil && ctx.Err() == nil {
			g.config.Log.WarnContext(ctx, "gateway: cannot "+what, "error", err)
			// The jitter keeps a fleet of gateways from coming back all at once.
			wait, backoff = backoff/2+rand.N(backoff/2), min(2*backoff, maxBackoff)
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}

func get[Body any](
	ctx context.Context, client *http.Client, url string, header http.Header, timeout time.Duration,
) (body Body, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return body, err
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Cache-Control", "no-cache")
	response, err := client.Do(request)
	if err != nil {
		return body, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return body, fmt.Errorf("GET %s: %s", request.URL.Path, response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&body)
	return body, err
}
