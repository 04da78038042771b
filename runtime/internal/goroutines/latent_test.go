package goroutines

import (
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

func alarm() {}

// On a new version of Go this fails until timers.go has been compared with its runtime.
func TestEveryProcessorsTimersAreSeen(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	timers := make([]*time.Timer, 200)
	var starting sync.WaitGroup
	for i := range timers {
		starting.Go(func() { timers[i] = time.AfterFunc(time.Hour, alarm) })
	}
	starting.Wait()
	if found, _ := findTimer(); !strings.HasSuffix(found, "goroutines.alarm") {
		t.Fatalf("found %q", found)
	}
	all, _, _ := timerFunctions()
	for _, timer := range timers {
		timer.Stop()
	}
	if rest, _, ok := timerFunctions(); !ok || len(all)-len(rest) != len(timers) {
		t.Errorf("saw %d timers, and %d after stopping %d", len(all), len(rest), len(timers))
	}
	if found, _ := findTimer(); found != "" {
		t.Errorf("found %q after all were stopped", found)
	}
}
