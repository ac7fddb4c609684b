package sms

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/sethvargo/go-retry"
)

const (
	retries    = 2
	retryPause = 200 * time.Millisecond
	maxAnswer  = 16 << 10
)

var client = &http.Client{
	Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 64, IdleConnTimeout: 30 * time.Second},
	// A redirect would carry the code and the credentials to somewhere that nobody configured.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// rejection is a provider's answer other than 2xx. Its body may quote the number or the text, so Error leaves it out.
type rejection struct {
	status int
	body   []byte
}

func (r rejection) Error() string { return fmt.Sprintf("the provider answered %d", r.status) }

// post tries again only when the provider surely did not take the message: no
// connection, or 429. After a time-out or a 5xx it may have, and nobody gets an SMS twice.
func post(ctx context.Context, endpoint string, header http.Header, body []byte) error {
	return retry.Do(ctx, retry.WithMaxRetries(retries, retry.NewExponential(retryPause)), func(ctx context.Context) error {
		err := postOnce(ctx, endpoint, header, body)
		refused, _ := errors.AsType[rejection](err)
		failed, _ := errors.AsType[*net.OpError](err)
		if refused.status == http.StatusTooManyRequests || failed != nil && failed.Op == "dial" {
			return retry.RetryableError(err)
		}
		return err
	})
}

func postOnce(ctx context.Context, endpoint string, header http.Header, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = header
	response, err := client.Do(request)
	if withURL, failed := errors.AsType[*url.Error](err); failed {
		return withURL.Err // the URL may hold a secret
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer)) // the status has said all that matters
	if response.StatusCode/100 != 2 {
		return rejection{response.StatusCode, answer}
	}
	return nil
}
