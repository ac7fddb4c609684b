package esdb_test

import (
	"encoding/base64"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/esdb"
	"pin.internal/identity/internal/eventstore/esdb/esdbtest"
)

func TestTLSAndCredentialsComeFromTheURL(t *testing.T) {
	secure := esdbtest.Start(t, esdbtest.Options{Secure: true}).URL()
	address, _, _ := strings.Cut(secure, "?")
	for _, url := range []string{secure, address + "?tlsVerifyCert=false"} {
		store := open(t, url)
		head, err := store.Head(t.Context())
		must(t, err)
		subscribe(t, store, head).wantUpToHead(store, appendNew(t, store, 1))
	}
}

func TestARefusedConnectionSaysWhyAndKeepsThePasswordSecret(t *testing.T) {
	t.Parallel()
	secure, err := url.Parse(esdbtest.Start(t, esdbtest.Options{Secure: true}).URL())
	must(t, err)
	stranger, err := url.Parse(esdbtest.Start(t, esdbtest.Options{Secure: true}).URL())
	must(t, err)
	plain, err := url.Parse(esdbtest.Start(t, esdbtest.Options{}).URL())
	must(t, err)
	for name, test := range map[string]struct {
		spoil func(*url.URL)
		want  string
	}{
		"wrong password":       {func(u *url.URL) { u.User = url.UserPassword(esdbtest.User, "hunter2") }, "Unauthenticated"},
		"no credentials":       {func(u *url.URL) { u.User = nil }, "AccessDenied"},
		"another authority":    {func(u *url.URL) { u.RawQuery = stranger.RawQuery }, "certificate"},
		"no authority":         {func(u *url.URL) { u.RawQuery = "" }, "certificate"},
		"a server without TLS": {func(u *url.URL) { u.Host = plain.Host }, "handshake"},
	} {
		t.Run(name, func(t *testing.T) {
			spoilt := *secure
			test.spoil(&spoilt)
			logFile, err := os.Create(filepath.Join(t.TempDir(), "log"))
			must(t, err)
			defer logFile.Close()
			store, err := esdb.Open(spoilt.String(), slog.New(slog.NewTextHandler(logFile, &slog.HandlerOptions{Level: slog.LevelDebug})))
			must(t, err)
			defer store.Close()

			_, refusal := store.Head(t.Context())
			wantUnavailable(t, refusal)
			wantUnavailable(t, firstError(store.Subscribe(t.Context(), eventstore.Position{})))
			if !strings.Contains(fmt.Sprint(refusal), test.want) {
				t.Errorf("got %v, want it to say %q", refusal, test.want)
			}
			logged, err := os.ReadFile(logFile.Name())
			must(t, err)
			if len(logged) == 0 {
				t.Error("the client did not log to the store's logger")
			}
			said, header := fmt.Sprint(refusal, string(logged)), base64.StdEncoding.EncodeToString([]byte(esdbtest.User+":hunter"))
			if strings.Contains(said, "hunter2") || strings.Contains(said, header) {
				t.Errorf("the password shows in:\n%s", said)
			}
		})
	}
}
