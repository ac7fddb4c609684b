package relay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"pin.internal/identity/internal/platform/outbound"
)

const (
	maxAnswer = 16 << 10
	// longestWait bounds what a Retry-After can ask for, so that one mistaken answer does not stop revocations for days.
	longestWait = time.Hour
)

// answerTime is within what Standard Webhooks advises.
var answerTime = 20 * time.Second

var pushClient = &http.Client{
	Transport: outbound.Named(&http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: usualWidth, IdleConnTimeout: 30 * time.Second,
		MaxResponseHeaderBytes: maxAnswer,
	}),
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// answer is what a receiver has said instead of 2xx.
type answer struct {
	status int
	SignalRefusal
}

// post returns a failure unless the answer is 2xx. Each protocol has its own answers that are final.
func post(ctx context.Context, to string, header http.Header, body []byte, isFinal func(answer) bool) error {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to, bytes.NewReader(body))
	if err != nil {
		return passing(Unreachable, "its URL is malformed")
	}
	request.Header = header
	response, err := pushClient.Do(request)
	if withURL, failed := errors.AsType[*url.Error](err); failed && withURL.Timeout() {
		return passing(Unreachable, "it does not answer in time")
	} else if failed {
		return passing(Unreachable, withURL.Err.Error()) // the URL may hold a secret
	}
	defer response.Body.Close()
	a := answer{status: response.StatusCode}
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer)) // a status without its text counts too
	if a.status/100 == 2 {
		return nil
	}
	_ = json.Unmarshal(text, &a.SignalRefusal)
	why := passing(Refusing, a.after(fmt.Sprint("it answers ", a.status)))
	if isFinal(a) {
		why.givenUp = Refused
	}
	if why.shortestPause = retryAfter(response.Header); why.shortestPause > 0 {
		why.detail += fmt.Sprint(", and asks to wait ", why.shortestPause.Round(time.Second))
	}
	why.overloaded = a.status == http.StatusTooManyRequests || a.status >= http.StatusBadGateway && a.status <= http.StatusGatewayTimeout
	return why
}

// retryAfter reads seconds or a date. It is zero if there is neither.
func retryAfter(header http.Header) time.Duration {
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 31); !errors.Is(err, strconv.ErrSyntax) {
		return min(time.Duration(seconds)*time.Second, longestWait)
	}
	date, _ := http.ParseTime(header.Get("Retry-After"))
	return max(0, min(time.Until(date), longestWait))
}
