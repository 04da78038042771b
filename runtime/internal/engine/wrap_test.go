package engine

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/monitor"
	"github.com/commopt/commopt/runtime/internal/update"
)

// skip moves every counter of a rank on by n, as a long run would. All ranks call it.
func (w *World) skip(n uint64) {
	w.Barrier()
	machine, unlock := w.lockMachine()
	defer unlock()
	for _, counter := range []reflect.Value{field(machine, "now").FieldByName("Seq"), field(machine, "entered"), field(machine, "complete")} {
		advance(counter, n)
	}
	(*atomic.Uint64)(field(&w.End, "fencesDone").Addr().UnsafePointer()).Add(n)
	w.lastKeep += n
}

func (w *World) lockMachine() (machine any, unlock func()) {
	mu := (*sync.Mutex)(field(&w.Monitor, "mu").Addr().UnsafePointer())
	mu.Lock()
	return *(*any)(field(&w.Monitor, "machine").Addr().UnsafePointer()), mu.Unlock
}

// field reaches into the protocol, which has no use for a way to set its counters.
func field(pointer any, name string) reflect.Value {
	return reflect.ValueOf(pointer).Elem().FieldByName(name)
}

func advance(counter reflect.Value, n uint64) { *(*uint64)(counter.Addr().UnsafePointer()) += n }

func nearWraps(t *testing.T, test func(t *testing.T, n uint64)) {
	for _, bits := range []int{8, 15, 16, 31, 32} {
		for short := range uint64(5) {
			t.Run(fmt.Sprintf("2^%d-%d", bits, short), func(t *testing.T) { test(t, 1<<bits-short) })
		}
	}
}

func TestCountersPassEveryWidth(t *testing.T) {
	nearWraps(t, func(t *testing.T, n uint64) {
		runRanks(t, 3, func(w *World) error {
			d := w.Dealt(layout.Deal{N: 50})
			a := NewArray[uint8](d)
			w.skip(n - 8)
			advance(field(&a.Share.state, "version"), n-8)
			w.Barrier()
			if err := gatherAndCheck(w, d, 20, func(k int) int { return 7 * k % 50 }); err != nil {
				return err
			}
			return reversed(w, d, a, func(k int) int { return 49 - 2*k })
		})
	})
}

// Rank 1 has the newer of two arrays ready and answers for it, while the request for the older waits.
func TestRepliesThatPassEachOther(t *testing.T) {
	nearWraps(t, func(t *testing.T, apart uint64) {
		runRanks(t, 2, func(w *World) error {
			d := w.Dealt(layout.Deal{N: 4})
			older := NewArray[int](d)
			w.skip(apart)
			newer := NewArray[int](d)
			newer.Update(update.Set, 0, 0, 3, 222)
			if w.Rank() == 1 {
				w.awaitAnswerBehindRequest()
			}
			older.Update(update.Set, 0, 0, 2, 111)
			got := make([]int, 2)
			Batched(d.Slice(2, 0, 2), 0, func(_, _, i int) {
				got[i] = Get[int]([]*Share{&older.Share, &newer.Share}[i], 0, 0, 2+i)
			})
			if w.Rank() == 0 && !slices.Equal(got, []int{111, 222}) {
				return fmt.Errorf("got %v, want [111 222]", got)
			}
			return nil
		})
	})
}

// awaitAnswerBehindRequest returns when this rank keeps one request for later, and has answered another.
func (w *World) awaitAnswerBehindRequest() {
	w.Wait(func() bool {
		machine, unlock := w.lockMachine()
		defer unlock()
		registry := field(&w.End, "registry")
		mu := (*sync.Mutex)(registry.FieldByName("mu").Addr().UnsafePointer())
		mu.Lock()
		defer mu.Unlock()
		for _, a := range *(*map[monitor.Name]*exchange.Arc)(registry.FieldByName("arcs").Addr().UnsafePointer()) {
			if a.Tag > exchange.RealignTag && (*atomic.Int64)(field(a, "messages").Addr().UnsafePointer()).Load() > 0 {
				return field(machine, "early").Len() > 0
			}
		}
		return false
	}, func() (string, []int) { return "two requests", []int{0} })
}
