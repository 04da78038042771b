package goroutines

import (
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/commopt/commopt/runtime/internal/callsite"
)

// searches lets the jobs of one process share a search that began after they asked.
var searches struct {
	sync.Mutex
	begun  atomic.Uint64
	latest weak.Pointer[Snapshot] // it has every stack
	inMPI  bool
}

// TakeInFull is Take with a search for what can run the program's code and has
// no goroutine yet: a timer's function, a finalizer, or a thread of a C library.
// MPI's threads never call Go, and cannot be told from others.
func TakeInFull(inMPI bool) *Snapshot {
	asked := searches.begun.Load()
	searches.Lock()
	defer searches.Unlock()
	found := searches.latest.Value()
	if found == nil || searches.begun.Load() == asked || searches.inMPI != inMPI {
		searches.begun.Add(1)
		found = search(inMPI)
		searches.latest, searches.inMPI = weak.Make(found), inMPI
	}
	return found
}

func search(inMPI bool) *Snapshot {
	latent, _ := findTimer() // first, as it may spare a collection
	switch {
	case latent != "":
	case !inMPI && hasForeignThreads():
		latent = "a thread that C code started"
	case !settleFinalizers():
		latent = "a finalizer"
	}
	if latent != "" {
		c := Take()
		c.latent = latent
		return c
	}

	// A timer that fires is seen neither as a timer nor, if its function is
	// quick, as a goroutine. But it is counted as one.
	const started = "/sched/goroutines-created:goroutines"
	before := count(started)
	c := Take()
	latent, own := findTimer()
	if c.latent = latent; latent == "" && count(started) != before+own {
		c.latent = "a goroutine that has just started"
	}
	return c
}

// findTimer describes a function of the program's that a timer is due to call,
// if there is one, and says how many goroutines it took to look.
func findTimer() (description string, started uint64) {
	functions, started, ok := timerFunctions()
	if !ok {
		return "a timer, since " + runtime.Version() + " did not show them all", started
	}
	for _, pc := range functions {
		function := runtime.FuncForPC(pc)
		file, line := function.FileLine(function.Entry())
		if frame := (callsite.Frame{Function: function.Name(), Position: fmt.Sprintf("%s:%d", file, line)}); !isPlumbing(frame) {
			return "a timer that will call " + frame.Function, started
		}
	}
	return "", started
}

// settleFinalizers collects garbage until that gives finalizers and cleanups no
// more to do. It takes two collections to empty a sync.Pool.
func settleFinalizers() bool {
	queued := func() uint64 { return count("/gc/finalizers/queued:finalizers", "/gc/cleanups/queued:cleanups") }
	done := func() uint64 { return count("/gc/finalizers/executed:finalizers", "/gc/cleanups/executed:cleanups") }
	for range 4 {
		before := done()
		runtime.GC()
		runtime.GC()
		if queued() == before {
			return true
		}
		time.Sleep(10 * time.Millisecond)
	}
	return false
}

// hasForeignThreads can tell only on Linux.
func hasForeignThreads() bool {
	threads, _ := os.ReadDir("/proc/self/task")
	return runtime.NumCgoCall() > 0 && uint64(len(threads)) > count("/sched/threads/total:threads")
}

// count returns the sum of some of Go's metrics.
func count(names ...string) (sum uint64) {
	for _, name := range names {
		sample := []metrics.Sample{{Name: name}}
		metrics.Read(sample)
		sum += sample[0].Value.Uint64()
	}
	return sum
}
