package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by scripts/release.sh. Otherwise the Go toolchain's own stamp is used.
var version string

type versionCommand struct{}

func (*versionCommand) Run() error {
	if build, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, build.Main.Version)
	}
	_, err := fmt.Printf("identity %s %s/%s %s\n", version, runtime.GOOS, runtime.GOARCH, runtime.Version())
	return err
}
