//go:build !linux

package processor

import "runtime"

// Yielder returns the function that lets others run.
func Yielder(place, ranks int) func() { return runtime.Gosched }
