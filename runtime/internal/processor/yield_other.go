//go:build !linux

package processor

import "time"

// Yielder returns the function that lets others run.
func Yielder(place, ranks int) func(idle time.Duration) { return YieldGoroutine }

// Binding is equal for all processes, as if none were bound to cores.
func Binding() uint32 { return 0 }
