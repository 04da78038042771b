//go:build !go1.28 && !goexperiment.staticlockranking

package goroutines

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// Go has no call that lists the pending timers, and without that no wait for a
// message is provably endless: time.AfterFunc may yet send it. So this file
// reads the scheduler's heaps, and is built only for the versions of Go whose
// runtime/time.go it has been compared with. It writes nothing.

// These mirror the beginnings of the runtime's timeTimer, timer, timers and timerWhen.
type (
	timeTimer struct {
		_ unsafe.Pointer
		_ bool
		timer
	}
	timer struct {
		_    uintptr
		_    [4]uint8
		_    [2]uint32
		when int64 // zero once it is stopped
		_    int64
		_    func()
		arg  any // a func(), for time.AfterFunc
		_    uintptr
		ts   *timers
	}
	timers struct {
		_    uintptr
		heap []timerWhen
	}
	timerWhen struct {
		timer *timer
		_     int64
	}
)

//go:linkname procPin runtime.procPin
func procPin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()

// timerFunctions returns the address of each function that time.AfterFunc is yet to
// call, and the number of goroutines that it started. Each processor has its own
// heap, so they keep all processors busy until each has been visited.
func timerFunctions() (functions []uintptr, started uint64, ok bool) {
	const patience = time.Second
	found := make([][]uintptr, runtime.GOMAXPROCS(0))
	visited := make([]atomic.Bool, len(found))
	var read atomic.Int64
	var visitors sync.WaitGroup
	for range found {
		visitors.Go(func() {
			for start := time.Now(); read.Load() < int64(len(found)) && time.Since(start) < patience; {
				if p := procPin(); p < len(found) && !visited[p].Swap(true) {
					if found[p] = readHeap(); found[p] != nil {
						read.Add(1)
					}
				}
				procUnpin()
			}
		})
	}
	visitors.Wait()
	return slices.Concat(found...), uint64(len(found)), read.Load() == int64(len(found))
}

// readHeap finds the processor's heap through a timer of its own, and returns
// nil unless that is in it. The caller is pinned, and only a heap's processor
// grows it. Others may reorder it, which is why it is read until it keeps still.
//
//go:norace
//go:nocheckptr
func readHeap() (functions []uintptr) {
	probe := time.AfterFunc(time.Hour, func() {})
	defer probe.Stop()
	own := &(*timeTimer)(unsafe.Pointer(probe)).timer
	ts := own.ts
	if ts == nil {
		return nil
	}
	var heap, previous []*timer
	for heap == nil || !slices.Equal(heap, previous) {
		previous, heap = heap, []*timer{}
		for _, entry := range ts.heap {
			heap = append(heap, entry.timer)
		}
	}
	if !slices.Contains(heap, own) {
		return nil
	}
	for _, t := range heap {
		if t != nil && t.when != 0 {
			if f, ok := t.arg.(func()); ok && f != nil {
				functions = append(functions, **(**uintptr)(unsafe.Pointer(&f))) // reflect would alarm the race detector
			}
		}
	}
	return functions
}
