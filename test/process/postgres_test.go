package process

import (
	"bytes"
	"net"
	"net/url"
	"os"
	"sync/atomic"
	"testing"

	"pin.internal/identity/internal/dev/localpg"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

// ownPostgres is a cluster that a test may crash.
type ownPostgres struct {
	*localpg.Server
	t      *testing.T
	config localpg.Config
}

func newOwnPostgres(t *testing.T) *ownPostgres {
	port, err := machine.FreePort()
	NoError(t, err)
	return &ownPostgres{t: t, config: localpg.Config{Dir: t.TempDir(), Port: port, Password: "test", Notices: os.Stderr}}
}

func startOwnPostgres(t *testing.T) *ownPostgres {
	p := newOwnPostgres(t)
	p.start()
	return p
}

func (p *ownPostgres) start() {
	server, err := localpg.Start(p.t.Context(), p.config)
	NoError(p.t, err)
	if p.Server == nil {
		p.t.Cleanup(func() { p.Stop() })
	}
	p.Server = server
}

// cutter stands between the service and Postgres. While it owes cuts, it lets an append commit and drops its answer.
type cutter struct {
	url  string
	owed atomic.Int64
}

func startCutter(t *testing.T, databaseURL string) *cutter {
	parsed, err := url.Parse(databaseURL)
	NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	target := parsed.Host
	parsed.Host = listener.Addr().String()
	c := &cutter{url: parsed.String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go c.connect(client, target)
		}
	}()
	return c
}

func (c *cutter) connect(client net.Conn, target string) {
	server, err := net.Dial("tcp", target)
	if err != nil {
		client.Close()
		return
	}
	var doomed atomic.Bool
	pipe := func(from, to net.Conn, pass func([]byte) bool) {
		defer client.Close()
		defer server.Close()
		buffer := make([]byte, 64<<10)
		for n, err := from.Read(buffer); err == nil && pass(buffer[:n]); n, err = from.Read(buffer) {
			if _, err := to.Write(buffer[:n]); err != nil {
				return
			}
		}
	}
	// Postgres sends nothing of its answer before the commit.
	go pipe(server, client, func([]byte) bool { return !doomed.Load() })
	pipe(client, server, func(request []byte) bool {
		if c.owed.Load() > 0 && bytes.Contains(request, []byte(`{"envelope"`)) {
			c.owed.Add(-1)
			doomed.Store(true)
		}
		return true
	})
}
