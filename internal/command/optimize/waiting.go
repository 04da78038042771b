package optimize

import (
	"fmt"
	"io"
	"time"

	"github.com/commopt/commopt/internal/job/tty"
)

// moment is how long a step may take before it looks like a hang.
const moment = 2 * time.Second

// A narrator tells the user what a slow build is waiting for. The zero one is silent.
type narrator struct {
	terminal io.Writer
	after    time.Duration
}

// narratorOn speaks only to a terminal, so that logs do not depend on the clock.
func narratorOn(stderr io.Writer) narrator {
	if tty.Is(stderr) {
		return narrator{stderr, moment}
	}
	return narrator{}
}

// begin prints a line if the step lasts. It prints none once end has returned.
func (n narrator) begin(step string) (end func()) {
	if n.terminal == nil {
		return func() {}
	}
	said := make(chan struct{})
	timer := time.AfterFunc(n.after, func() {
		fmt.Fprintf(n.terminal, "commopt: %s ...\n", step)
		close(said)
	})
	return func() {
		if !timer.Stop() {
			<-said
		}
	}
}
