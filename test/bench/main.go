// Command bench measures a real `identity serve` over HTTP, with the projector
// and the relay running and Postgres fully durable. All of it stays on loopback.
//
//	go run ./test/bench
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"time"
)

var (
	users    = flag.Int("users", 10_000, "users to seed, with 10 events each")
	active   = flag.Int("active", 10_000, "how many of them make requests")
	duration = flag.Duration("duration", 10*time.Second, "length of each measurement")
	only     = flag.String("only", "", "a regular expression for the parts to run")
	against  = flag.String("against", "", "the absolute path of another release's binary, to compare with and upgrade from instead")
	horizon  = flag.Int("horizon", 0, "measure the archive instead, over ten horizons of so many refreshes")
	imported = flag.Int("imported", 100_000, "users to import in the part \"import\"")
	profiles = flag.String("profiles", "", "a folder for the service's CPU profile of each rate")
)

const (
	connections = 32
	// usuallyMoving is how many refreshes in a hundred come from a new address.
	usuallyMoving = 30
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	wanted, err := regexp.Compile(*only)
	if err != nil || *active <= 0 || *active > *users || *active%1000 != 0 {
		return errors.New("-only must be a regular expression, and -active whole thousands up to -users")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	switch {
	case *horizon > 0:
		return archiving(ctx)
	case *against != "":
		return compare(ctx, wanted)
	case *only == "residue":
		return residue(ctx)
	}
	r, err := setUp(ctx, 0)
	defer r.tearDown()
	if err != nil {
		return err
	}
	for _, part := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"refresh", r.refresh}, {"sign-in", r.signInAndOut}, {"passkey", r.passkey}, {"password", r.password}, {"pin", r.pin},
		{"apps", r.apps}, {"bound", r.bound}, {"approvals", r.approvals},
		{"gateway", r.gateway}, {"signals", r.signals}, {"refusals", r.refusals}, {"uncached", r.uncached},
		{"flood", r.flood}, {"ledger", r.ledger}, {"verify", r.verify}, {"search", r.search},
		{"rebuild", r.rebuild}, {"stored", r.stored}, {"import", r.importing}, {"cold", r.coldLoad},
		{"stages", r.stages}, {"mass", r.massRevocation}, // last, as they end the sessions that the others refresh
	} {
		if !wanted.MatchString(part.name) {
			continue
		}
		if err := r.restart(ctx); err != nil {
			return err
		}
		if err := part.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
	}
	return nil
}

func say(what, format string, args ...any) {
	fmt.Printf("%-34s %s\n", what, fmt.Sprintf(format, args...))
}
