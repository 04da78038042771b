package kit

import (
	"time"

	"golang.org/x/sys/unix"
)

// processorTime returns what this process has used, or 0 if the system does not say.
func processorTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t)
	return time.Duration(t.Nano())
}
