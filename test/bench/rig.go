package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/dev/devstack"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/migrations"
	"pin.internal/identity/test/apitest"
)

// rig is the service and all around it.
type rig struct {
	dir string
	// other is the path of another release to run instead of this code.
	other string
	// ago is how far in the past the rig's own writes are dated.
	ago   atomic.Int64
	stack *devstack.Stack
	db    *database.DB
	// stores is nil for another release, which is driven only from outside.
	stores      *app.Stores
	env         []string
	url, opsURL string
	adminSecret secret.Text
	serve       *exec.Cmd
	startTook   time.Duration
	codes       sync.Map
	accounts    []account
	pinOwners   []pinOwner
	// moving is how many refreshes in a hundred come from a new address.
	moving int
	// baseline is pgbench's transactions a second.
	baseline float64
	undo     []func()
}

// start runs this code, or another release, on an empty database.
func start(ctx context.Context, other string, ago time.Duration) (r *rig, err error) {
	r = &rig{other: other, moving: usuallyMoving}
	r.ago.Store(int64(ago))
	if r.dir, err = os.MkdirTemp("", "identity-bench-"); err != nil {
		return r, err
	}
	r.undo = append(r.undo, func() { os.RemoveAll(r.dir) })
	build := exec.CommandContext(ctx, "go", "build", "-o", r.dir, "pin.internal/identity/cmd/identity")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as a release is
	if output, err := build.CombinedOutput(); err != nil {
		return r, fmt.Errorf("%w: %s", err, output)
	}
	if err := r.startStores(ctx); err != nil {
		return r, err
	}
	r.undo = append(r.undo, r.stop)
	return r, r.restart(ctx)
}

// setUp starts this code, takes the measure of the machine, and seeds the users.
func setUp(ctx context.Context, ago time.Duration) (*rig, error) {
	r, err := start(ctx, "", ago)
	if err != nil {
		return r, err
	}
	if *only != "" && !strings.Contains(*only, "idle") {
		return r, cmp.Or(r.pgbench(ctx), r.seed(ctx))
	}
	if err := cmp.Or(r.pgbench(ctx), r.restart(ctx)); err != nil { // the first start also loaded the binary from disk
		return r, err
	}
	time.Sleep(2 * time.Second)
	say("start, idle memory", "%s, %d MiB, of which %d are the binary's pages", r.startTook.Round(time.Millisecond), r.memory("VmRSS"),
		r.memory("RssFile"))
	idle, err := r.idleTransactions(ctx)
	say("idle", "%.0f transactions a second", idle)
	return r, cmp.Or(err, r.seed(ctx))
}

func (r *rig) now() time.Time { return time.Now().Add(-time.Duration(r.ago.Load())) }

func (r *rig) tearDown() {
	for _, undo := range slices.Backward(r.undo) {
		undo()
	}
}

func (r *rig) startStores(ctx context.Context) (err error) {
	const anyPort = "127.0.0.1:0"
	if r.stack, err = devstack.Start(ctx, devstack.Config{
		Dir: filepath.Join(r.dir, "data"), Listen: anyPort, OpsListen: anyPort, KafkaListen: anyPort, Notices: os.Stderr,
	}); err != nil {
		return err
	}
	provider := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		var message struct {
			Data struct{ PhoneNumber, Code string }
		}
		if json.NewDecoder(request.Body).Decode(&message) == nil {
			r.codes.Store(message.Data.PhoneNumber, message.Data.Code)
		}
	}))
	r.undo = append(r.undo, r.stack.Stop, provider.Close)

	if r.db, err = database.Connect(ctx, r.stack.DatabaseURL()); err != nil {
		return err
	}
	r.undo = append(r.undo, r.db.Close)
	if err = errors.Join(r.stack.API.Close(), r.stack.Ops.Close()); err == nil && r.other == "" {
		err = r.openStores(ctx)
	}
	r.url, r.opsURL = "http://"+r.stack.API.Addr().String(), "http://"+r.stack.Ops.Addr().String()
	r.env = append(os.Environ(),
		"IDENTITY_DATABASE_URL="+r.stack.DatabaseURL(), "IDENTITY_EVENTSTORE_URL=postgres", "IDENTITY_MASTER_KEY="+r.stack.MasterKey,
		"IDENTITY_LISTEN="+r.stack.API.Addr().String(), "IDENTITY_OPS_LISTEN="+r.stack.Ops.Addr().String(), "IDENTITY_ISSUER="+r.url,
		"IDENTITY_KAFKA_BROKERS="+r.stack.KafkaAddress, "IDENTITY_RATE_LIMITS=off", "IDENTITY_SMS_PROVIDER=webhook",
		"IDENTITY_SMS_WEBHOOK_URL="+provider.URL, "IDENTITY_SMS_WEBHOOK_SECRET=whsec_"+keyring.NewMasterKey().Reveal(),
		"IDENTITY_URL="+r.url, "IDENTITY_CLIENT_ID="+clients.AdminSystem, "IDENTITY_CLIENT_SECRET="+r.adminSecret.Reveal(),
		"IDENTITY_PASSKEY_RP_ID="+authenticator.Domain, "IDENTITY_PASSKEY_ORIGINS="+authenticator.Origin,
		"IDENTITY_TRUSTED_PROXIES=127.0.0.1",
		"IDENTITY_ARCHIVE_URL="+r.stack.ArchiveURL(), "IDENTITY_ADMIN_USER_ID="+r.stack.AdminUserID.String())
	return err
}

