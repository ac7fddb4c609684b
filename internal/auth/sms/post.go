package sms

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/sethvargo/go-retry"

	"pin.internal/identity/internal/platform/outbound"
)

const (
	retries     = 2
	retryPause  = 200 * time.Millisecond
	retryWithin = time.Second
	maxAnswer   = 16 << 10
)

var client = &http.Client{
	Transport: outbound.Named(&http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 64, IdleConnTimeout: 30 * time.Second,
		// Together these are below answerTimeout, so that the caller hears of a provider that cannot be reached.
		DialContext: (&net.Dialer{Timeout: 1500 * time.Millisecond}).DialContext, TLSHandshakeTimeout: 1400 * time.Millisecond,
	}),
	// A redirect would carry the code and the credentials to somewhere that nobody configured.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// rejection is a provider's answer other than 2xx. Its body may quote the number or the text, so Error leaves it out.
type rejection struct {
	status int
	body   []byte
}

func (r rejection) Error() string { return fmt.Sprintf("the provider answered %d", r.status) }

// Is takes only a 4xx for a refusal. A gateway answers 5xx or 408 without knowing what the provider did.
func (r rejection) Is(target error) bool {
	return target == ErrNotTaken && r.status/100 == 4 && r.status != http.StatusRequestTimeout
}

// post tries again only when the provider surely did not take the message: no
// connection, or 429. After a time-out or a 5xx it may have, and nobody gets an SMS twice.
func post(ctx context.Context, endpoint string, header http.Header, body []byte) error {
	pauses := retry.WithMaxDuration(retryWithin, retry.WithMaxRetries(retries, retry.NewExponential(retryPause)))
	return retry.Do(ctx, pauses, func(ctx context.Context) error {
		err := postOnce(ctx, endpoint, header, body)
		if refused, answered := errors.AsType[rejection](err); errors.Is(err, ErrNotTaken) &&
			(!answered || refused.status == http.StatusTooManyRequests) {
			return retry.RetryableError(err)
		}
		return err
	})
}

func postOnce(ctx context.Context, endpoint string, header http.Header, body []byte) error {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = header
	response, err := client.Do(request)
	if withURL, failed := errors.AsType[*url.Error](err); failed {
		if err = withURL.Err; !connected.Load() { // the URL may hold a secret
			err = fmt.Errorf("%w: %w", ErrNotTaken, err)
		}
		return err
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer)) // the status has said all that matters
	if response.StatusCode/100 != 2 {
		return rejection{response.StatusCode, answer}
	}
	return nil
}
