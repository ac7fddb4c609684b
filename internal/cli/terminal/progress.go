package terminal

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
)

const progressSteps = 1000

// Progress is a bar on standard error. Failing to draw it fails nothing.
type Progress struct{ bar *progressbar.ProgressBar }

// NewProgress draws nothing until it is shown a share.
func NewProgress(label string) Progress {
	return Progress{progressbar.NewOptions(progressSteps, progressbar.OptionSetDescription(label),
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionThrottle(200*time.Millisecond))}
}

// Show takes the share that is done.
func (p Progress) Show(share float64) { _ = p.bar.Set(int(share * progressSteps)) }

// End finishes the line, if anything was drawn.
func (p Progress) End() {
	if p.bar.State().CurrentNum > 0 {
		fmt.Fprintln(os.Stderr)
	}
}
