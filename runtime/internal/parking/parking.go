// Package parking owns the memory of the threads that wait at a Sync in batched mode.
//
// Such a thread cannot be run again from its start, since its side effects happen once. So it keeps
// a goroutine: Go's smallest stack of 2 KB, and about 1 KB in the heap, most of it Go's own too.
package parking

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/commopt/commopt/runtime/internal/memory"
)

// Stride is how many threads park between two calls of [Admit].
const Stride = 1 << 12

const (
	heapBytes = 1100    // of a parked thread
	many      = 1 << 16 // threads, beside which a collection costs little
)

// A Count is how far a rank has got with a phase.
type Count struct {
	Parked, Started, Threads int
	// Ranks is how many share the host's memory.
	Ranks int
}

// Admit prepares for the threads that are likely to park, or returns why they would not fit.
func Admit(c Count) error {
	lastAdmitted.Store(new(time.Now()))
	if c.Started == c.Threads {
		return nil // they have their stacks
	}
	expected := int64(float64(c.Parked) / float64(c.Started) * float64(c.Threads))
	if c.Parked == Stride && expected >= many {
		// Go starts a stack at the average size that the last collection saw, which was that of a few
		// deep ones. This also frees the stacks of the block before, and the next need not add to them.
		runtime.GC()
	}
	return c.fits(expected, bytesEach(), limit(c.Ranks))
}

var lastAdmitted atomic.Pointer[time.Time]

// Busy reports whether threads of this process have parked lately, for their number. Then
// it is not worth a dump of all goroutines, of 3 KB each, to see whether the job has stalled.
func Busy() bool {
	last := lastAdmitted.Load()
	return last != nil && time.Since(*last) < time.Duration(runtime.NumGoroutine())*100*time.Microsecond
}

// fits trusts what is expected once an eighth of the limit is in use.
func (c Count) fits(expected, each, limit int64) error {
	if expected*each <= limit || int64(c.Parked)*each < limit/8 {
		return nil
	}
	return fmt.Errorf("par: in batched mode, about %d threads of this rank would wait at this Sync and take %d MB, where it may use %d MB; "+
		"use commopt run, build or test, and see that commopt explain calls the block compiled; "+
		"or split the block in two at the Sync; or set GOMEMLIMIT to what a rank may use", expected, expected*each>>20, limit>>20)
}

// bytesEach takes the stack that Go gives a new goroutine, which follows the average that is in use.
func bytesEach() int64 {
	stacks := []metrics.Sample{{Name: "/gc/stack/starting-size:bytes"}}
	metrics.Read(stacks)
	return int64(stacks[0].Value.Uint64()) + heapBytes
}

// limit returns the bytes that a rank's parked threads may take.
func limit(ranks int) int64 {
	if set := debug.SetMemoryLimit(-1); set != math.MaxInt64 {
		return set
	}
	return cmp.Or(memory.Total(), usualMemory) / 2 / int64(ranks)
}

// usualMemory stands in for a host's that cannot be found out.
const usualMemory = 16 << 30
