package gateway

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const (
	// An answer is known to be current only as of its question, so one poll
	// after another must fit well within MaxStaleness.
	pollsPerStaleness = 4
	// longestPoll is below the 15 seconds after which Envoy gives up by default.
	longestPoll = 10 * time.Second
	sweepEvery  = time.Minute
)

type revokedSet struct {
	syncedAt atomic.Pointer[time.Time]

	mu      sync.RWMutex
	until   map[string]time.Time
	sweptAt time.Time
}

type feedPage struct {
	Items []struct {
		SessionID string    `json:"sessionId"`
		ExpiresAt time.Time `json:"expiresAt"`
	} `json:"items"`
	Cursor  string `json:"cursor"`
	HasMore bool   `json:"hasMore"`
}

func (s *revokedSet) has(sid string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	_, found := s.until[sid]
	return found
}

func (s *revokedSet) add(page feedPage, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.until == nil {
		s.until = map[string]time.Time{}
	}
	for _, item := range page.Items {
		s.until[item.SessionID] = item.ExpiresAt
	}
	if now.Sub(s.sweptAt) >= sweepEvery {
		maps.DeleteFunc(s.until, func(_ string, until time.Time) bool { return now.After(until) })
		s.sweptAt = now
	}
}

// followRevocations starts afresh after any failure, with a new machine token
// and no cursor. That is cheap, and also right after a dropped key or a restore.
func (g *Gateway) followRevocations(ctx context.Context) {
	g.repeat(ctx, "follow the revocations", 0, g.pollUntilFailure)
}

func (g *Gateway) machineTokens(ctx context.Context, scope string) oauth2.TokenSource {
	credentials := clientcredentials.Config{
		ClientID: g.config.ClientID, ClientSecret: g.config.ClientSecret, TokenURL: g.config.URL + "/oauth/token",
		Scopes: []string{scope}, AuthStyle: oauth2.AuthStyleInHeader,
	}
	tokenClient := *g.config.HTTPClient
	tokenClient.Timeout = callTimeout
	return credentials.TokenSource(context.WithValue(ctx, oauth2.HTTPClient, &tokenClient))
}

func (g *Gateway) pollUntilFailure(ctx context.Context) error {
	tokens := g.machineTokens(ctx, "sessions:read")
	for cursor, wait := "", time.Duration(0); ; {
		token, err := tokens.Token()
		if err != nil {
			return err
		}
		asked := g.config.Now()
		feed := fmt.Sprintf("%s/api/internal/v1/sessions/revoked?wait=%d&cursor=%s",
			g.config.URL, wait/time.Second, url.QueryEscape(cursor))
		asMachine := http.Header{"Authorization": {"Bearer " + token.AccessToken}}
		page, err := get[feedPage](ctx, g.config.HTTPClient, feed, asMachine, wait+callTimeout)
		if err != nil {
			return err
		}
		if page.Cursor == "" { // a proxy's own answer must not count as being in sync
			return errors.New("the answer is not a page of the feed")
		}
		g.revoked.add(page, asked)
		cursor, wait = page.Cursor, 0
		if !page.HasMore {
			wait = min(longestPoll, g.config.MaxStaleness/pollsPerStaleness)
			g.markSynced(&g.revoked.syncedAt, asked)
		}
	}
}