func (r *rig) openStores(ctx context.Context) error {
	master, err := keyring.ParseMasterKey(secret.Text(r.stack.MasterKey))
	if err != nil {
		return err
	}
	db, err := app.OpenDatabase(ctx, r.stack.DatabaseURL(), migrations.Apply, master, r.now, slog.Default())
	if err != nil {
		return err
	}
	r.undo = append(r.undo, db.DB.Close)
	if r.stores, err = db.OpenLog(ctx, app.PostgresEventStore, r.stack.ArchiveURL(), slog.Default()); err != nil {
		return err
	}
	r.adminSecret, err = r.stores.Clients.Add(ctx, clients.AdminSystem, clients.Holding(clients.Admin))
	return err
}

func (r *rig) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, cmp.Or(r.other, filepath.Join(r.dir, "identity")), args...)
	cmd.Env, cmd.Dir = r.env, r.dir
	return cmd
}

// restart gives each part a new process, so that its peak memory is its own.
func (r *rig) restart(ctx context.Context, args ...string) error {
	r.stop()
	log, err := os.Create(filepath.Join(r.dir, "serve.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	serve, began := r.command(ctx, append([]string{"serve"}, args...)...), time.Now()
	serve.Stderr = log
	if err := serve.Start(); err != nil {
		return err
	}
	r.serve = serve
	if err := until(ctx, func() bool { return call(http.MethodGet, r.opsURL+"/readyz", "", "", nil) == nil }); err != nil {
		return err
	}
	r.startTook = time.Since(began)
	return r.awaitReaders(ctx)
}

func (r *rig) stop() {
	if r.serve != nil {
		client.CloseIdleConnections()
		_ = r.serve.Process.Signal(syscall.SIGTERM) // it may have ended
		_ = r.serve.Wait()
		r.serve = nil
	}
}

func (r *rig) awaitReaders(ctx context.Context) error {
	return errors.Join(r.awaitReader(ctx, subscription.Projector), r.awaitReader(ctx, subscription.Relay),
		r.awaitReader(ctx, subscription.Tree), r.awaitReader(ctx, subscription.Detector))
}

func (r *rig) head(ctx context.Context) (head eventstore.Position, err error) {
	err = r.db.QueryRow(ctx, `select coalesce(max(position), 0) from events`).Scan(&head.Commit)
	return head, err
}

func (r *rig) awaitReader(ctx context.Context, name subscription.Name) error {
	head, err := r.head(ctx)
	return errors.Join(err, until(ctx, func() (done bool) {
		if name == subscription.Projector && r.other != "" { // it may have fewer read models
			return r.db.QueryRow(ctx, `select bool_and(position >= $1) from read_models`, head).Scan(&done) == nil && done
		}
		if name == subscription.Relay && r.other != "" { // its queue has another form
			at, err := subscription.Bookmark(ctx, r.db, name)
			return err == nil && !at.Before(head)
		}
		return name == subscription.Detector && r.other != "" || apitest.HasCaughtUp(ctx, r.db, name, head)
	}))
}

func until(ctx context.Context, holds func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	for !holds() && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	return ctx.Err()
}
