//go:build go1.28 || goexperiment.staticlockranking

package goroutines

// timerFunctions cannot read this runtime's timers: see timers.go.
func timerFunctions() (functions []uintptr, started uint64, ok bool) { return nil, 0, false }
