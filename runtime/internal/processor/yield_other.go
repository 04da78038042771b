//go:build !linux

package processor

import "time"

// Yielder returns the function that lets others run.
func Yielder(place, ranks int) func(idle time.Duration) { return YieldGoroutine }
