package terminal

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
)

const progressSteps = 1000

// progress is a bar on standard error. Failing to draw it fails nothing.
type progress struct{ bar *progressbar.ProgressBar }

// NewProgress draws nothing until it is shown a share.
func NewProgress(label string) progress {
	return progress{progressbar.NewOptions(progressSteps, progressbar.OptionSetDescription(label),
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionThrottle(200*time.Millisecond))}
}

func (p progress) Show(share float64) { _ = p.bar.Set(int(share * progressSteps)) }

func (p progress) End() {
	if p.bar.State().CurrentNum > 0 {
		fmt.Fprintln(os.Stderr)
	}
}
