package processor

import (
	"fmt"
	"hash/crc32"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// moveInterval limits the cost of disagreeing with the kernel.
	moveInterval = time.Millisecond

	// homePatience is how long a rank at home keeps its core. No peer should be
	// waiting for it, and another program would take it for milliseconds.
	homePatience = 50 * time.Microsecond
)

// Yielder returns the function that lets other processes run, for the rank
// that has the given place among the ranks on this host. It is told how long
// the rank has polled in vain.
//
// With as many ranks as cores, a wake-up or a third process often leaves two
// ranks on one core, where each message costs a switch. Binding would prevent
// that, but would confine a rank's other goroutines too. So each rank has a
// home core, and a thread that has polled in vain elsewhere moves there first.
func Yielder(place, ranks int) func(idle time.Duration) {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil || allowed.Count() != ranks {
		return func(time.Duration) { yield() }
	}
	return (&home{core: nthCore(&allowed, place)}).yield
}

// Binding is equal for the processes of a host that may run on the same cores.
func Binding() uint32 {
	var allowed unix.CPUSet
	_ = unix.SchedGetaffinity(0, &allowed)
	return crc32.ChecksumIEEE(fmt.Append(nil, allowed))
}

func nthCore(set *unix.CPUSet, n int) int {
	for core := 0; ; core++ {
		if set.IsSet(core) {
			if n--; n < 0 {
				return core
			}
		}
	}
}

func yield() { _, _ = unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }

type home struct {
	core     int
	nextMove atomic.Int64 // since start
}

var start = time.Now()

func (h *home) yield(idle time.Duration) {
	if currentCore() == h.core {
		if idle > homePatience {
			yield()
		}
		return
	}
	now := time.Since(start)
	if now < time.Duration(h.nextMove.Load()) {
		yield()
		return
	}
	h.nextMove.Store(int64(now + moveInterval))
	visit(h.core)
}

// visit moves the calling thread to a core, and leaves it free to move on.
func visit(core int) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed, only unix.CPUSet
	only.Set(core)
	if unix.SchedGetaffinity(0, &allowed) == nil && allowed.IsSet(core) && unix.SchedSetaffinity(0, &only) == nil {
		_ = unix.SchedSetaffinity(0, &allowed)
	}
}

func currentCore() int {
	var core uint32
	_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&core)), 0, 0)
	return int(core)
}
