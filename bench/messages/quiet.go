package main

import (
	"bytes"
	"log"
	"os"
	"time"
)

// undisturbed repeats a measurement until the machine was idle just before and
// just after it, or until the benchmark has used up its patience.
func (b *bench) undisturbed(measure func() (outcome, error)) (outcome, error) {
	for b.patience > 0 {
		start := time.Now()
		if isIdle() {
			if o, err := measure(); err != nil || isIdle() {
				return o, err
			}
		}
		time.Sleep(100 * time.Millisecond)
		if b.patience -= time.Since(start); b.patience <= 0 {
			log.Print("the machine stays busy: the figures from here on include other programs' load")
		}
	}
	return measure()
}

// isIdle reports whether, at most of a few looks, this was the only thread that
// could run. It assumes so where the system does not say.
func isIdle() bool {
	busy := 0
	for range 5 {
		time.Sleep(2 * time.Millisecond)
		if load, err := os.ReadFile("/proc/loadavg"); err == nil && !bytes.Contains(load, []byte(" 1/")) {
			busy++
		}
	}
	return busy < 3
}
