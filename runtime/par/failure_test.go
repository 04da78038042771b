package par_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

// nextLine returns the position of the line after its call.
func nextLine() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", file, line+1)
}

func fails(t *testing.T, body func(w *par.World), parts ...string) {
	t.Helper()
	err := par.Run(3, func(w *par.World) error { body(w); return nil })
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v\nwant it to mention %q", err, part)
		}
	}
}

func TestPanicNamesLineRankAndThread(t *testing.T) {
	line := nextLine()
	read := func(a *par.Array2[int], i, j int) { a.Get(i, j+i/5*j/3) }
	fails(t, func(w *par.World) {
		a := par.NewArray2[int](par.Block2(w, 6, 4))
		par.For2(a.Domain(), func(i, j int) {
			w.Sync()
			read(a, i, j)
			w.Sync()
		})
	}, line, "rank 2", "thread (5, 3)", "index (5, 4) out of range with length 6x4")
}

func TestErrorOfOneRankEndsTheOthers(t *testing.T) {
	cause := errors.New("no input")
	err := par.Run(4, func(w *par.World) error {
		if w.Rank() == 2 {
			return cause
		}
		a := ascending(par.Block(w, 100))
		return fmt.Errorf("went on to %d", a.Get(60))
	})
	if !errors.Is(err, cause) {
		t.Errorf("got %v, want %v", err, cause)
	}
}

func TestMisuse(t *testing.T) {
	inBlock := func(call func(w *par.World, a *par.Array[int])) func(*par.World) {
		return func(w *par.World) {
			a := ascending(par.Block(w, 5))
			par.For(a.Domain(), func(int) { call(w, a) })
		}
	}
	for want, body := range map[string]func(*par.World){
		"blocks do not nest":     inBlock(func(_ *par.World, a *par.Array[int]) { par.For(a.Domain(), func(int) {}) }),
		"Gather is collective":   inBlock(func(_ *par.World, a *par.Array[int]) { a.Gather() }),
		"NewSum is collective":   inBlock(func(w *par.World, _ *par.Array[int]) { par.NewSum[int](w) }),
		"Sync must be called":    func(w *par.World) { w.Sync() },
		"Put must be called":     func(w *par.World) { par.NewSum[int](w).Put(1) },
		"holds a pointer":        func(w *par.World) { par.NewArray[struct{ name string }](par.Block(w, 1)) },
		"negative length -1":     func(w *par.World) { par.Block(w, -1) },
		"holds at most":          func(w *par.World) { par.Block3(w, 1<<20, 1<<20, 1<<20) },
		"a block of at least 1":  func(w *par.World) { par.BlockCyclic(w, 5, 0) },
		"zero Domain":            func(*par.World) { par.For(par.Domain{}, func(int) {}) },
		"index -1 out of range ": func(w *par.World) { ascending(par.Block(w, 5)).Set(-1, 0) },
	} {
		fails(t, body, want, "failure_test.go:")
	}
}

func TestDisagreementShowsWhere(t *testing.T) {
	size := nextLine()
	create := func(w *par.World) *par.Array[int] { return par.NewArray[int](par.Block(w, 10+w.Rank()/2)) }
	fails(t, func(w *par.World) { create(w).Gather() }, "disagree", "NewArray at "+size)

	value := nextLine()
	set := func(w *par.World) { ascending(par.Block(w, 5)).Set(1, w.Rank()) }
	fails(t, set, "disagree", value)

	first := nextLine()
	one := func(int) {}
	second := nextLine()
	other := func(int) {}
	fails(t, func(w *par.World) { par.For(par.Block(w, 5), []func(int){one, other, one}[w.Rank()]) }, "disagree", first, second)

	extra := nextLine()
	block := func(w *par.World) { par.For(par.Block(w, 5), func(int) {}) }
	fails(t, func(w *par.World) {
		if w.Rank() == 1 {
			block(w)
		}
	}, "disagree", extra, "the end of the body")
}

func TestRanksInDifferentCallsAreADeadlock(t *testing.T) {
	take := nextLine()
	reduce := func(sum *par.Reducer[int]) { sum.Take() }
	block := nextLine()
	fill := func(d par.Domain) { par.For(d, func(int) {}) }
	fails(t, func(w *par.World) {
		d, sum := par.Block(w, 5), par.NewSum[int](w)
		if par.For(d, func(int) {}); w.Rank() == 1 {
			reduce(sum)
		} else {
			fill(d)
		}
	}, "deadlock", "cycle", take, block)
}
