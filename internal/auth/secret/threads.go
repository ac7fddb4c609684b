package secret

import (
	"runtime"
	"time"
)

const (
	spareThreads = 2
	// spareFor keeps the number of threads from changing often, since each change stops the program for a moment.
	spareFor = time.Second
)

var (
	cores    = runtime.GOMAXPROCS(0)
	giveBack = time.AfterFunc(spareFor, func() { runtime.GOMAXPROCS(cores) })
)

// lendThreads is for while every core is hashing. Go takes 10 ms to interrupt a hash, so any other request would wait that long
// after each of its queries. The kernel lets a waking thread in at once. At other times, more threads than cores only cost.
func lendThreads() {
	runtime.GOMAXPROCS(cores + spareThreads)
	giveBack.Reset(spareFor)
}

func init() { giveBack.Stop() }
