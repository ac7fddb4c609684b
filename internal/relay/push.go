package relay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/table"
)

const (
	usersPerPush   = 16
	lettersPerPush = 16
	// A round starts no request after roundTime, so that a pause, a removal or a new secret soon takes effect.
	roundTime   = time.Second
	pushTimeout = 5 * time.Second
	maxAnswer   = 16 << 10
	// outagePause keeps a long queue from hammering a receiver that is down.
	outagePause = time.Second
)

var pushClient = &http.Client{
	Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: usersPerPush, IdleConnTimeout: 30 * time.Second,
		MaxResponseHeaderBytes: maxAnswer,
	},
	Timeout: pushTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// pushers gives each receiver that has letters a goroutine, so that one which hangs holds up no other.
type pushers struct {
	Relay
	lease   *subscription.Lease
	running sync.WaitGroup

	mu sync.Mutex
	// woken has an entry for each goroutine. It is true if letters may have come since that last looked.
	woken map[string]bool
}

// run looks for retries, and for letters that another process has queued.
func (p *pushers) run(ctx context.Context) error {
	for {
		names, err := p.Receivers.awaited(ctx)
		if p.wake(ctx, names); err != nil && ctx.Err() == nil {
			p.Log.ErrorContext(ctx, "the receivers' queues cannot be read", "reader", subscription.Relay, "error", err)
		}
		if !pause(ctx, outboxPollEvery) {
			return ctx.Err()
		}
	}
}

func (p *pushers) wake(ctx context.Context, names []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range names {
		if _, runs := p.woken[name]; !runs {
			p.running.Go(func() { p.pushWhileWoken(ctx, name) })
		}
		p.woken[name] = true
	}
}

func (p *pushers) pushWhileWoken(ctx context.Context, name string) {
	for more := false; p.goesOn(name, more); {
		var err error
		if more, err = p.round(ctx, name); err != nil && ctx.Err() == nil {
			more = false
			p.Log.ErrorContext(ctx, "a receiver's messages cannot be sent", "reader", subscription.Relay, "receiver", name, "error", err)
		}
		more = more && ctx.Err() == nil
	}
}

func (p *pushers) goesOn(name string, more bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !more && !p.woken[name] {
		delete(p.woken, name)
		return false
	}
	p.woken[name] = false
	return true
}

// round sends a few users' letters side by side, each user's in order up to the first that fails.
func (p *pushers) round(ctx context.Context, name string) (more bool, _ error) {
	to, err := p.Receivers.find(ctx, name)
	if errors.Is(err, fault.NotFound) {
		return false, p.Receivers.dropOrphans(ctx, name)
	} else if _, isOwners := to.(owners); err != nil || to.pushURL() == "" && !isOwners {
		return false, err
	}
	due, more, err := p.dueLetters(ctx, to, usersPerPush, lettersPerPush)
	if err != nil {
		return false, err
	}
	byUser := map[string][]delivery{}
	for _, d := range due {
		byUser[d.Stream] = append(byUser[d.Stream], d)
	}
	var (
		senders   errgroup.Group
		arrived   = make(chan id.Event, len(due))
		lastStart = time.Now().Add(roundTime)
	)
	for _, queue := range byUser {
		senders.Go(func() error { return p.pushInOrder(ctx, to, queue, lastStart, arrived) })
	}
	err = senders.Wait()
	done := make([]id.Event, len(arrived))
	for i := range done {
		done[i] = <-arrived
	}
	if len(done) == 0 && len(byUser) == usersPerPush {
		pause(ctx, outagePause)
	}
	return more, errors.Join(err, p.Receivers.settle(ctx, name, done))
}

func (p *pushers) pushInOrder(ctx context.Context, to receiver, queue []delivery, lastStart time.Time, arrived chan<- id.Event) error {
	for _, d := range queue {
		if why, err := p.push(ctx, to, d.letter); err != nil {
			return err
		} else if why != nil {
			return p.Receivers.postpone(ctx, to.name(), d.ID, *why)
		}
		if arrived <- d.ID; time.Now().After(lastStart) {
			break
		}
	}
	return nil
}

func (p *pushers) push(ctx context.Context, to receiver, l letter) (*failure, error) {
	if err := p.lease.Check(); err != nil {
		return nil, err
	} else if l.send != nil {
		return l.send(ctx, p.Relay), nil
	}
	body, header, err := l.write(ctx, p.Relay)
	if err := cmp.Or(err, p.lease.Check()); err != nil {
		return nil, err
	}
	if why, failed := post(ctx, to.pushURL(), header, body); failed {
		return &why, nil
	}
	return nil, nil
}

// failure is why a letter was not taken. Its detail may be the receiver's own text.
type failure struct {
	trouble      Trouble
	detail       string
	longestPause time.Duration
}

func (f failure) Error() string { return table.Printable(fmt.Sprintf("%.200s", f.detail)) }

func post(ctx context.Context, to string, header http.Header, body []byte) (_ failure, failed bool) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to, bytes.NewReader(body))
	if err != nil {
		return failure{Unreachable, "its URL is malformed", longestRetryPause}, true
	}
	request.Header = header
	response, err := pushClient.Do(request)
	if withURL, failed := errors.AsType[*url.Error](err); failed {
		return failure{Unreachable, withURL.Err.Error(), longestRetryPause}, true // the URL may hold a secret
	}
	defer response.Body.Close()
	var refusal SignalRefusal
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer)) // the status alone decides
	_ = json.Unmarshal(answer, &refusal)
	return failure{Refusing, refusal.after(fmt.Sprint("it answers ", response.StatusCode)), longestRetryPause}, response.StatusCode/100 != 2
}
