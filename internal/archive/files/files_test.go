package files_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7/pkg/signer"

	"pin.internal/identity/internal/archive/files"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/s3test"
)

func TestAFileIsWrittenOnceAndAnOutageIsNoMissingFile(t *testing.T) {
	for name, start := range map[string]func(*testing.T) (string, func()){
		"folder": func(t *testing.T) (string, func()) {
			dir := filepath.Join(t.TempDir(), "the archive")
			return "file://" + dir, func() { NoError(t, os.RemoveAll(dir)) }
		},
		"S3": func(t *testing.T) (string, func()) {
			for _, setting := range s3test.Env {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			address, stop := s3test.Start(t)
			rest, endpoint, _ := strings.Cut(address, "endpoint=")
			server, err := url.Parse(endpoint)
			NoError(t, err)
			return rest + "endpoint=" + ignoringConditions(t, server), stop
		},
	} {
		t.Run(name, func(t *testing.T) {
			address, stop := start(t)
			store, err := files.Open(address)
			NoError(t, err)
			NoError(t, errors.Join(store.Add(t.Context(), "a/b", []byte("the first")), store.Add(t.Context(), "a/b", []byte("another"))))
			for part, want := range map[[2]int64]string{{0, math.MaxInt32}: "the first", {4, 2}: "fi", {20, 5}: ""} {
				got, err := store.Read(t.Context(), "a/b", part[0], part[1])
				NoError(t, err)
				Equal(t, fmt.Sprint(part), string(got), want)
			}
			_, err = store.Read(t.Context(), "a/c", 0, 1)
			WantError(t, err, files.ErrDamaged)
			stop()
			_, err = store.Read(t.Context(), "a/b", 0, 1)
			WantError(t, err, files.ErrUnreachable)
		})
	}
}

// ignoringConditions stands for a server that does not know If-None-Match. It signs each request again without it.
func ignoringConditions(t *testing.T, server *url.URL) string {
	proxy := httptest.NewServer(&httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(server)
		if r.In.Method == http.MethodPut {
			body, _ := io.ReadAll(r.In.Body) // a short one fails the test below
			_, chunk, _ := strings.Cut(string(body), "\r\n")
			content, _, _ := strings.Cut(chunk, "\r\n")
			r.Out.Body, r.Out.ContentLength = io.NopCloser(strings.NewReader(content)), int64(len(content))
		}
		r.Out.Header = http.Header{"X-Amz-Content-Sha256": {"UNSIGNED-PAYLOAD"}, "Range": r.In.Header["Range"]}
		maps.DeleteFunc(r.Out.Header, func(_ string, values []string) bool { return values == nil })
		r.Out.Host = server.Host
		r.Out.Header = signer.SignV4(*r.Out, os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), "", "us-east-1").Header
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestABadURLIsRefusedWithoutItsSecret(t *testing.T) {
	for _, address := range []string{"/var/archive", "file://var/archive", "s3://", "s3://key:hunter2@bucket", "s3://bucket?endpoint=host",
		"s3://bucket?secret=hunter2", "gs://bucket", "s3://b"} {
		if _, err := files.Open(address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestARoleThatFailsIsNotTakenForAnonymousAccess(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/role" {
			w.WriteHeader(http.StatusForbidden)
		} else {
			t.Error("a request without keys was sent")
		}
	}))
	defer server.Close()
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(t.TempDir(), "none"))
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", server.URL+"/role")
	store, err := files.Open("s3://ledger?region=us-east-1&endpoint=" + server.URL)
	NoError(t, err)
	_, err = store.Read(t.Context(), "a", 0, 1)
	Equal(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "there are no keys for S3"), true)
}
