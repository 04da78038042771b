//go:build !race

package par_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

func bytesInUse() int {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int(m.StackInuse + m.HeapAlloc)
}

// Go's smallest stack is 2 KB of it. The first few thousand threads get larger ones.
func TestAParkedThreadTakesAbout3KB(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("stacks start at 8 KB")
	}
	const n = 1 << 16
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // as when the arrays are large, and collections rare
	before, waiting := bytesInUse(), 0
	err := par.Run(1, func(w *par.World) error {
		a := par.NewArray[int](par.Block(w, n))
		par.For(a.Domain(), func(i int) {
			if a.Set(i, 1); i == n-1 {
				waiting = bytesInUse()
			}
			w.Sync()
		})
		return nil
	})
	if each := (waiting - before) / n; err != nil || each > 4000 {
		t.Errorf("%v; a thread takes %d bytes", err, each)
	} else {
		t.Logf("a thread takes %d bytes", each)
	}
}

func TestTooManyParkedThreadsFailEarly(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(400 << 20))
	started, line := 0, nextLine()
	wait := func(w *par.World) { w.Sync() }
	run := func(syncs func(i int) bool) error {
		return par.Run(1, func(w *par.World) error {
			par.For(par.Block(w, 1<<20), func(i int) {
				if started++; syncs(i) {
					wait(w)
				}
			})
			return nil
		})
	}
	err := run(func(int) bool { return true })
	for _, part := range []string{line, "about 1048576 threads", "400 MB", "commopt run"} {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v\nwant it to mention %q", err, part)
		}
	}
	if started > 1<<15 {
		t.Errorf("%d threads started", started)
	}
	if err := run(func(i int) bool { return i < 5000 }); err != nil {
		t.Errorf("with few threads that wait: %v", err)
	}
}

func TestOldDomainsAreFreed(t *testing.T) {
	const n, steps = 1 << 13, 24
	err := par.Run(2, func(w *par.World) error {
		owners, a, before := par.NewArray[int8](par.Block(w, n)), ascending(par.Block(w, n)), 0
		for step := range steps {
			owners.Set(step, 1)
			moved := par.NewArray[int](par.ByOwner(owners))
			moved.Copy(a)
			if a = moved; step%2 == 0 {
				runtime.GC()
			}
			if step == steps/3 {
				before = bytesInUse()
			}
		}
		if grown := bytesInUse() - before; grown > 8*n*steps/2 {
			return fmt.Errorf("memory grew by %d bytes", grown)
		}
		return same("last element", a.Get(n-1), n-1)
	})
	if err != nil {
		t.Error(err)
	}
}
