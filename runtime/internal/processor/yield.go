// Package processor owns how a polling rank shares the host's cores.
package processor

import (
	"runtime"
	"time"
)

// YieldGoroutine is how ranks in one process let each other run.
func YieldGoroutine(time.Duration) { runtime.Gosched() }
