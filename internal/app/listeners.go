package app

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
)

// DrainTimeout is how long the requests in flight may take once the listeners close.
const DrainTimeout = 15 * time.Second

// Listeners are where a replica is reached. API and Ops are required.
type Listeners struct {
	API, Ops net.Listener
	// Admin, if set, takes the routes for admins and machines away from API.
	Admin net.Listener
	// Profiles may be Ops, another one, or nil for none.
	Profiles net.Listener
}

func (a *App) listenOn(ctx context.Context, on Listeners) error {
	ops := a.opsHandler()
	handlers := map[net.Listener]http.Handler{on.Ops: ops}
	if on.Admin == nil {
		handlers[on.API] = a.api.Whole()
	} else {
		handlers[on.API], handlers[on.Admin] = a.api.Apart()
	}
	if on.Profiles == on.Ops {
		ops.Handle("/debug/pprof/", profilesHandler())
	} else if on.Profiles != nil {
		handlers[on.Profiles] = profilesHandler()
	}

	open, closeAll := context.WithCancel(context.WithoutCancel(ctx))
	defer closeAll()
	defer context.AfterFunc(ctx, func() {
		a.stopping.Store(true)
		time.AfterFunc(a.config.ShutdownDelay, closeAll)
	})()
	listeners, open := errgroup.WithContext(open)
	for listener, handler := range handlers {
		listeners.Go(func() error { return a.listen(open, listener, a.sendingAway(handler)) })
	}
	return listeners.Wait()
}

// sendingAway ends each connection after its answer while the replica stops. Closing an idle one could race with its next request.
func (a *App) sendingAway(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if a.stopping.Load() {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}

func (a *App) listen(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      20 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(a.config.Log.Handler(), slog.LevelError),
		// Ordinary requests detach from this context. Long polls end with it.
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), DrainTimeout)
	defer cancel()
	return errors.Join(server.Shutdown(draining), server.Close())
}
