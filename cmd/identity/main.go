// Command identity runs PIN Identity and its tools.
package main

import (
	"os"

	"pin.internal/identity/internal/cli"
)

func main() { cli.Main(os.Args[1:]) }
