// Package memory owns the question whether there is memory for something, so that a rank can say
// so in words. Go would print all its goroutines, and the kernel would kill the rank without a word.
//
// It predicts nothing from sizes and ranks. It asks the system, which counts all that is in
// use, whoever uses it. Only Linux is asked.
package memory

import (
	"cmp"
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"

	"github.com/commopt/commopt/runtime/internal/buffer"
)

// A pool is a bound on memory that the ranks may share with others.
type pool struct {
	name        string
	total, free int64 // free has what can be swapped or taken from caches
}

func (p pool) String() string {
	return fmt.Sprintf("%s has %s free of %s", p.name, Format(float64(max(p.free, 0))), Format(float64(p.total)))
}

// tightest returns the pool with the least free, which is endless if there is none.
func tightest(pools []pool) pool {
	return slices.MinFunc(append(pools, pool{"the host", math.MaxInt64, math.MaxInt64}), func(a, b pool) int { return cmp.Compare(a.free, b.free) })
}

// Total returns the most that the host and the control groups allow, or 0 if that is unknown.
var Total = sync.OnceValue(func() (least int64) {
	for _, p := range readPools() {
		least = min(cmp.Or(least, p.total), p.total)
	}
	return least
})

// Format returns a number of bytes in the unit that suits it.
func Format(bytes float64) string {
	units := []string{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	for bytes /= 1024; bytes >= 1024 && len(units) > 1; units = units[1:] {
		bytes /= 1024
	}
	return fmt.Sprintf("%.1f %s", bytes, units[0])
}

// arena is the unit in which Go's heap grows. Anything smaller may fit in the last one.
const arena = 64 << 20

// Unmappable says why Go could not get the addresses for n items of a size, or returns "" if it can.
func Unmappable(n, size int) (why string) {
	if float64(n)*float64(size) < arena {
		return ""
	}
	return unmappable(n, size)
}

func unmappable(n, size int) (why string) {
	if n > (math.MaxInt-2*arena)/size {
		return "that is more than a process can address"
	}
	grown := (n*size + 1<<20 + arena - 1) &^ (arena - 1) // buffer.Make adds a little
	if why = whyUnmappable(grown); why != "" {
		if collect(); heap("free")+heap("released") >= int64(n*size) {
			return "" // Go has the addresses
		}
	}
	return why
}

// collect gives back to the system all that is not in use.
func collect() {
	buffer.GiveBack()
	debug.FreeOSMemory()
}

func heap(class string) int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/" + class + ":bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// untouched returns how much of the heap the system has yet to supply.
func untouched() int64 { return heap("objects") - resident() }
