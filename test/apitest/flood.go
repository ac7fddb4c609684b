package apitest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
)

// Flood is many connections that rename one user as fast as they are answered.
type Flood struct {
	// Answers counts the requests that have ended, however.
	Answers atomic.Int64
	// Stop returns when every connection is closed.
	Stop func()
}

// StartFlood floods a replica with one access token, until Stop or the end of ctx.
func StartFlood(ctx context.Context, connections int, baseURL, accessToken string) *Flood {
	ctx, cancel := context.WithCancel(ctx)
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
	var senders sync.WaitGroup
	f := &Flood{Stop: func() {
		cancel()
		senders.Wait()
		client.CloseIdleConnections()
	}}
	for sender := range connections {
		senders.Go(func() {
			for round := 0; ctx.Err() == nil; round++ {
				body := strings.NewReader(Object("firstName", fmt.Sprint("Name ", sender, round)))
				request, _ := http.NewRequestWithContext(ctx, http.MethodPatch, baseURL+MePath, body) // the URL is a test's own
				request.Header.Set("Authorization", "Bearer "+accessToken)
				if response, err := client.Do(request); err == nil {
					_, _ = io.Copy(io.Discard, response.Body)
					response.Body.Close()
				}
				f.Answers.Add(1)
			}
		})
	}
	return f
}
