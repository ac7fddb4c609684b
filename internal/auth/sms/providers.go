package sms

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"pin.internal/identity/internal/platform/fault"
)

const (
	// restAfterFailure is how long a provider that has failed comes last.
	restAfterFailure = time.Minute
	// reportEvery is how often a provider that works says so, which ends an outage that another replica has seen.
	reportEvery = time.Second
)

// Provider is a Sender under the name that IDENTITY_SMS_PROVIDER gives it.
type Provider struct {
	Name string
	Sender
}

// Providers gives each message to one provider after another, until one takes it.
type Providers struct {
	List    []Provider
	Outages Outages
	Log     *slog.Logger

	mu                   sync.Mutex
	failedAt, reportedAt map[string]time.Time
}

// Send implements Sender. After a provider that may have sent the message, the next sends it too: twice is better than never.
func (p *Providers) Send(ctx context.Context, m Message) (failure error) {
	for _, provider := range p.inOrderFor(m) {
		err := p.try(ctx, provider, m)
		if err == nil {
			return nil
		}
		if failure == nil || errors.Is(failure, ErrNotTaken) && !errors.Is(err, fault.PhoneUnreachable) {
			failure = fmt.Errorf("%s: %w", provider.Name, err)
		}
	}
	return failure
}

// inOrderFor starts each resend with the next provider, since one can take messages and lose them.
func (p *Providers) inOrderFor(m Message) []Provider {
	p.mu.Lock()
	defer p.mu.Unlock()
	var working, resting []Provider
	first := m.Resends % len(p.List)
	for _, provider := range slices.Concat(p.List[first:], p.List[:first]) {
		if p.Outages.Now().Sub(p.failedAt[provider.Name]) < restAfterFailure {
			resting = append(resting, provider)
		} else {
			working = append(working, provider)
		}
	}
	return append(working, resting...)
}

// try stops waiting after answerTimeout, but lets the call go on.
// It waits for a queue's message, or a slow provider would get it many times.
func (p *Providers) try(ctx context.Context, provider Provider, m Message) error {
	wait := answerTimeout
	if !m.DueAt.IsZero() {
		wait = sendTimeout
	}
	err := within(ctx, wait, sendTimeout, func(ctx context.Context) error { return provider.Send(ctx, m) })
	failed := err != nil && !errors.Is(err, fault.PhoneUnreachable)
	if failed && len(p.List) > 1 {
		p.Log.WarnContext(ctx, "an SMS provider has failed", "provider", provider.Name, "error", err)
	}
	if p.isNews(provider.Name, failed) {
		p.Outages.note(ctx, provider.Name, failed)
	}
	return err
}

func (p *Providers) isNews(provider string, failed bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failedAt == nil {
		p.failedAt, p.reportedAt = map[string]time.Time{}, map[string]time.Time{}
	}
	now := p.Outages.Now()
	if failed {
		p.failedAt[provider] = now
		delete(p.reportedAt, provider)
		return true
	}
	delete(p.failedAt, provider)
	if now.Sub(p.reportedAt[provider]) < reportEvery {
		return false
	}
	p.reportedAt[provider] = now
	return true
}

// within waits for a call only so long, and lets it run for longer. Hanging up could make a slow provider drop the message.
func within(ctx context.Context, wait, run time.Duration, call func(context.Context) error) error {
	answer := make(chan error, 1)
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), run)
		defer cancel()
		answer <- call(ctx)
	}()
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	select {
	case err := <-answer:
		return err
	case <-waiting.Done():
		return errors.New("the provider has not answered yet")
	}
}
